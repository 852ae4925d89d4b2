/*
 * The calls that a compiler has inlined, by an image's DWARF. Any thread may call this, and what it
 * returns lives as long as the store. Addresses are stable, so they serve as keys.
 */
#pragma once

#include "decoder/image/dwarf/source.h"
#include "decoder/image/symbols/function.h"

/* One stands for all the inlined copies in an image that have its linkage name and declaration. */
struct inlined_function {
	struct function function; /* a FUNCTION_INLINED */
	const char *file;	  /* of the declaration, as any one unit spells it; "" if unknown */
	uint32_t line;
};

static inline bool function_is_inlined(const struct function *function)
{
	return function && function->kind == FUNCTION_INLINED;
}

/* An order for two FUNCTION_INLINED of one image. */
int inlined_function_compare(const struct function *a, const struct function *b);

/*
 * The file and the line at which a function begins, be it inlined or not; zero as far as they are
 * not known, or if it is NULL.
 */
struct source_frame function_declaration(const struct function *function);

/* Whether the unit that has this real function has also inlined it into another. */
bool function_is_also_inlined(const struct function *function);

/* One copy of a function, in the real function that it was inlined into. */
struct inlined_call {
	const struct function *function;	   /* a FUNCTION_INLINED */
	const struct inlined_call *caller;	   /* NULL if that is the real function */
	const struct inlined_call *callees, *next; /* the first of those; and its next sibling */
	struct source_frame site; /* in the caller; it has only a file and a line */
	uint32_t number, last; /* in preorder, from 1: its own, and the highest among those in it */
	/* One of its instructions, or of its callees', is a branch other than a direct jump. */
	bool has_branches;
	uint64_t first; /* the offset of its first instruction, as far as DWARF tells */
};

/* The innermost call that the instruction at `offset` belongs to, or NULL. */
const struct inlined_call *image_inlined_call_at(struct image *image, uint64_t offset);

static inline uint32_t inlined_call_number(const struct inlined_call *call)
{
	return call ? call->number : 0;
}

/* Whether another of the same real function is `call` or lies in it. NULL is that function. */
static inline bool inlined_call_holds(const struct inlined_call *call,
				      const struct inlined_call *inner)
{
	return !call || (inner && call->number <= inner->number && inner->number <= call->last);
}
