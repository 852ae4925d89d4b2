#include "base/cleanup.h"
#include "base/string.h"
#include "decoder/analysis/diff/paths_parts.h"
#include "decoder/stacks/call_stack.h"

static void merger_deinit(struct merger *merger)
{
	path_names_deinit(&merger->names);
	vector_deinit(&merger->facts[OLD]);
	vector_deinit(&merger->facts[NEW]);
	vector_deinit(&merger->callees);
	inlining_deinit(&merger->inlining);
}

/* A fault is an interrupt too, but one that the code has caused. */
static bool is_outermost(const struct event_costs *costs, uint32_t at)
{
	const struct cost_node *node = &costs->nodes.items[at];
	const char *name = cost_node_function(costs, at)->symbol;

	return node->parent == NO_NODE || node->link == LINK_SIGNAL ||
	       (node->link == LINK_INTERRUPT && !strstr(name, "fault"));
}

static bool sum_up(struct merger *merger, unsigned side, bool counts_callees)
{
	const struct event_costs *costs = merger->paths->costs[side];
	const struct cost_node *nodes = costs->nodes.items;

	if (!vector_extend_to(&merger->facts[side], costs->nodes.count) ||
	    !vector_extend_to(&merger->paths->of_node[side], costs->nodes.count))
		return false;

	struct node_facts *facts = merger->facts[side].items;

	for (uint32_t i = 0; i < costs->nodes.count; i++) {
		facts[i].is_counted = cost_node_function(costs, i)->is_selected ||
				      (counts_callees && nodes[i].parent != NO_NODE &&
				       facts[nodes[i].parent].is_counted);
		facts[i].total = facts[i].is_counted ? nodes[i].self : 0;
	}
	for (uint32_t i = (uint32_t)costs->nodes.count; i--;)
		if (!is_outermost(costs, i))
			facts[nodes[i].parent].total =
				add_saturating(facts[nodes[i].parent].total, facts[i].total);
	return true;
}

static bool add_to_callees(struct merger *merger, unsigned side, uint32_t at)
{
	const struct cost_node *node = &merger->paths->costs[side]->nodes.items[at];
	struct node_facts *facts = &merger->facts[side].items[at];
	struct name_table_entry *name = name_of_node(merger, side, at);

	if (!find_callee(merger, name)) {
		name->value.level = merger->level;
		name->value.callee = (uint32_t)merger->callees.count;
		if (!vector_push(
			    &merger->callees,
			    empty_callee((uint32_t)(name - merger->names.table.entries.items))))
			return false;
	}

	struct callee *callee = find_callee(merger, name);
	uint32_t *link = &callee->first[side];

	/* The costliest stays first, and stands for them all. */
	if (*link != NO_NODE && merger->facts[side].items[*link].total >= facts->total)
		link = &merger->facts[side].items[*link].next;
	facts->next = *link;
	*link = at;
	callee->self[side] += facts->is_counted ? node->self : 0;
	callee->samples[side] += facts->is_counted ? node->samples : 0;
	callee->total[side] += facts->total;
	callee->calls[side] += node->calls;
	return true;
}

static bool is_part_of_caller(const struct merger *merger, unsigned side, uint32_t at)
{
	const struct event_costs *costs = merger->paths->costs[side];
	const struct cost_node *node = &costs->nodes.items[at];
	const struct cost_function *function = cost_node_function(costs, at);
	const struct name_table_entry *name = name_of_node(merger, side, at);

	if (name == name_of_node(merger, side, node->parent))
		return *name->key == '[' ||
		       (function->is_part && !cost_node_function(costs, node->parent)->is_part) ||
		       node->link == LINK_COLD_PART;
	return node->link == LINK_COLD_PART || strstr(function->symbol, "@plt") ||
	       starts_with(function->symbol, ".plt");
}

/* Gives a path the own cost of a node, and makes callees of those below it. */
static bool absorb(struct merger *merger, uint32_t index, unsigned side, uint32_t top)
{
	struct call_paths *paths = merger->paths;
	const struct cost_node *nodes = paths->costs[side]->nodes.items;
	struct call_path *path = &paths->nodes.items[index];
	bool is_recursion = path->name == paths->nodes.items[path->parent].name;

	for (uint32_t at = top; at < nodes[top].end;) {
		if (at != top && is_outermost(paths->costs[side], at)) {
			at = nodes[at].end;
			continue;
		}
		if (at != top && !is_part_of_caller(merger, side, at) &&
		    path->depth < MOST_FRAMES) {
			if (!is_recursion ||
			    name_of_node(merger, side, at) != name_of_node(merger, side, top)) {
				if (!add_to_callees(merger, side, at))
					return false;
				at = nodes[at].end;
				continue;
			}
			path->calls[side] += nodes[at].calls;
		}
		if (merger->facts[side].items[at].is_counted)
			cost_pair_charge(&path->self, side, nodes[at].self, nodes[at].samples);
		paths->of_node[side].items[at++] = index;
	}
	return true;
}

bool merger_absorb(struct merger *merger, uint32_t path, struct callee callee)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		for (uint32_t at = callee.first[side]; at != NO_NODE;
		     at = next_in_callee(merger, side, at))
			if (!absorb(merger, path, side, at))
				return false;
	return true;
}

static int largest_change_first(const void *left, const void *right, void *context)
{
	const struct name_table_entry *names = context;
	const struct callee *a = left, *b = right;

	return COMPARE(distance_between(b->total), distance_between(a->total)) ?:
	       COMPARE(b->total[NEW], a->total[NEW]) ?:
	       strcmp(names[a->name].key, names[b->name].key);
}

static bool add_path(struct merger *merger, uint32_t parent, struct callee callee);

/* Makes paths of the callees from `first` on, and takes them off the list. */
static bool add_children(struct merger *merger, uint32_t index, size_t first)
{
	struct call_paths *paths = merger->paths;
	size_t end = merger->callees.count;

	if (end > first)
		qsort_r(merger->callees.items + first, end - first, sizeof(struct callee),
			largest_change_first, merger->names.table.entries.items);
	paths->nodes.items[index].total = paths->nodes.items[index].self;
	for (size_t i = first; i < end; i++) {
		struct callee callee = merger->callees.items[i];

		if ((callee.total[OLD] || callee.total[NEW]) && !add_path(merger, index, callee))
			return false;
	}
	merger->callees.count = first;
	paths->nodes.items[index].end = (uint32_t)paths->nodes.count;
	return true;
}

/* It recurses no deeper than MOST_FRAMES. */
static bool add_path(struct merger *merger, uint32_t parent, struct callee callee)
{
	struct call_paths *paths = merger->paths;
	const struct query *query = paths->costs[NEW]->query;
	uint32_t index = (uint32_t)paths->nodes.count;
	size_t first = merger->callees.count;
	struct call_path path = {
		callee_label(merger, &callee),
		{ callee_function(merger, &callee, OLD), callee_function(merger, &callee, NEW) },
		parent,
		.depth = paths->nodes.items[parent].depth + 1,
		.calls = { callee.calls[OLD], callee.calls[NEW] },
	};

	merger->level = index + 1;
	if ((query && progress_hook_is_cancelled(&query->progress)) ||
	    !vector_push(&paths->nodes, path) || !merger_absorb(merger, index, callee))
		return false;
	if (path.function[OLD] && path.function[NEW] && !merger_undo_rebuild(merger, index, first))
		return false;
	if (!add_children(merger, index, first))
		return false;
	cost_pair_add(&paths->nodes.items[parent].total, &paths->nodes.items[index].total);
	return true;
}

bool call_paths_init(struct call_paths *paths, const struct event_costs *const costs[SIDE_COUNT],
		     bool counts_callees)
{
	AUTO(merger_deinit) struct merger merger = { paths, .level = ROOT_PATH + 1 };

	*paths = (struct call_paths){ { costs[OLD], costs[NEW] } };
	if (!path_names_init(&merger.names, costs, &paths->strings) ||
	    !vector_push(&paths->nodes, (struct call_path){ "" }))
		return false;
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		if (!sum_up(&merger, side, counts_callees))
			return false;
		for (uint32_t at = 0; at < costs[side]->nodes.count; at++)
			if (is_outermost(costs[side], at) && !add_to_callees(&merger, side, at))
				return false;
	}
	return add_children(&merger, ROOT_PATH, 0);
}

void call_paths_deinit(struct call_paths *paths)
{
	vector_deinit(&paths->nodes);
	vector_deinit(&paths->moves);
	vector_deinit(&paths->of_node[OLD]);
	vector_deinit(&paths->of_node[NEW]);
	arena_deinit(&paths->strings);
}
