#include "decoder/pt/charge_marks.h"

/* While a charge is on its way, these tell its old mark and its new one. */
enum { GIVES_CHARGE = 1 << 14, TAKES_CHARGE = 1 << 15 };

enum { LOOK_AHEAD = 16 };

struct placer {
	struct path *path;
	const struct block_graph *graph;
	bool by_instruction;
	uint32_t first_step, end_step; /* between which the charges at hand may move */
	size_t end_mark;	       /* the first that they cannot pass */
	/* By step. Until it is inserted, the `ip` of each is its `end_mark`. */
	VECTOR(struct mark) moved;
};

/* A long wait has many charges for a few blocks. Those add up, which keeps the search short. */
static bool add_moved(struct placer *placer, const struct mark *new)
{
	struct mark *moved = placer->moved.items;
	size_t count = placer->moved.count, place = count;

	while (place && moved[place - 1].step > new->step)
		place--;
	for (size_t i = place; i && moved[i - 1].step == new->step; i--) {
		if (moved[i - 1].time.block == new->time.block && moved[i - 1].ip == new->ip) {
			moved[i - 1].time.charged += new->time.charged;
			return true;
		}
	}
	if (!vector_append(&placer->moved))
		return false;
	moved = placer->moved.items;
	memmove(&moved[place + 1], &moved[place], (count - place) * sizeof(*new));
	moved[place] = *new;
	return true;
}

/* The step nearest to the mark that stands for its block. A thinned path may lack the block itself.
 */
static bool find_step(const struct placer *placer, struct mark *mark)
{
	const struct block_info *infos = placer->graph->infos, *drawn = &infos[mark->time.block];
	uint32_t stride = mark->time.has_run ? UINT32_MAX : 1;

	for (mark->step -= mark->time.has_run;
	     mark->step >= placer->first_step && mark->step < placer->end_step;
	     mark->step += stride) {
		uint32_t block = step_block(step_itself(placer->path->steps.items[mark->step]));

		if (block == mark->time.block)
			return true;
		if (infos[block].function != drawn->function)
			continue;
		if (!placer->by_instruction)
			mark->time.block = block;
		if (infos[mark->time.block].offset == infos[block].offset)
			return true;
	}
	return false;
}

static void move_charge(struct placer *placer, struct mark *mark)
{
	struct mark moved = *mark;

	if (!find_step(placer, &moved))
		return;
	if (moved.step == mark->step) {
		*mark = moved;
		return;
	}
	mark->flags |= GIVES_CHARGE;
	moved.flags |= TAKES_CHARGE;
	moved.ip = placer->end_mark;
	placer->path->failed |= !add_moved(placer, &moved);
}

/* Across any other mark, the thread may differ, or a chunk may end. */
static bool can_be_passed(const struct mark *mark)
{
	return mark->kind == MARK_TIME || mark->kind == MARK_BIAS || mark->kind == MARK_CBR;
}

/* The edge of a window falls within a sleep, whose step then comes just after the edge's mark. */
static bool interrupts_sleep(const struct placer *placer, const struct mark *mark)
{
	const struct path *path = placer->path;

	return mark->kind == MARK_TASK && mark->step < path->steps.count &&
	       placer->graph->blocks[step_block(step_itself(path->steps.items[mark->step]))].wait ==
		       X86_SLEEP;
}

/* Each goes after the other marks of its step that it can pass. */
static bool insert_moved(const struct placer *placer)
{
	struct path *path = placer->path;
	size_t old = path->marks.count, left = placer->moved.count;

	if (!vector_extend_to(&path->marks, old + left))
		return false;
	while (left) {
		struct mark *to = &path->marks.items[old + left - 1];
		const struct mark *moved = &placer->moved.items[left - 1];

		if (path->marks.items[old - 1].step > moved->step || old > moved->ip)
			*to = path->marks.items[--old];
		else
			*to = placer->moved.items[--left];
	}
	return true;
}

/* The clock moves with the charges. */
static void date_marks(const struct placer *placer)
{
	uint64_t bias = 0, now = 0, withheld = 0;

	vector_for_each(mark, &placer->path->marks) {
		if (mark->kind == MARK_BIAS)
			bias = mark->bias;
		if (mark->kind != MARK_TIME)
			continue;
		if (mark->flags & TAKES_CHARGE) {
			mark->ip = bias + placer->graph->infos[mark->time.block].offset;
			withheld -= mark->time.charged;
		} else {
			now = mark->time.ticks;
		}
		if (mark->flags & GIVES_CHARGE) {
			withheld += mark->time.charged;
			mark->time.charged = 0;
		}
		mark->time.ticks = now - withheld;
		mark->flags &= GIVES_CHARGE - 1;
	}
}

void path_place_charges(struct path *path, const struct block_graph *graph,
			enum charge_detail detail)
{
	struct placer placer = { path, graph, detail == CHARGE_INSTRUCTIONS };
	struct mark *marks = path->marks.items;

	for (size_t first = 0, end = 0; first < path->marks.count; first = ++end) {
		while (end + 1 < path->marks.count && can_be_passed(&marks[end]))
			end++;
		placer.first_step = first ? marks[first - 1].step : 0;
		placer.end_step = marks[end].step + interrupts_sleep(&placer, &marks[end]);
		placer.end_mark = end;
		for (size_t i = first; i < end; i++) {
			/* Marks lie far apart, and the steps have left the cache. */
			__builtin_prefetch(
				&path->steps.items[marks[MIN(i + LOOK_AHEAD, path->marks.count - 1)]
							   .step]);
			if (marks[i].kind == MARK_TIME && marks[i].time.charged &&
			    !marks[i].time.stays &&
			    (detail != CHARGE_WAITS || graph->blocks[marks[i].time.block].wait))
				move_charge(&placer, &marks[i]);
		}
	}
	path->failed |= !insert_moved(&placer);
	if (placer.moved.count)
		date_marks(&placer);
	vector_deinit(&placer.moved);
}
