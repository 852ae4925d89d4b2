/* Where a path leaves the program's own code for the kernel, or for a library that is another's. */
#pragma once

#include "decoder/analysis/diff/paths.h"
#include "decoder/image/dwarf/own_functions.h"

struct path_owner {
	bool is_known, is_own;
	uint32_t entry;
};

/* It asks DWARF only about the paths that it is asked about. */
struct libraries {
	const struct call_paths *paths;
	bool has_selection; /* what is selected counts as the program's own */
	struct own_functions own;
	VECTOR(struct path_owner) owners;
};

/* False if memory ran out. Call libraries_deinit() even then. */
bool libraries_init(struct libraries *libraries, const struct call_paths *paths);
void libraries_deinit(struct libraries *libraries);

/* The program's call that `path` lies in, if that is in a library. Otherwise ROOT_PATH. */
uint32_t libraries_entry(struct libraries *libraries, uint32_t path);
