/* A whole file, mapped read-only. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct mapped_file {
	struct bytes bytes; /* none for an empty file */
};

/*
 * Maps a regular file, and refuses anything else without blocking on it. No descriptor stays open.
 * The message of a failure does not name the file; errno is ENOENT if the file does not exist.
 */
bool mapped_file_init(struct mapped_file *file, const char *path, struct error *err);
/* The same for an open file. The descriptor stays the caller's. */
bool mapped_file_init_fd(struct mapped_file *file, int fd, struct error *err);
/* A part of an open file, which may be written to as a private copy. */
bool mapped_file_init_range(struct mapped_file *file, int fd, uint64_t offset, size_t size,
			    struct error *err);
void mapped_file_deinit(struct mapped_file *file);

/* Gives back the pages under `part`, if it lies in `file`. Reading them again is only slower. */
void mapped_file_release(const struct mapped_file *file, struct bytes part);
