/*
 * A file that appears whole or not at all: it is written under a temporary name beside its place,
 * and renamed. A signal that ends the program removes it, which works for one file at a time.
 * Devices and pipes are written directly.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct staged_file {
	int fd;
	char *temporary_path, *final_path; /* NULL if written directly */
	mode_t mode; /* to be given when it is committed. Until then only its owner can open it. */
};

bool staged_file_init(struct staged_file *file, const char *path, struct error *err);
/* Closes the file and puts it in its place. False, with errno set, if that fails. */
bool staged_file_commit(struct staged_file *file);
/* Removes the file unless it was committed. */
void staged_file_deinit(struct staged_file *file);
/* The same for whichever is being written, by a program about to end. Safe in a signal handler. */
void staged_file_remove_pending(void);
/* For a child process, whose end must leave that file alone. */
void staged_file_disown_pending(void);
