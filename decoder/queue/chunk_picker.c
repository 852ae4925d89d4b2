#include "decoder/queue/chunk_picker.h"

/* Of chunks that end at `end`. */
static bool are_wanted(const struct chunk_picker *picker, const struct picking *picking,
		       uint64_t end, struct time_window times)
{
	if (picking->leads_up)
		times.last = UINT64_MAX;
	return (!picker->start || end > picker->start) &&
	       time_windows_overlap(picking->windows, times);
}

/* False unless the next chunk is the first of a group that is not wanted. */
static bool skip_group(struct chunk_picker *picker, struct picking *picking)
{
	const struct chunk_groups *groups = picker->groups;
	struct chunk_cutter *cutter = &picker->cutter;

	while (groups && picker->group < groups->count &&
	       groups->items[picker->group].cutter.next.start < cutter->next.start)
		picker->group++;
	if (!groups || picker->group == groups->count)
		return false;

	const struct chunk_group *group = &groups->items[picker->group];

	if (group->cutter.next.start != cutter->next.start ||
	    are_wanted(picker, picking, group->end, group->times))
		return false;
	picking->skipped_bytes += group->end - cutter->next.start;
	cutter->has_next = ++picker->group < groups->count;
	if (cutter->has_next)
		*cutter = group[1].cutter;
	return true;
}

static void skip_unwanted(struct chunk_picker *picker, struct picking *picking)
{
	struct chunk_cutter *cutter = &picker->cutter;
	const struct chunk *next = &cutter->next;

	picker->has_skipped = false;
	while (cutter->has_next &&
	       !are_wanted(picker, picking, next->stop, chunk_times(picking->trace, next))) {
		picker->has_skipped = true;
		if (skip_group(picker, picking))
			continue;
		picking->skipped_bytes += next->stop - next->start;
		chunk_cutter_advance(cutter, &picking->scratch);
	}
}

void chunk_picker_advance(struct chunk_picker *picker, struct picking *picking)
{
	chunk_cutter_advance(&picker->cutter, &picking->scratch);
	skip_unwanted(picker, picking);
	if (picker->cutter.has_next && picker->cutter.next.start >= picker->end) {
		picker->hands_over = !chunk_picker_starts_afresh(picker);
		picker->cutter.has_next = false;
	}
}

bool chunk_picker_init(struct chunk_picker *picker, struct picking *picking, size_t number,
		       uint64_t start, struct chunk_run *warm_up)
{
	const struct trace_queue *queue = &picking->trace->queues.items[number];
	struct share share = shard_share_of(&picking->shard, trace_queue_size(queue));
	struct chunk_cutter *cutter = &picker->cutter;

	*picker = (struct chunk_picker){ .start = start, .end = UINT64_MAX };
	if (picking->index)
		picker->groups = chunk_index_cuts(picking->index, number, picking->chunk_size);
	chunk_cutter_init(cutter, queue, picking->chunk_size, &picking->scratch);
	for (skip_unwanted(picker, picking); cutter->has_next;
	     chunk_picker_advance(picker, picking)) {
		if (chunk_picker_starts_afresh(picker))
			warm_up->count = 0;
		if (!vector_push(warm_up, cutter->next))
			return false;
		if (cutter->next.start >= share.first)
			break;
	}
	picker->end = share.end;
	cutter->has_next &= cutter->next.start < share.end;
	if (!cutter->has_next || warm_up->count == 1)
		warm_up->count = 0;
	return true;
}
