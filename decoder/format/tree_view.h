/* Which nodes of a call tree are shown under --top and --percent-limit. */
#pragma once

#include "decoder/analysis/calltree/options.h"
#include "decoder/format/rows.h"

struct tree_view {
	const struct call_tree *tree;
	const struct stack_options *options;
	struct sort_order keys; /* the function comes last */
	double least;		/* cost of a node that is shown */
	uint64_t top;		/* children of each */
	size_t shown;		/* whoever prints the nodes counts them */
};

struct tree_view tree_view_of(const struct call_tree *tree, const struct stack_options *options,
			      const struct sort_order *order, const struct format_options *format);
/* `node` is the child with this `rank`, counted from 0, among those that end at `end`. */
bool tree_view_shows(const struct tree_view *view, uint32_t node, uint32_t end, uint64_t rank);
/* Once all nodes are printed. */
size_t tree_view_hidden(const struct tree_view *view);
