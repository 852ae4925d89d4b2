/* The search for the files that hold the debug information of a binary that has been found. */
#pragma once

#include "decoder/image/search.h"

/*
 * Opens the separate debug file of `file`, which was recorded as `name` and found at `path`. Few
 * binaries have one, so the places are not noted.
 */
const char *search_open_debug(struct search *search, const struct elf_file *file, const char *name,
			      const char *path, struct elf_file *debug);
/* Opens the dwz file with `build_id` that the debug file at `path` refers to as `link`. */
const char *search_open_supplement(struct search *search, const char *build_id, const char *link,
				   const char *path, struct elf_file *supplement);

/* Lists candidates for the .dwo file that a skeleton in the file `owner` names. `folder` may be
 * NULL. */
void search_add_split(struct search *search, const char *id, const char *name, const char *folder,
		      const char *owner);
