/* Who may read all of some files, and so may read a copy of them. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/compiler.h"

struct readers {
	enum { READERS_ALL, READERS_GROUP, READERS_OWNER } circle;
	gid_t group;
	char copy[PATH_MAX]; /* its real path, or "" if it has none */
};

/* Starts with no files, for a copy that is written to `fd`. */
void readers_init(struct readers *readers, int fd);

/*
 * Adds a file or a folder, and the folders above it that are not above the copy too. One that does
 * not exist changes nothing.
 */
void readers_add_file(struct readers *readers, const char *path);

/* Takes from `mode` what would let others than these use the open file. */
mode_t readers_limit_mode(const struct readers *readers, int fd, mode_t mode);
