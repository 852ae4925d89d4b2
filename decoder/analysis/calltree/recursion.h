/* Recursion in a call tree that is laid out, which would make it too deep to read. */
#pragma once

#include "decoder/analysis/calltree/contexts.h"

enum repetition {
	REPEATS_FUNCTION, /* an ancestor has the same function */
	REPEATS_CALL,	  /* and the same caller too, or it is the parent */
};

/*
 * Gives each node the index of the outermost ancestor that it repeats, or else its own. Nothing
 * repeats what a signal, an interrupt or a system call has broken off. False if memory ran out.
 */
bool call_tree_find_repeats(const struct call_tree *tree, enum repetition repetition,
			    struct context_numbers *firsts);

/*
 * Merges each node into the one whose call it repeats, which becomes `is_recursive`. So a cycle is
 * shown once around, and a function that only happens to be entered twice keeps its costs apart.
 * False if memory ran out.
 */
bool call_tree_fold_recursion(struct call_tree *tree);
