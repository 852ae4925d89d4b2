/*
 * Which lines, functions and branches of the source ran, from a code profile and DWARF.
 *
 * In each copy of its code, be it inlined or instantiated, a line ran as often as the busiest
 * of its rows in the line table. The copies add up, and so do the entries to those of a function.
 */
#pragma once

#include "decoder/analysis/code/profile.h"

/* In the order in which they are listed for a file. */
enum covered_kind { COVERED_FUNCTION, COVERED_BRANCH, COVERED_LINE };

struct covered {
	const char *file;
	uint32_t line;
	enum covered_kind kind;
	uint64_t count;	  /* of entries to a function, or runs of a line or a conditional branch */
	uint64_t taken;	  /* of a branch */
	const char *name; /* a function's linkage name, which another may have too */

	/* The rest is private. */
	uint64_t serial;
	const char *symbol; /* of a copy that was not inlined, if it is a better name */
	bool has_run;
};

DEFINE_U64_MAP(simple_paths, const char *);

/* Zeroed, it is empty. It points into the images. */
struct coverage {
	VECTOR_OF(struct covered);
	struct simple_paths paths; /* by the address of the image's own */
	struct arena arena;
};

/* Adds all of an image's code that has lines, whether it ran or not. False as for query_fail(). */
bool coverage_add(struct coverage *coverage, const struct code_profile *profile,
		  const struct image_profile *code);
/*
 * Sorts by file, kind and line, and leaves one item for each line and function. The line of every
 * function and branch has an item.
 */
void coverage_finish(struct coverage *coverage);
void coverage_deinit(struct coverage *coverage);

/* For coverage_survey.c: adds one item, which may repeat others. False if memory ran out. */
bool coverage_note(struct coverage *coverage, struct covered covered);
