/* Undoes what a rebuild does to the callees of a path: inlining, and renaming. */
#include "decoder/analysis/diff/paths_parts.h"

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

	for (uint32_t top = callee->first[side]; top != NO_NODE;
	     top = next_in_callee(merger, side, top))
		for (uint32_t at = top + 1; at < nodes[top].end;) {
			const struct callee *twin =
				find_callee(merger, name_of_node(merger, side, at));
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
	    path_names_have_one_build(&merger->names, function))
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
	move.name = callee_label(merger, callee);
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
			merger->names.table.entries.items[callee.name].value.level = 0;
			if (!add_move(merger, move, &callee) ||
			    !merger_absorb(merger, index, callee))
				return false;
		}
	return !merger->inlining.failed;
}

/* Whether the other side has no function of that name at all. */
static bool is_only_in(const struct merger *merger, const struct callee *callee, unsigned side)
{
	const struct name_table_entry *name = &merger->names.table.entries.items[callee->name];

	return callee->first[!side] == NO_NODE && callee->total[side] && !name->value.runs[!side] &&
	       *name->key != '[' &&
	       !path_names_have_one_build(&merger->names, callee_function(merger, callee, side));
}

/* A trace tells a function by its own cost for each call. Samples have only the total. */
static double unlikeness(const struct callee *gone, const struct callee *added)
{
	bool has_calls = gone->calls[OLD] && added->calls[NEW];
	double before = has_calls ? (double)gone->self[OLD] / (double)gone->calls[OLD]
				  : (double)gone->total[OLD];
	double after = has_calls ? (double)added->self[NEW] / (double)added->calls[NEW]
				 : (double)added->total[NEW];
	double tolerance = !has_calls ? 0.25 : gone->calls[OLD] == added->calls[NEW] ? 0.1 : 0.001;

	return (MAX(before, after) - MIN(before, after)) / MAX(MAX(before, after), 1) / tolerance;
}

static bool undo_renaming(struct merger *merger, uint32_t index, size_t first)
{
	enum { MOST_CALLEES = 2048 }; /* since each is held against each */
	struct callee *end =
		merger->callees.items + MIN(merger->callees.count, first + MOST_CALLEES);

	for (struct callee *gone = merger->callees.items + first; gone < end; gone++) {
		struct callee *best = NULL;

		if (!is_only_in(merger, gone, OLD))
			continue;
		for (struct callee *added = merger->callees.items + first; added < end; added++)
			if (is_only_in(merger, added, NEW) &&
			    unlikeness(gone, added) < (best ? unlikeness(gone, best) : 1))
				best = added;
		if (!best)
			continue;
		best->first[OLD] = gone->first[OLD];
		best->total[OLD] = gone->total[OLD];
		best->calls[OLD] = gone->calls[OLD];
		/* With the same label, it has only gone to another binary. */
		if (!string_equal(callee_label(merger, gone), callee_label(merger, best)) &&
		    !add_move(merger,
			      (struct path_move){ PATH_RENAMED, index,
						  .old_name = callee_label(merger, gone) },
			      best))
			return false;
		*gone = empty_callee(gone->name);
	}
	return true;
}

bool merger_undo_rebuild(struct merger *merger, uint32_t path, size_t first)
{
	return merger->callees.count == first ||
	       (undo_inlining(merger, path, first) && undo_renaming(merger, path, first));
}
