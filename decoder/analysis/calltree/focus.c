#include "decoder/analysis/calltree/focus.h"

#include "base/cleanup.h"
#include "decoder/analysis/calltree/parts.h"
#include "decoder/analysis/calltree/recursion.h"

struct view {
	const struct call_tree *tree;
	struct name_matcher *matcher;
	struct contexts contexts;
	struct context_numbers numbers; /* by node */
	struct context_numbers firsts;	/* by node, if callers are folded */
};

static void view_deinit(struct view *view)
{
	contexts_deinit(&view->contexts);
	vector_deinit(&view->numbers);
	vector_deinit(&view->firsts);
}

static bool is_selected(struct view *view, const struct call_node *node)
{
	return node->function && name_matcher_selects(view->matcher, node->function);
}

/* What a compiler split off a function in focus counts as something that it calls. */
static bool is_in_focus(struct view *view, const struct call_node *node)
{
	const struct call_node *parent = &view->tree->nodes.items[node->parent];

	return is_selected(view, node) &&
	       (node->function == parent->function || !*function_clone_suffix(node->function) ||
		!is_selected(view, parent));
}

static struct context_counts *counts_of(struct view *view, uint32_t context,
					const struct call_node *node)
{
	return contexts_counts(&view->contexts, context, node->cpu_task + 1);
}

/* The context for a node under `parent`. */
static uint32_t context_of(struct view *view, const struct call_node *node, uint32_t parent,
			   enum frame_link link)
{
	return contexts_get(&view->contexts, (struct context_key){ node->function, parent,
								   context_way(link, node->site) });
}

static void gather_callees(struct view *view)
{
	const struct call_node *nodes = view->tree->nodes.items;

	for (uint32_t i = 0; i < view->tree->nodes.count; i++) {
		const struct call_node *node = &nodes[i];
		uint32_t parent = node->depth ? view->numbers.items[node->parent] : ROOT_CONTEXT;

		if (parent == ROOT_CONTEXT && !is_in_focus(view, node))
			continue;
		view->numbers.items[i] = context_of(
			view, node, parent, parent == ROOT_CONTEXT ? LINK_CALL : node->link);

		struct context_counts *counts = counts_of(view, view->numbers.items[i], node);

		context_counts_add_cost(counts, &node->self);
		context_counts_add_entries(counts, node);
		counts->inferred = add_saturating(counts->inferred, node->inferred);
	}
}

/* The cost of a node in focus, without that of the others in focus below it. */
static struct call_cost innermost_cost(struct view *view, uint32_t index)
{
	const struct call_node *nodes = view->tree->nodes.items;
	struct call_cost cost = nodes[index].self;

	for (uint32_t i = index + 1; i < nodes[index].end;)
		if (is_in_focus(view, &nodes[i]))
			i = nodes[i].end;
		else
			call_cost_add(&cost, &nodes[i++].self);
	return cost;
}

static void add_callers(struct view *view, uint32_t index)
{
	/* A context for every caller of every call would be quadratic in a deep recursion. */
	enum { MOST_CALLERS = 128 };
	const struct call_node *nodes = view->tree->nodes.items, *focused = &nodes[index];
	struct call_cost cost = innermost_cost(view, index);
	uint32_t context = ROOT_CONTEXT;
	enum frame_link link = LINK_CALL;
	const struct call_node *node = focused;

	for (unsigned level = 0; node->depth && level <= MOST_CALLERS;
	     level++, node = &nodes[node->parent]) {
		const struct call_node *first =
			view->firsts.count ? &nodes[view->firsts.items[node - nodes]] : node;

		context = context_of(view, node, context, link);

		struct context_counts *counts = counts_of(view, context, node);

		context_counts_add_entries(counts, focused);
		counts->inferred =
			add_saturating(counts->inferred, MIN(node->inferred, cost.count));
		/* Another function that calls the one in focus is shown, even within a cycle. */
		if (first != node && (level || node->function == nodes[node->parent].function)) {
			node = first;
			contexts_mark_recursive(&view->contexts, context);
		}
		link = node->link;
	}
	context_counts_add_cost(counts_of(view, context, focused), &cost);
}

bool call_tree_focus(struct call_tree *tree, enum focus focus, struct name_matcher *matcher,
		     bool folds_recursion)
{
	AUTO(view_deinit) struct view view = { tree, matcher };
	struct call_cost total = tree->total;

	if (!contexts_init(&view.contexts, 0) ||
	    !vector_extend_to(&view.numbers, tree->nodes.count) ||
	    (focus == FOCUS_CALLERS && folds_recursion &&
	     !call_tree_find_repeats(tree, REPEATS_FUNCTION, &view.firsts)))
		return false;
	if (focus == FOCUS_CALLEES)
		gather_callees(&view);
	for (uint32_t i = 0; focus == FOCUS_CALLERS && i < tree->nodes.count; i++)
		if (is_in_focus(&view, &tree->nodes.items[i]))
			add_callers(&view, i);

	bool succeeded = call_tree_lay_out(tree, &view.contexts, NULL);

	tree->total = total;
	return succeeded &&
	       (focus == FOCUS_CALLERS || !folds_recursion || call_tree_fold_recursion(tree));
}
