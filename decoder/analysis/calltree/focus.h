/* A call tree as it looks from one function, which may be an inlined one. */
#pragma once

#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/samples/name_matcher.h"

enum focus {
	/* All its calls merged, and under them what they called. */
	FOCUS_CALLEES,
	/*
	 * Upside down: under it who called it, and who called them. A node's total and entries are
	 * those of the function, as far as it was reached that way; its link is that of its callee.
	 * In a recursion, a cost belongs to the innermost call.
	 */
	FOCUS_CALLERS,
};

/* Changes the tree's nodes, but not its total. False if memory ran out. */
bool call_tree_focus(struct call_tree *tree, enum focus focus, struct name_matcher *matcher,
		     bool folds_recursion);
