/*
 * Opens the paths that a search tries. One inside the search path's bundle is a member of it, and
 * one under a symfs has its links followed as if the symfs were the root. Any thread may call
 * these. Messages do not name the file.
 */
#pragma once

#include "decoder/image/elf/file.h"
#include "decoder/image/find/search_path.h"
#include "decoder/image/find/trust.h"

bool files_open_elf(const struct search_path *search_path, const char *path, struct elf_file *file,
		    struct error *err);
bool files_map(const struct search_path *search_path, const char *path, struct mapped_file *file,
	       struct error *err);
/* Appends a file that need not know its size, as those in /proc and /sys do not. */
bool files_read(const struct search_path *search_path, const char *path, struct text *out,
		struct error *err);
/* candidate_examine() for where its path leads. */
void files_examine(const struct search_path *search_path, struct candidate *candidate);
/* There is nothing of that name, as opposed to something that cannot be read. */
bool files_lack(const struct search_path *search_path, const char *path);

/* The length of the symfs that `path` lies under, or 0. */
size_t files_root_length(const struct search_path *search_path, const char *path);
