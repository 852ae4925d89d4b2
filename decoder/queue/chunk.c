#include "decoder/queue/chunk.h"

#include "decoder/pt/packet.h"

static uint64_t psb_after(const struct trace_queue *queue, uint64_t psb, uint64_t end,
			  struct text *scratch)
{
	return trace_queue_find_psb(queue, MIN(psb + PSB_SIZE, end), end, scratch);
}

/* Completes the next chunk, which has its start. */
static void cut(struct chunk_cutter *cutter, struct text *scratch)
{
	struct chunk *chunk = &cutter->next;
	uint64_t end = chunk->range->end;

	cutter->next_warm_up = trace_queue_find_psb(
		cutter->queue, MIN(add_saturating(chunk->start, cutter->size - 1), end), end,
		scratch);
	chunk->stop = psb_after(cutter->queue, cutter->next_warm_up, end, scratch);
	chunk->stop_ticks = trace_queue_psb_time(cutter->queue, chunk->stop, end, scratch);
}

static void start_range(struct chunk_cutter *cutter, size_t index, struct text *scratch)
{
	const struct trace_queue *queue = cutter->queue;

	cutter->has_next = index < queue->ranges.count;
	if (!cutter->has_next)
		return;

	const struct trace_range *range = &queue->ranges.items[index];
	uint64_t psb = trace_queue_find_psb(queue, range->start, range->end, scratch);

	cutter->next = (struct chunk){
		.range = range,
		.start = range->start,
		.start_ticks = range->restart_ticks
				       ?: trace_queue_psb_time(queue, psb, range->end, scratch),
	};
	cut(cutter, scratch);
}

void chunk_cutter_init(struct chunk_cutter *cutter, const struct trace_queue *queue, size_t size,
		       struct text *scratch)
{
	*cutter = (struct chunk_cutter){ .queue = queue, .size = MAX(size, 1) };
	start_range(cutter, 0, scratch);
}

void chunk_cutter_advance(struct chunk_cutter *cutter, struct text *scratch)
{
	struct chunk *chunk = &cutter->next;

	if (chunk_is_last(chunk)) {
		start_range(cutter, (size_t)(chunk->range - cutter->queue->ranges.items) + 1,
			    scratch);
		return;
	}
	chunk->warm_up = cutter->next_warm_up;
	chunk->start = chunk->stop;
	chunk->start_ticks = chunk->stop_ticks;
	cut(cutter, scratch);
}

uint64_t chunk_horizon(const struct trace_queue *queue, const struct trace_range *range,
		       uint64_t stop, struct text *scratch)
{
	/* What lies further on says nothing about the time here, and may have to be copied. */
	enum { FURTHEST = 1 << 20 };
	uint64_t end = MIN(stop + FURTHEST, range->end);
	uint64_t next = psb_after(queue, stop, end, scratch);

	return MIN(psb_after(queue, next, end, scratch) + PSB_PLUS_MAX_SIZE, range->end);
}
