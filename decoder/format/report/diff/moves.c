#include "decoder/format/report/diff/moves.h"

#include "base/cleanup.h"

/* The first two go by the side whose calls show them. The others are parts of the first. */
enum move_kind { INLINED = OLD, OUTLINED = NEW, RENAMED, INLINED_BY_DWARF, MOVE_KINDS };

/* What rows have lost, by the kinds of move that could have taken it. */
struct loss {
	uint64_t by_kind[MOVE_KINDS];
};

struct binary_losses {
	struct loss of_selected, of_others;
};

DEFINE_STRING_MAP(loss_map, struct binary_losses);

struct row_state {
	struct loss loss;
	size_t visit;
};

struct finder {
	struct comparison *comparison;
	struct diff_event *event;
	struct loss_map binaries;
	VECTOR(struct row_state) rows;
	VECTOR(uint32_t) growing, pending;
	size_t visits;
};

static void finder_deinit(struct finder *finder)
{
	loss_map_deinit(&finder->binaries);
	vector_deinit(&finder->rows);
	vector_deinit(&finder->growing);
	vector_deinit(&finder->pending);
}

/* Of a row that costs more on `side`: the part of the difference that its further calls explain. */
static uint64_t due_to_calls(const struct diff_event *event, const struct diff_row *row,
			     unsigned side)
{
	uint64_t difference = distance_between(row->self.count), calls = row->calls[side];

	if (!row->self.count[!side])
		return calls || !event->is_traced || event->has_tree[side] ? difference : 0;
	if (calls <= row->calls[!side])
		return 0;
	return MIN(difference, (uint64_t)((unsigned __int128)row->self.count[side] *
					  (calls - row->calls[!side]) / calls));
}

static struct loss *pool_of(struct finder *finder, const struct diff_row *row, bool is_selected)
{
	struct binary_losses *losses = loss_map_find(&finder->binaries, row->key.dso);

	return is_selected ? &losses->of_selected : &losses->of_others;
}

static bool note_row(struct finder *finder, uint32_t index)
{
	const struct diff_row *row = &finder->event->rows.items[index];
	uint64_t *lost = finder->rows.items[index].loss.by_kind;

	if (!loss_map_insert(&finder->binaries, row->key.dso))
		return false;
	if (row->self.count[NEW] > row->self.count[OLD])
		return !row->key.is_selected || vector_push(&finder->growing, index);
	lost[INLINED] = due_to_calls(finder->event, row, OLD);
	lost[OUTLINED] = distance_between(row->self.count) - lost[INLINED];
	lost[RENAMED] = row->self.count[NEW] ? 0 : lost[INLINED];
	if (lost[INLINED] && diff_side_may_inline(&finder->comparison->sides[NEW], row->key.dso,
						  row->key.symbol, &finder->comparison->strings))
		lost[INLINED_BY_DWARF] = lost[INLINED];
	for (enum move_kind kind = 0; kind < MOVE_KINDS; kind++)
		pool_of(finder, row, row->key.is_selected)->by_kind[kind] += lost[kind];
	return true;
}

/* Explains up to `most` of what is still `wanted`, by the losses in the row's binary. */
static uint64_t take(struct finder *finder, struct diff_row *row, enum move_kind kind,
		     bool from_selected, uint64_t most, uint64_t *wanted)
{
	uint64_t *pool = pool_of(finder, row, from_selected)->by_kind;
	uint64_t taken = MIN(MIN(most, *wanted), pool[kind]);

	pool[kind] -= taken;
	if (kind >= RENAMED)
		pool[INLINED] -= taken;
	for (enum move_kind part = RENAMED; part < MOVE_KINDS; part++)
		pool[part] = MIN(pool[part], pool[INLINED]);
	*wanted -= taken;
	row->moved += taken;
	if (!from_selected)
		finder->event->moved += taken;
	return taken;
}

static void take_from_any(struct finder *finder, struct diff_row *row, enum move_kind kind,
			  uint64_t *wanted)
{
	take(finder, row, kind, true, UINT64_MAX, wanted);
	take(finder, row, kind, false, UINT64_MAX, wanted);
}

/* Several levels may have been inlined, so this goes on through each function that lost calls. */
static bool take_along_calls(struct finder *finder, uint32_t start, unsigned side, uint64_t *wanted)
{
	const struct diff_links *links = &finder->event->links[side];
	struct diff_row *rows = finder->event->rows.items;

	finder->rows.items[start].visit = ++finder->visits;
	finder->pending.count = 0;
	if (!vector_push(&finder->pending, start))
		return false;
	for (size_t done = 0; done < finder->pending.count && *wanted; done++) {
		uint32_t from = finder->pending.items[done];

		for (size_t i = PARTITION_POINT(at, links->count, links->items[at].from < from);
		     i < links->count && links->items[i].from == from; i++) {
			uint32_t to = links->items[i].to;
			struct row_state *state = &finder->rows.items[to];
			uint64_t *lost = &state->loss.by_kind[side];

			if (state->visit == finder->visits ||
			    !string_equal(rows[to].key.dso, rows[start].key.dso))
				continue;
			state->visit = finder->visits;
			*lost -= take(finder, &rows[start], side, rows[to].key.is_selected, *lost,
				      wanted);
			if ((rows[to].calls[side] > rows[to].calls[!side] ||
			     !rows[to].self.count[!side]) &&
			    !vector_push(&finder->pending, to))
				return false;
		}
	}
	return true;
}

static bool explain_growth(struct finder *finder, uint32_t index)
{
	struct diff_event *event = finder->event;
	struct diff_row *row = &event->rows.items[index];
	uint64_t wanted[SIDE_COUNT] = { [OUTLINED] = due_to_calls(event, row, NEW) };

	if (row->self.count[OLD])
		wanted[INLINED] = distance_between(row->self.count) - wanted[OUTLINED];
	else
		take_from_any(finder, row, RENAMED, &wanted[OUTLINED]);
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		if (!event->has_tree[side])
			take_from_any(finder, row, side == OLD ? INLINED_BY_DWARF : OUTLINED,
				      &wanted[side]);
		else if (!take_along_calls(finder, index, side, &wanted[side]))
			return false;
	return true;
}

static int by_start(const void *left, const void *right)
{
	const struct diff_link *a = left, *b = right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static int largest_growth_first(const void *left, const void *right, void *rows)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct diff_row *items = rows;

	return COMPARE(distance_between(items[b].self.count), distance_between(items[a].self.count))
		       ?: COMPARE(a, b);
}

bool find_moves(struct comparison *comparison, struct diff_event *event)
{
	AUTO(finder_deinit) struct finder finder = { comparison, event };

	if (!vector_extend_to(&finder.rows, event->rows.count))
		return false;
	for (uint32_t i = 0; i < event->rows.count; i++)
		if (!note_row(&finder, i))
			return false;
	vector_sort(&event->links[OLD], by_start);
	vector_sort(&event->links[NEW], by_start);
	if (finder.growing.count)
		qsort_r(finder.growing.items, finder.growing.count, sizeof(uint32_t),
			largest_growth_first, event->rows.items);
	vector_for_each(index, &finder.growing)
		if (!explain_growth(&finder, *index))
			return false;
	return true;
}
