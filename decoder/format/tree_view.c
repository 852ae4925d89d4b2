#include "decoder/format/tree_view.h"

#define DEFAULT_PERCENT_LIMIT 1.0

struct tree_view tree_view_of(const struct call_tree *tree, const struct stack_options *options,
			      const struct sort_order *order, const struct format_options *format)
{
	struct tree_view view = { tree, options, .keys = call_tree_keys(order),
				  .top = format->top ? format->top : UINT64_MAX };
	bool is_default = !format->json && !format->top && format->percent_limit <= 0;
	uint64_t whole = 0;

	/* From one function, the limit is a share of that function's cost. */
	call_tree_for_each_root(root, tree)
		whole = add_saturating(whole, call_tree_weigh(tree, &root->total));
	view.least =
		(is_default ? DEFAULT_PERCENT_LIMIT : format->percent_limit) / 100 * (double)whole;
	return view;
}

bool tree_view_shows(const struct tree_view *view, uint32_t node, uint32_t end, uint64_t rank)
{
	return node < end && rank < view->top &&
	       (double)call_tree_weigh(view->tree, &view->tree->nodes.items[node].total) >=
		       view->least;
}

size_t tree_view_hidden(const struct tree_view *view)
{
	size_t hidden = view->tree->nodes.count - view->shown;

	call_tree_for_each_root(root, view->tree)
		hidden--;
	return hidden;
}
