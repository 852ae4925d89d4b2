/* Who may read all of some files, and so may read a copy of them. */
#pragma once

#include <sys/types.h>

#include "base/compiler.h"

/* A zeroed one is of no files. */
struct readers {
	enum { READERS_ALL, READERS_GROUP, READERS_OWNER } circle;
	gid_t group;
};

/* Adds a file or a folder. One that does not exist changes nothing. */
void readers_add_file(struct readers *readers, const char *path);

/* Takes from `mode` what would let others than these use the open file. */
mode_t readers_limit_mode(const struct readers *readers, int fd, mode_t mode);
