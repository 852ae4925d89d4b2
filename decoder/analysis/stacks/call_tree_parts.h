/* For the files that implement call_tree.h. */
#pragma once

#include "decoder/analysis/stacks/contexts.h"

/* Each adds its trees, if the session has such events. */
bool call_forest_add_trace(struct call_forest *forest, struct session *session,
			   const struct call_tree_options *options, struct error *err);
bool call_forest_add_samples(struct call_forest *forest, struct session *session,
			     const struct call_tree_options *options, struct error *err);

/* The filter to lay out with. */
static inline const struct filter *
call_tree_function_filter(const struct call_tree_options *options, const struct filter *filter)
{
	return options->keeps_all_functions ? NULL : filter;
}

/*
 * Gives a tree, which has only been described so far, its nodes. The contexts have no holes, and
 * are of no use afterwards. `filter` may be NULL. A tree that has owners keeps them. False if
 * memory ran out.
 */
bool call_tree_lay_out(struct call_tree *tree, struct contexts *contexts,
		       const struct filter *filter);
