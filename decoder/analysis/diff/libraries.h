/*
 * Where a path leaves the program's own code for the kernel, or for a library of the system or the
 * language. DWARF says whose a function is; without it, the names of the function and its binary
 * do.
 */
#pragma once

#include "decoder/analysis/diff/paths.h"

struct path_owner {
	bool is_known, is_own;
	bool is_under_lines; /* it or a caller is own code with source lines */
	uint32_t entry;
};

/* It asks DWARF only about the paths that it is asked about. */
struct libraries {
	const struct call_paths *paths;
	bool has_selection; /* what is selected counts as the program's own */
	VECTOR(struct path_owner) owners;
};

/* False if memory ran out. Call libraries_deinit() even then. */
bool libraries_init(struct libraries *libraries, const struct call_paths *paths);
void libraries_deinit(struct libraries *libraries);

/* The program's call that `path` lies in, if that is in a library. Otherwise ROOT_PATH. */
uint32_t libraries_entry(struct libraries *libraries, uint32_t path);
