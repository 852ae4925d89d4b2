#include "decoder/analysis/stacks/focus.h"

#include "base/cleanup.h"
#include "decoder/analysis/stacks/call_tree_parts.h"

struct view {
	const struct call_tree *tree;
	const char *symbol;
	struct verdict_map verdicts;
	struct contexts contexts;
	struct context_numbers numbers; /* by node */
};

static void view_deinit(struct view *view)
{
	verdict_map_deinit(&view->verdicts);
	contexts_deinit(&view->contexts);
	vector_deinit(&view->numbers);
}

static bool is_in_focus(struct view *view, const struct call_node *node)
{
	const struct function *function = node->function;
	bool *verdict = verdict_map_find(&view->verdicts, (uintptr_t)function);

	if (!function || verdict)
		return function && *verdict;
	if (!(verdict = verdict_map_insert(&view->verdicts, (uintptr_t)function))) {
		view->contexts.failed = true;
		return false;
	}
	return *verdict = strcmp(function_linkage_name(function), view->symbol) == 0 ||
			  strcmp(function_name(function), view->symbol) == 0;
}

static struct context_counts *counts_of(struct view *view, uint32_t context,
					const struct call_node *node)
{
	return contexts_counts(&view->contexts, context, node->owner + 1);
}

static void add_cost(struct context_counts *counts, const struct call_cost *cost)
{
	counts->count += cost->count;
	counts->more += cost->ticks + cost->samples;
}

static void add_entries(struct context_counts *counts, const struct call_node *node)
{
	counts->calls += node->calls;
	counts->other_entries += node->entries - node->calls;
}

static void gather_callees(struct view *view)
{
	const struct call_node *nodes = view->tree->nodes.items;

	for (uint32_t i = 0; i < view->tree->nodes.count; i++) {
		const struct call_node *node = &nodes[i];
		uint32_t parent = node->depth ? view->numbers.items[node->parent] : ROOT_CONTEXT;
		struct context_key key = { node->function, parent,
					   parent == ROOT_CONTEXT ? LINK_CALL : node->link };

		if (parent == ROOT_CONTEXT && !is_in_focus(view, node))
			continue;
		view->numbers.items[i] = contexts_get(&view->contexts, key);

		struct context_counts *counts = counts_of(view, view->numbers.items[i], node);

		add_cost(counts, &node->self);
		add_entries(counts, node);
		counts->inferred += node->inferred;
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
	struct context_key key = { .parent = ROOT_CONTEXT };

	for (const struct call_node *node = focused;
	     node->depth && focused->depth - node->depth <= MOST_CALLERS;
	     node = &nodes[node->parent]) {
		key.function = node->function;
		key.parent = contexts_get(&view->contexts, key);
		key.way = node->link;

		struct context_counts *counts = counts_of(view, key.parent, node);

		add_entries(counts, focused);
		counts->inferred += MIN(node->inferred, cost.count);
	}
	add_cost(counts_of(view, key.parent, focused), &cost);
}

bool call_tree_focus(struct call_tree *tree, enum focus focus, const char *symbol)
{
	AUTO(view_deinit) struct view view = { tree, symbol };
	struct call_cost total = tree->total;

	if (!contexts_init(&view.contexts, 0) ||
	    !vector_extend_to(&view.numbers, tree->nodes.count))
		return false;
	if (focus == FOCUS_CALLEES)
		gather_callees(&view);
	for (uint32_t i = 0; focus == FOCUS_CALLERS && i < tree->nodes.count; i++)
		if (is_in_focus(&view, &tree->nodes.items[i]))
			add_callers(&view, i);

	bool succeeded = call_tree_lay_out(tree, &view.contexts, NULL);

	tree->total = total;
	return succeeded;
}
