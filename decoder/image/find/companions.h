/* The search for the files that hold the debug information of a binary that has been found. */
#pragma once

#include "decoder/image/find/search.h"

/*
 * Opens the separate debug file of `file`, which was recorded as `name` and found at `path`. Few
 * binaries have one, so the places are not noted.
 */
const char *search_open_debug(struct search *search, const struct elf_file *file, const char *name,
			      const char *path, struct elf_file *debug);

/* The paths of a binary whose DWARF refers to other files. */
struct dwarf_owner {
	const char *recorded, *found;
	const char *dwarf; /* the one found, or its debug file */
};

/* Opens the dwz file with `build_id` that the DWARF refers to as `link`. */
const char *search_open_supplement(struct search *search, const char *build_id, const char *link,
				   struct dwarf_owner owner, struct elf_file *supplement);
/* Lists the files that may hold the unit which a skeleton names. `folder` may be NULL. */
void search_add_split(struct search *search, const char *id, const char *name, const char *folder,
		      struct dwarf_owner owner);
