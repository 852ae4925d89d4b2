#include "decoder/analysis/stacks/children.h"

#include "base/cleanup.h"
#include "decoder/analysis/stacks/call_tree.h"

/*
 * A function, or a place in one, under one owner. Several may read the same, and then share a row.
 */
struct member {
	struct row_key key;
	uint32_t row;
};

struct member_key {
	const struct function *function;
	uint32_t owner, place;
};

static uint64_t member_hash(struct member_key key)
{
	return hash_u64((uintptr_t)key.function + ((uint64_t)key.owner << 48) +
			((uint64_t)key.place << 24));
}

static bool member_equal(struct member_key a, struct member_key b)
{
	return a.function == b.function && a.owner == b.owner && a.place == b.place;
}

DEFINE_MAP(member_numbers, struct member_key, uint32_t, member_hash, member_equal);

enum { FILTERED_OUT = 1 };

struct folding {
	const struct call_tree *tree;
	const struct sort_order *order;
	struct row_table verdicts;
	struct member_numbers numbers; /* FILTERED_OUT, or 2 more than the member's index */
	VECTOR(struct member) members;
	VECTOR(uint32_t) by_node;  /* such numbers, and 0 for a root */
	VECTOR(uint32_t) sorted;   /* the members' indices */
	VECTOR(uint32_t) open_end; /* by row: where the last node that counted for it ends */
};

static void folding_deinit(struct folding *folding)
{
	row_table_deinit(&folding->verdicts);
	member_numbers_deinit(&folding->numbers);
	vector_deinit(&folding->members);
	vector_deinit(&folding->by_node);
	vector_deinit(&folding->sorted);
	vector_deinit(&folding->open_end);
}

/* 0 if memory ran out. */
static uint32_t number_of(struct folding *folding, const struct call_node *node)
{
	uint32_t *number = member_numbers_insert(
		&folding->numbers,
		(struct member_key){ node->function, node->owner, (uint32_t)node->site });

	if (!number || *number)
		return number ? *number : 0;
	if (!row_table_passes_inlined(&folding->verdicts, node->function,
				      call_node_place(folding->tree, node).inlined))
		return *number = FILTERED_OUT;

	struct member member = { call_node_key(folding->tree, node, folding->order) };

	if (!vector_push(&folding->sorted, (uint32_t)folding->members.count) ||
	    !vector_push(&folding->members, member))
		return 0;
	return *number = (uint32_t)folding->members.count + FILTERED_OUT;
}

static int by_key(const void *left, const void *right, void *context)
{
	const struct folding *folding = context;

	return row_key_compare(&folding->members.items[*(const uint32_t *)left].key,
			       &folding->members.items[*(const uint32_t *)right].key,
			       folding->order);
}

static bool make_rows(struct folding *folding, struct profile_rows *rows)
{
	const struct call_tree *tree = folding->tree;

	if (!vector_extend_to(&folding->by_node, tree->nodes.count))
		return false;
	for (size_t i = 0; i < tree->nodes.count; i++)
		if (tree->nodes.items[i].depth &&
		    !(folding->by_node.items[i] = number_of(folding, &tree->nodes.items[i])))
			return false;
	if (folding->sorted.count)
		qsort_r(folding->sorted.items, folding->sorted.count, sizeof(uint32_t), by_key,
			folding);
	vector_for_each(index, &folding->sorted) {
		struct member *member = &folding->members.items[*index];

		if ((index == folding->sorted.items || by_key(index - 1, index, folding) != 0) &&
		    !vector_push(rows, (struct profile_row){ member->key }))
			return false;
		member->row = (uint32_t)rows->count - 1;
	}
	return !folding->verdicts.failed && vector_extend_to(&folding->open_end, rows->count);
}

static void add_own_cost(struct row_counts *counts, const struct call_node *node)
{
	counts->self += node->self.count;
	counts->samples += node->self.samples;
	counts->ticks += node->self.ticks;
	counts->calls += node->calls;
}

static bool fold(struct profile_event *event, const struct call_tree *tree,
		 const struct sort_order *order, const struct filter *filter)
{
	AUTO(folding_deinit) struct folding folding = { tree, order, { order, filter } };

	if (!make_rows(&folding, &event->rows))
		return false;
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const struct call_node *node = &tree->nodes.items[i];
		uint32_t number = folding.by_node.items[i];

		if (number <= FILTERED_OUT)
			continue;

		uint32_t row = folding.members.items[number - FILTERED_OUT - 1].row;
		struct row_counts *counts = &event->rows.items[row].counts;

		add_own_cost(counts, node);
		add_own_cost(&event->total, node);
		if (i < folding.open_end.items[row])
			continue;
		folding.open_end.items[row] = node->end;
		counts->inclusive += node->total.count;
		counts->inclusive_ticks += node->total.ticks;
		counts->inferred += node->inferred;
	}
	event->total.inclusive = tree->total.count;
	event->total.inclusive_ticks = tree->total.ticks;
	profile_rows_sort(&event->rows, order);
	return true;
}

bool profile_init_with_children(struct profile *profile, struct session *session,
				const struct sort_order *order, struct error *err)
{
	struct call_tree_options options = { *order, .keeps_all_functions = true,
					     .recursion = sort_order_uses_source(order)
								  ? RECURSION_MERGE_REPEATS
								  : RECURSION_EXACT };
	AUTO(call_forest_deinit) struct call_forest forest;
	bool succeeded = call_forest_init(&forest, session, &options, err);

	*profile = (struct profile){ .order = *order, .quality = forest.quality };
	forest.quality = (struct quality){ 0 };
	if (!succeeded)
		return false;
	vector_for_each(tree, &forest.trees) {
		struct profile_event event = { tree->name, tree->recorded, tree->lacks_periods,
					       tree->is_traced, tree->conversion };

		if (!vector_push(&profile->events, event) ||
		    !fold(vector_last(&profile->events), tree, order, session_filter(session)))
			return error_no_memory(err);
	}
	return true;
}
