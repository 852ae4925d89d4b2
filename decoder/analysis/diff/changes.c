#include "decoder/analysis/diff/changes.h"

#include <math.h>

#include "base/cleanup.h"
#include "decoder/analysis/diff/libraries.h"

/* What a call itself takes, with the saving of registers, in instructions at most. */
enum { CALL_OVERHEAD = 16 };

struct change_key {
	const char *function, *callee;
	unsigned aspect; /* or ASPECT_COUNT and more, for the kinds of moves */
};

static uint64_t change_key_hash(struct change_key key)
{
	return hash_combine(hash_combine((uintptr_t)key.function, (uintptr_t)key.callee),
			    key.aspect);
}

static bool change_key_equal(struct change_key a, struct change_key b)
{
	return a.function == b.function && a.callee == b.callee && a.aspect == b.aspect;
}

struct draft {
	struct diff_change change;
	bool is_made[SIDE_COUNT]; /* the call, on any path */
	double largest;		  /* amount on one path */
	uint32_t end;		  /* of the latest path whose total is in the cost */
};

DEFINE_MAP(draft_map, struct change_key, struct draft, change_key_hash, change_key_equal);

struct path_amounts {
	double of[ASPECT_COUNT];
	/* How far inlining alone can shrink its own code, or grow it; and how far it has. */
	double slack[2], excused;
};

struct finder {
	const struct call_paths *paths;
	struct changes *changes;
	struct libraries libraries;
	struct draft_map drafts;
	VECTOR(struct path_amounts) amounts;
};

static void finder_deinit(struct finder *finder)
{
	libraries_deinit(&finder->libraries);
	draft_map_deinit(&finder->drafts);
	vector_deinit(&finder->amounts);
}

static struct change_key key_of(const struct finder *finder, uint32_t index,
				enum change_aspect aspect)
{
	const struct call_path *nodes = finder->paths->nodes.items;

	if (aspect == OF_OWN_CODE)
		return (struct change_key){ nodes[index].name, NULL, aspect };
	return (struct change_key){ nodes[nodes[index].parent].name, nodes[index].name, aspect };
}

static struct draft *add_to_draft(struct finder *finder, struct change_key key, uint32_t path,
				  double amount)
{
	struct draft *draft = draft_map_insert(&finder->drafts, key);

	if (!draft)
		return NULL;
	draft->change.number = (uint32_t)(CONTAINER_OF(draft, struct draft_map_entry, value) -
					  finder->drafts.entries.items) +
			       1;
	draft->change.amount += amount;
	if (fabs(amount) >= draft->largest) {
		draft->largest = fabs(amount);
		draft->change.path = path;
	}
	return draft;
}

/* Paths come in preorder. `cost` is what is compared; a total counts once in a recursion. */
static bool add_path(struct finder *finder, uint32_t index, enum change_aspect aspect,
		     double amount, const struct cost_pair *cost)
{
	const struct call_path *path = &finder->paths->nodes.items[index];
	struct draft *draft = add_to_draft(finder, key_of(finder, index, aspect),
					   aspect == OF_OWN_CODE ? index : path->parent, amount);

	if (!draft)
		return false;
	finder->changes->of_path.items[index].numbers[aspect] = draft->change.number;
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		draft->change.calls[side] += path->calls[side];
	if (cost == &path->total && index < draft->end)
		return true;
	if (cost == &path->total)
		draft->end = path->end;
	cost_pair_add(&draft->change.cost, cost);
	return true;
}

static bool note_calls(struct finder *finder)
{
	for (uint32_t i = ROOT_PATH + 1; i < finder->paths->nodes.count; i++) {
		struct draft *draft =
			draft_map_insert(&finder->drafts, key_of(finder, i, OF_CALLS));

		if (!draft)
			return false;
		for (unsigned side = 0; side < SIDE_COUNT; side++)
			draft->is_made[side] |=
				finder->paths->nodes.items[i].function[side] != NULL;
	}
	return true;
}

static bool is_in_both(const struct call_path *path)
{
	return path->function[OLD] && path->function[NEW];
}

/* ---- Exact costs ---- */

static void charge(struct finder *finder, uint32_t index, enum change_aspect aspect, double amount)
{
	uint32_t actor = aspect == OF_OWN_CODE ? index : finder->paths->nodes.items[index].parent;
	uint32_t entry = fabs(amount) > 0 ? libraries_entry(&finder->libraries, actor) : ROOT_PATH;

	finder->amounts.items[entry ?: index].of[entry ? OF_CALL_COST : aspect] += amount;
}

/* What `before` would be if it had changed like the path's calls, but no further than `after`. */
static double scaled_by_calls(const struct call_path *path, double before, double after)
{
	if (!path->calls[OLD] || !path->calls[NEW] || path->calls[OLD] == path->calls[NEW])
		return before;
	return fmin(fmax(before * (double)path->calls[NEW] / (double)path->calls[OLD],
			 fmin(before, after)),
		    fmax(before, after));
}

static void trace_own_cost(struct finder *finder, uint32_t index)
{
	const struct call_path *nodes = finder->paths->nodes.items;
	struct path_amounts *amounts = &finder->amounts.items[index];
	double before = (double)nodes[index].self.count[OLD];
	double after = (double)nodes[index].self.count[NEW];
	double scaled = scaled_by_calls(&nodes[index], before, after);

	if (fabs(after - scaled) <= amounts->slack[after > scaled])
		amounts->excused = after - scaled;
	else
		charge(finder, index, OF_OWN_CODE, after - scaled);
	for (; fabs(scaled - before) > 0; index = nodes[index].parent) {
		after = scaled;
		scaled = scaled_by_calls(&nodes[nodes[index].parent], before, after);
		charge(finder, index, OF_CALLS, after - scaled);
	}
}

static bool explain_exact_costs(struct finder *finder)
{
	const struct call_path *nodes = finder->paths->nodes.items;
	uint32_t count = (uint32_t)finder->paths->nodes.count;

	vector_for_each(move, &finder->paths->moves) {
		if (move->kind == PATH_RENAMED)
			continue;

		double *slack = finder->amounts.items[move->caller].slack;
		double cost = (double)move->self.count[move->kind];

		slack[move->kind] += CALL_OVERHEAD * (double)move->calls + cost / 8;
		/* A filter has selected the callee alone, so on the other side its cost is hidden.
		 */
		if (!nodes[move->caller].self.count[!move->kind])
			slack[move->kind] += cost;
		slack[!move->kind] += cost / 16;
	}
	for (uint32_t i = ROOT_PATH + 1; i < count;
	     i = is_in_both(&nodes[i]) ? i + 1 : nodes[i].end)
		if (is_in_both(&nodes[i]))
			trace_own_cost(finder, i);
		else
			charge(finder, i, OF_CALLS, growth_of(nodes[i].total.count));
	for (uint32_t i = ROOT_PATH + 1; i < count; i++)
		for (enum change_aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
			double amount = finder->amounts.items[i].of[aspect];

			if (fabs(amount) >= 0.5 &&
			    !add_path(finder, i, aspect, amount,
				      aspect == OF_OWN_CODE ? &nodes[i].self : &nodes[i].total))
				return false;
		}
	return true;
}

/* ---- Samples ---- */

/* Whether a path has changed, and the samples blame none of its parts more than the rest. */
static bool changes_as_whole(const struct finder *finder, const struct call_path *path)
{
	const struct cost_pair *top = &path->self;
	struct cost_pair rest = path->total;
	struct noise_test alone = finder->changes->noise;

	if (!is_in_both(path) || !noise_is_exceeded(&finder->changes->noise, &path->total))
		return false;
	for (const struct call_path *child = path + 1; child < call_path_after(finder->paths, path);
	     child = call_path_after(finder->paths, child))
		if (distance_between(child->total.count) > distance_between(top->count))
			top = &child->total;
	if (!noise_is_exceeded(&finder->changes->noise, top))
		return true;
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		rest.count[side] -= MIN(rest.count[side], top->count[side]);
		rest.samples[side] -= MIN(rest.samples[side], top->samples[side]);
	}
	alone.subjects = 1;
	return rest.count[OLD] && rest.count[NEW] && noise_is_exceeded(&alone, &rest) &&
	       !noise_departs_from(&alone, top, (double)rest.count[NEW] / (double)rest.count[OLD]);
}

static bool add_sampled(struct finder *finder, uint32_t index, enum change_aspect aspect,
			const struct cost_pair *cost)
{
	return add_path(finder, index, aspect, growth_of(cost->count), cost);
}

/* All paths take part, changed or not, since choosing among them would bias the test. */
static bool explain_samples(struct finder *finder)
{
	const struct call_path *nodes = finder->paths->nodes.items;

	vector_for_each(path, &finder->paths->nodes)
		noise_add_subject(&finder->changes->noise, &path->total);
	for (uint32_t i = ROOT_PATH + 1, next; i < finder->paths->nodes.count; i = next) {
		const struct draft *call =
			draft_map_find(&finder->drafts, key_of(finder, i, OF_CALLS));
		uint32_t entry = libraries_entry(&finder->libraries, i);
		bool is_added;

		next = nodes[i].end;
		if (!(call->is_made[OLD] && call->is_made[NEW]) &&
		    !libraries_entry(&finder->libraries, nodes[i].parent)) {
			is_added = add_sampled(finder, i, OF_CALLS, &nodes[i].total);
		} else if (!entry && next > i + 1 && changes_as_whole(finder, &nodes[i])) {
			is_added = add_sampled(finder, i, OF_CALL_COST, &nodes[i].total);
		} else {
			is_added = add_sampled(finder, entry ?: i,
					       entry ? OF_CALL_COST : OF_OWN_CODE, &nodes[i].self);
			next = i + 1;
		}
		if (!is_added)
			return false;
	}
	return true;
}

/* ---- The list ---- */

static bool add_moves(struct finder *finder)
{
	vector_for_each(move, &finder->paths->moves) {
		struct change_key key = { finder->paths->nodes.items[move->caller].name, move->name,
					  ASPECT_COUNT + move->kind };
		double *excused = &finder->amounts.items[move->caller].excused;
		struct draft *draft = add_to_draft(finder, key, move->caller, *excused);

		if (!draft)
			return false;
		*excused = 0;
		draft->change.old_name = move->old_name;
		cost_pair_add(&draft->change.cost, &move->self);
	}
	return true;
}

static enum diff_change_kind kind_of(const struct draft *draft, unsigned aspect)
{
	bool shrank = draft->change.amount < 0;

	if (aspect >= ASPECT_COUNT)
		return CHANGE_INLINED + aspect - ASPECT_COUNT;
	if (aspect == OF_CALLS)
		return (draft->is_made[OLD] && draft->is_made[NEW] ? CHANGE_MORE_CALLS
								   : CHANGE_NEW_CALL) +
		       shrank;
	return (aspect == OF_OWN_CODE ? CHANGE_CODE_GREW : CHANGE_DEARER_CALLS) + shrank;
}

static double size_of(const struct diff_change *change)
{
	return change_is_move(change) ? (double)distance_between(change->cost.count)
				      : fabs(change->amount);
}

static int largest_first(const void *left, const void *right)
{
	const struct diff_change *a = left, *b = right;

	return COMPARE(change_is_move(a), change_is_move(b)) ?:
	       COMPARE(size_of(b), size_of(a)) ?: COMPARE(a->number, b->number);
}

static bool list_changes(struct finder *finder)
{
	struct changes *changes = finder->changes;
	double largest = 0;
	size_t kept = 0;

	map_for_each(draft, &finder->drafts)
		noise_add_subject(&finder->changes->noise, &draft->value.change.cost);
	map_for_each(draft, &finder->drafts) {
		struct diff_change change = draft->value.change;

		change.kind = kind_of(&draft->value, draft->key.aspect);
		change.function = draft->key.function;
		change.callee = draft->key.callee;
		change.amount = round(change.amount);
		if (size_of(&change) < 1 ||
		    (noise_applies(&finder->changes->noise) &&
		     !noise_is_exceeded(&finder->changes->noise, &change.cost)))
			continue;
		largest = fmax(largest, fabs(change.amount));
		if (!vector_push(changes, change))
			return false;
	}
	vector_sort(changes, largest_first);
	vector_for_each(change, changes)
		if (size_of(change) >= largest / 100) {
			changes->items[kept++] = *change;
			changes->move_count += change_is_move(change);
		}
	changes->count = kept;
	return true;
}

bool changes_init(struct changes *changes, const struct call_paths *paths, struct noise_test noise)
{
	AUTO(finder_deinit) struct finder finder = { paths, changes };

	*changes = (struct changes){ .noise = noise };
	return libraries_init(&finder.libraries, paths) &&
	       vector_extend_to(&finder.amounts, paths->nodes.count) &&
	       vector_extend_to(&changes->of_path, paths->nodes.count) && note_calls(&finder) &&
	       (noise_applies(&noise) ? explain_samples : explain_exact_costs)(&finder) &&
	       add_moves(&finder) && list_changes(&finder);
}

void changes_deinit(struct changes *changes)
{
	vector_deinit(changes);
	vector_deinit(&changes->of_path);
}
