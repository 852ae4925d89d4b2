/* Who may read a file, and so may read a copy of it. */
#pragma once

#include <sys/types.h>

/*
 * The bits of a mode that the copy open at `fd` may have. `path` is a file or a folder; the folders
 * above it count too, unless they are above the copy as well. One that does not exist allows all.
 */
mode_t mode_allowed_for_copy(int fd, const char *path);
