#include "decoder/queue/chunk_picker.h"

/* How far past the next PSB's time an estimate may carry a chunk's samples. */
enum { ESTIMATE_MARGIN_NS = 100 * 1000 };

static bool is_wanted(const struct picking *picking, const struct chunk *chunk)
{
	const struct trace_settings *settings = &picking->trace->settings;
	struct time_window span = { 0, UINT64_MAX };

	if (!settings->timed || (chunk->stop_ticks && chunk->stop_ticks < chunk->start_ticks))
		return true;
	if (chunk->start_ticks)
		span.first = tsc_to_ns(&settings->conversion, chunk->start_ticks);
	if (chunk->stop_ticks && !picking->leads_up)
		span.last = add_saturating(tsc_to_ns(&settings->conversion, chunk->stop_ticks),
					   ESTIMATE_MARGIN_NS);
	return time_windows_overlap(picking->windows, span);
}

static void skip_unwanted(struct chunk_picker *picker, struct picking *picking)
{
	struct chunk_cutter *cutter = &picker->cutter;

	picker->has_skipped = false;
	while (cutter->has_next && !is_wanted(picking, &cutter->next)) {
		picking->skipped_bytes += cutter->next.stop - cutter->next.start;
		picker->has_skipped = true;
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

bool chunk_picker_init(struct chunk_picker *picker, struct picking *picking,
		       const struct trace_queue *queue, size_t chunk_size,
		       const struct shard *shard, struct chunk_run *warm_up)
{
	struct share share = shard_share_of(shard, trace_queue_size(queue));
	struct chunk_cutter *cutter = &picker->cutter;

	*picker = (struct chunk_picker){ .end = UINT64_MAX };
	chunk_cutter_init(cutter, queue, chunk_size, &picking->scratch);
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
