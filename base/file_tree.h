/* Walks the files under a folder. glibc's fts_open() would crash if an allocation failed. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* `error_number` says why `path` could not be examined or listed, or is 0. False stops the walk. */
typedef bool file_visitor(void *context, const char *path, mode_t mode, int error_number);

/*
 * Visits `root` and all below it, by name, and a folder before what it holds. It follows no link,
 * except `root` itself with `follows_root`. False if it was stopped.
 */
bool file_tree_walk(const char *root, bool follows_root, file_visitor *visit, void *context);
