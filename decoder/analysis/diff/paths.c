#include "decoder/analysis/diff/paths.h"

#include "base/cleanup.h"
#include "base/string.h"
#include "decoder/analysis/diff/inlining.h"
#include "decoder/analysis/diff/names.h"
#include "decoder/stacks/call_stack.h"

struct name_facts {
	bool runs[SIDE_COUNT];
	const char *symbol;
	struct shared_label label;
	uint32_t callee, level; /* its place among the callees, while `level` is the merger's */
};

DEFINE_STRING_MAP(name_table, struct name_facts);

struct node_facts {
	uint64_t total;
	uint32_t next; /* in its callee's list */
	bool is_counted;
};

/* The nodes of one name under the path at hand. */
struct callee {
	uint32_t name;
	uint32_t first[SIDE_COUNT]; /* lists that end in NO_NODE */
	uint64_t self[SIDE_COUNT], total[SIDE_COUNT], calls[SIDE_COUNT];
	uint64_t samples[SIDE_COUNT]; /* of `self` */
};

struct merger {
	struct call_paths *paths;
	struct name_table names, binaries;
	struct name_table builds;	      /* by build-id */
	VECTOR(uint32_t) name_of[SIDE_COUNT]; /* by function */
	VECTOR(struct node_facts) facts[SIDE_COUNT];
	VECTOR(struct callee) callees; /* of each path from the root to the one at hand */
	uint32_t level;		       /* 1 more than the path at hand */
	struct inlining inlining;
};

static void merger_deinit(struct merger *merger)
{
	name_table_deinit(&merger->names);
	name_table_deinit(&merger->binaries);
	name_table_deinit(&merger->builds);
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		vector_deinit(&merger->name_of[side]);
		vector_deinit(&merger->facts[side]);
	}
	vector_deinit(&merger->callees);
	inlining_deinit(&merger->inlining);
}

static bool is_in_both(const struct name_table *table, const char *name)
{
	const struct name_facts *facts = name ? name_table_find(table, name) : NULL;

	return facts && facts->runs[OLD] && facts->runs[NEW];
}

static bool is_unchanged(const struct merger *merger, const struct cost_function *function)
{
	return is_in_both(&merger->builds, function->build_id);
}

/* What is shown for a function that has no name. NULL if memory ran out. */
static const char *name_by_binary(struct merger *merger, const struct cost_function *function,
				  const char *binary)
{
	struct arena *strings = &merger->paths->strings;

	if (*binary == '[')
		return binary;
	return cost_function_is_unnamed(function) && is_unchanged(merger, function)
		       ? arena_printf(strings, "%s+%s", binary, function->symbol)
		       : arena_printf(strings, "[%s]", binary);
}

static struct name_facts *note_name(struct name_table *table, const char *name, unsigned side)
{
	struct name_facts *facts = name ? name_table_insert(table, name) : NULL;

	if (facts)
		facts->runs[side] = true;
	return facts;
}

/* A binary that only one side has may have been renamed, so it is no part of the key. */
static bool number_name(struct merger *merger, unsigned side, const struct cost_function *function)
{
	struct arena *strings = &merger->paths->strings;
	const char *binary = stable_binary_name(strings, function->dso), *symbol = function->symbol;
	bool has_name = !cost_function_is_unnamed(function) && !string_equal(symbol, "[unknown]");

	if (!binary || (!has_name && !(symbol = name_by_binary(merger, function, binary))))
		return false;

	const char *key = has_name && is_in_both(&merger->binaries, binary)
				  ? arena_printf(strings, "%s (%s)", symbol, binary)
				  : symbol;
	struct name_facts *facts = note_name(&merger->names, key, side);

	if (!facts)
		return false;
	/* Every program begins so. */
	facts->symbol = string_equal(symbol, "_start") ? key : symbol;
	if (facts->symbol == function->symbol)
		shared_label_add(&facts->label, function);
	return vector_push(&merger->name_of[side],
			   (uint32_t)(CONTAINER_OF(facts, struct name_table_entry, value) -
				      merger->names.entries.items));
}

static bool number_names(struct merger *merger)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(function, &merger->paths->costs[side]->functions)
			if (!note_name(&merger->binaries,
				       stable_binary_name(&merger->paths->strings, function->dso),
				       side) ||
			    (function->build_id &&
			     !note_name(&merger->builds, function->build_id, side)))
				return false;
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(function, &merger->paths->costs[side]->functions)
			if (!number_name(merger, side, function))
				return false;
	return true;
}

static struct name_table_entry *name_of(const struct merger *merger, unsigned side, uint32_t node)
{
	uint32_t function = merger->paths->costs[side]->nodes.items[node].function;

	return &merger->names.entries.items[merger->name_of[side].items[function]];
}

static const char *label_of(const struct merger *merger, const struct callee *callee)
{
	const struct name_table_entry *name = &merger->names.entries.items[callee->name];

	return shared_label_or(&name->value.label, name->value.symbol);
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

static struct callee empty_callee(uint32_t name)
{
	return (struct callee){ name, { NO_NODE, NO_NODE } };
}

static struct callee *find_callee(struct merger *merger, const struct name_table_entry *name)
{
	return name->value.level == merger->level ? &merger->callees.items[name->value.callee]
						  : NULL;
}

static bool add_to_callees(struct merger *merger, unsigned side, uint32_t at)
{
	const struct cost_node *node = &merger->paths->costs[side]->nodes.items[at];
	struct node_facts *facts = &merger->facts[side].items[at];
	struct name_table_entry *name = name_of(merger, side, at);

	if (!find_callee(merger, name)) {
		name->value.level = merger->level;
		name->value.callee = (uint32_t)merger->callees.count;
		if (!vector_push(&merger->callees,
				 empty_callee((uint32_t)(name - merger->names.entries.items))))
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
	const struct name_table_entry *name = name_of(merger, side, at);

	if (name == name_of(merger, side, node->parent))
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
			    name_of(merger, side, at) != name_of(merger, side, top)) {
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

#define callee_for_each_node(at, merger, callee, side)           \
	for (uint32_t at = (callee)->first[side]; at != NO_NODE; \
	     at = (merger)->facts[side].items[at].next)

static bool absorb_callee(struct merger *merger, uint32_t path, struct callee callee)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		callee_for_each_node(at, merger, &callee,
				     side) if (!absorb(merger, path, side, at)) return false;
	return true;
}

static const struct cost_function *callee_function(const struct merger *merger,
						   const struct callee *callee, unsigned side)
{
	return callee->first[side] == NO_NODE
		       ? NULL
		       : cost_node_function(merger->paths->costs[side], callee->first[side]);
}

static uint64_t excess(const uint64_t counts[SIDE_COUNT], unsigned side)
{
	return counts[side] > counts[!side] ? distance_between(counts) : 0;
}

/* Whether most of what only `side` has under this callee shows up in the other's caller. */
static bool shows_up_in_caller(struct merger *merger, const struct call_path *path,
			       const struct callee *callee, unsigned side)
{
	const struct cost_node *nodes = merger->paths->costs[side]->nodes.items;
	uint64_t found = excess(path->self.count, !side);

	callee_for_each_node(top, merger, callee, side) for (uint32_t at = top + 1;
							     at < nodes[top].end;)
	{
		const struct callee *twin = find_callee(merger, name_of(merger, side, at));
		uint64_t more = twin ? excess(twin->total, !side) : 0;

		found += MIN(more, merger->facts[side].items[at].total);
		at = more ? nodes[at].end : at + 1;
	}
	return found && found >= callee->total[side] / 2;
}

/* Whether the side other than `side` has inlined some of the calls that this makes. */
static bool is_inlined_by_other(struct merger *merger, const struct call_path *path,
				const struct callee *callee, unsigned side)
{
	const struct cost_function *function = callee_function(merger, callee, side);
	bool is_alone = callee->first[!side] == NO_NODE;

	if (!function || (!is_alone && !excess(callee->calls, side)) ||
	    !string_equal(function->dso, path->function[side]->dso) ||
	    is_unchanged(merger, function))
		return false;

	int here = inlining_count(&merger->inlining, path->function[side]->code, function->symbol);
	int there =
		inlining_count(&merger->inlining, path->function[!side]->code, function->symbol);

	if (there == COPIES_UNKNOWN)
		return is_alone && shows_up_in_caller(merger, path, callee, side);
	return here == COPIES_UNKNOWN ? is_alone && there : there > here;
}

static bool add_move(struct merger *merger, struct path_move move, const struct callee *callee)
{
	move.name = label_of(merger, callee);
	memcpy(move.self.count, callee->self, sizeof(callee->self));
	memcpy(move.self.samples, callee->samples, sizeof(callee->samples));
	return vector_push(&merger->paths->moves, move);
}

/* Each callee that is undone brings its own, which may have been inlined too. */
static bool undo_inlining(struct merger *merger, uint32_t index, size_t first)
{
	const struct call_path *path = &merger->paths->nodes.items[index];

	for (size_t i = first; i < merger->callees.count; i++)
		for (unsigned side = 0; side < SIDE_COUNT; side++) {
			struct callee callee = merger->callees.items[i];
			struct path_move move = { side, index,
						  .calls = excess(callee.calls, side) };

			if (!is_inlined_by_other(merger, path, &callee, side))
				continue;
			merger->callees.items[i] = empty_callee(callee.name);
			merger->names.entries.items[callee.name].value.level = 0;
			if (!add_move(merger, move, &callee) ||
			    !absorb_callee(merger, index, callee))
				return false;
		}
	return !merger->inlining.failed;
}

/* Whether the other side has no function of that name at all. */
static bool is_only_in(const struct merger *merger, const struct callee *callee, unsigned side)
{
	const struct name_table_entry *name = &merger->names.entries.items[callee->name];

	return callee->first[!side] == NO_NODE && callee->total[side] && !name->value.runs[!side] &&
	       *name->key != '[' && !is_unchanged(merger, callee_function(merger, callee, side));
}

/* A trace tells a function by its own cost for each call. Samples have only the total. */
static double unlikeness(const struct callee *old, const struct callee *new)
{
	bool has_calls = old->calls[OLD] && new->calls[NEW];
	double before = has_calls ? (double)old->self[OLD] / (double)old->calls[OLD]
				  : (double)old->total[OLD];
	double after = has_calls ? (double)new->self[NEW] / (double)new->calls[NEW]
				 : (double)new->total[NEW];
	double tolerance = !has_calls ? 0.25 : old->calls[OLD] == new->calls[NEW] ? 0.1 : 0.001;

	return (MAX(before, after) - MIN(before, after)) / MAX(MAX(before, after), 1) / tolerance;
}

static bool undo_renaming(struct merger *merger, uint32_t index, size_t first)
{
	struct callee *end = merger->callees.items + merger->callees.count;

	for (struct callee *old = merger->callees.items + first; old < end; old++) {
		struct callee *best = NULL;

		if (!is_only_in(merger, old, OLD))
			continue;
		for (struct callee *new = merger->callees.items + first; new < end; new ++)
			if (is_only_in(merger, new, NEW) &&
			    unlikeness(old, new) < (best ? unlikeness(old, best) : 1))
				best = new;
		if (!best)
			continue;
		best->first[OLD] = old->first[OLD];
		best->total[OLD] = old->total[OLD];
		best->calls[OLD] = old->calls[OLD];
		if (!add_move(merger,
			      (struct path_move){ PATH_RENAMED, index,
						  .old_name = label_of(merger, old) },
			      best))
			return false;
		*old = empty_callee(old->name);
	}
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
			largest_change_first, merger->names.entries.items);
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
		label_of(merger, &callee),
		{ callee_function(merger, &callee, OLD), callee_function(merger, &callee, NEW) },
		parent,
		.depth = paths->nodes.items[parent].depth + 1,
		.calls = { callee.calls[OLD], callee.calls[NEW] },
	};

	merger->level = index + 1;
	if ((query && progress_hook_is_cancelled(&query->progress)) ||
	    !vector_push(&paths->nodes, path) || !absorb_callee(merger, index, callee))
		return false;
	if (path.function[OLD] && path.function[NEW] && merger->callees.count > first &&
	    (!undo_inlining(merger, index, first) || !undo_renaming(merger, index, first)))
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
	if (!number_names(&merger) || !vector_push(&paths->nodes, (struct call_path){ "" }))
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
