#include "decoder/analysis/tracks/lane.h"

#include <limits.h>

void lane_setup_deinit(struct lane_setup *setup)
{
	row_sums_deinit(&setup->scratch);
}

static struct level *level_of(const struct lane *lane, const struct lane_setup *setup, unsigned k)
{
	return &lane->levels.items[setup->coarsest - k];
}

static uint32_t row_of(const struct box *box)
{
	return (uint32_t)box->kind << 16 | (uint16_t)box->depth;
}

static void add_up(struct tally *sum, const struct tally *more)
{
	if (!sum->box.count) {
		*sum = *more;
		return;
	}
	sum->box.start = MIN(sum->box.start, more->box.start);
	sum->box.end = MAX(sum->box.end, more->box.end);
	sum->box.count = (uint32_t)MIN((uint64_t)sum->box.count + more->box.count, UINT32_MAX);
	sum->box.flags = (sum->box.flags | more->box.flags) & BOX_INFERRED;
	sum->time += more->time;
}

static bool add_tally(struct level *level, const struct tally *more)
{
	/* PTWRITEs have too many values to count each, so the first stands for all. */
	struct tally_key key = { more->box.kind == BOX_PTWRITE ? 0 : more->box.value,
				 row_of(&more->box) };
	struct tally *tally = tallies_insert(&level->tallies, key);

	if (tally)
		add_up(tally, more);
	return tally;
}

static bool has_more(const struct tally *a, const struct tally *b)
{
	return (COMPARE(a->time, b->time)
			?: COMPARE(a->box.count, b->box.count)
				   ?: COMPARE(b->box.start, a->box.start)) > 0;
}

static bool add_sums(struct level *level, struct lane_setup *setup)
{
	row_sums_clear(&setup->scratch);
	map_for_each(tally, &level->tallies) {
		struct row_sum *sum = row_sums_insert(&setup->scratch, tally->key.row);

		if (!sum)
			return false;
		add_up(&sum->all, &tally->value);
		if (!sum->most || has_more(&tally->value, sum->most))
			sum->most = &tally->value;
	}
	map_for_each(sum, &setup->scratch) {
		struct box box = sum->value.all.box;
		uint64_t length = box.end - box.start, time = sum->value.all.time;

		box.value = sum->value.most->box.value;
		box.fill = time < length ? (uint8_t)((double)time * 100 / (double)length) : 100;
		if (!vector_push(&level->sums, box))
			return false;
		setup->boxes++;
	}
	return true;
}

/* Hands the tallies of a level on to the next, whose cell holds its own. */
static bool pass_on(struct lane *lane, struct level *level)
{
	map_for_each(tally, &level->tallies)
		if (level > lane->levels.items && !add_tally(level - 1, &tally->value))
			return false;
	tallies_clear(&level->tallies);
	return true;
}

/* Ends the cells of the levels below `end`. */
static bool end_cells(struct lane *lane, struct lane_setup *setup, unsigned end)
{
	for (unsigned k = setup->finest; k < end && k <= setup->coarsest; k++) {
		struct level *level = level_of(lane, setup, k);

		if (level->tallies.entries.count &&
		    !(add_sums(level, setup) && pass_on(lane, level)))
			return false;
	}
	return true;
}

bool lane_add(struct lane *lane, struct lane_setup *setup, const struct box *box)
{
	struct tally tally = { *box, box->end - box->start };
	unsigned k = MAX(bit_length(tally.time), setup->finest);

	if (!vector_extend_to(&lane->levels, setup->coarsest - setup->finest + 1))
		return false;
	if (box->end > lane->now) {
		if (!end_cells(lane, setup, bit_length(box->end ^ lane->now)))
			return false;
		lane->now = box->end;
	}
	if (k > setup->finest) {
		if (!vector_push(&level_of(lane, setup, MIN(k - 1, setup->coarsest))->singles,
				 *box))
			return false;
		setup->boxes++;
	}
	return k > setup->coarsest || add_tally(level_of(lane, setup, k), &tally);
}

bool lane_finish(struct lane *lane, struct lane_setup *setup)
{
	if (lane->levels.count && !end_cells(lane, setup, UINT_MAX))
		return false;
	vector_for_each(level, &lane->levels)
		tallies_deinit(&level->tallies);
	return true;
}

static void level_deinit(struct level *level)
{
	vector_deinit(&level->singles);
	vector_deinit(&level->sums);
	tallies_deinit(&level->tallies);
}

bool lane_drop_finest(struct lane *lane, struct lane_setup *setup)
{
	if (!lane->levels.count)
		return true;

	struct level *level = vector_last(&lane->levels);

	if (!pass_on(lane, level))
		return false;
	setup->boxes -= level->singles.count + level->sums.count;
	level_deinit(level);
	lane->levels.count--;
	return true;
}

void lane_deinit(struct lane *lane)
{
	vector_for_each(level, &lane->levels)
		level_deinit(level);
	vector_deinit(&lane->levels);
}

/* `from` is in the order of the cells of level k, and none of it reaches over more than `reach`. */
static bool collect(const struct boxes *from, unsigned k, uint64_t reach,
		    const struct box_choice *choice, struct boxes *boxes)
{
	struct time_window window = choice->window;
	size_t i = PARTITION_POINT(j, from->count, from->items[j].end >> k < window.first >> k);

	for (; i < from->count; i++) {
		const struct box *box = &from->items[i];

		if (box->end >> k > add_saturating(window.last >> k, reach))
			break;
		if (box_touches(box, window) &&
		    (box->count > 1 || box->end - box->start < choice->too_long) &&
		    !vector_push(boxes, *box))
			return false;
	}
	return true;
}

bool lane_collect(const struct lane *lane, const struct lane_setup *setup, struct box_choice choice,
		  struct boxes *boxes)
{
	for (unsigned k = choice.level; lane->levels.count && k <= setup->coarsest; k++) {
		const struct level *level = level_of(lane, setup, k);

		if (!collect(&level->singles, k, k < setup->coarsest ? 2 : UINT64_MAX, &choice,
			     boxes) ||
		    (k == choice.level && choice.has_sums &&
		     !collect(&level->sums, k, 1, &choice, boxes)))
			return false;
	}
	return true;
}

bool lane_has_sums(const struct lane *lane, const struct lane_setup *setup,
		   struct time_window window)
{
	if (!lane->levels.count)
		return false;

	const struct level *level = vector_last(&lane->levels);
	const struct box *sums = level->sums.items;
	unsigned k = setup->finest;
	size_t i = PARTITION_POINT(j, level->sums.count, sums[j].end >> k < window.first >> k);

	if (i == level->sums.count)
		return level->tallies.entries.count;
	return sums[i].end >> k <= add_saturating(window.last >> k, 1);
}
