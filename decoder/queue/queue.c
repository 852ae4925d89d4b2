#include "decoder/queue/queue.h"

#include "decoder/pt/clock.h"
#include "decoder/pt/packet_stream.h"
#include "decoder/queue/overlap.h"

enum { SEARCH_WINDOW = 8 << 10 };

void trace_queue_deinit(struct trace_queue *queue)
{
	vector_deinit(&queue->buffers);
	vector_deinit(&queue->ranges);
}

bool trace_queue_ends_in_loss(const struct trace_queue *queue)
{
	vector_for_each(range, &queue->ranges)
		if (range->breaks_off && range->cause == GAP_LOST_DATA &&
		    trace_queue_size(queue) - range->end <= AUX_MAX_PADDING)
			return true;
	return false;
}

const struct queue_buffer *trace_queue_buffer_at(const struct trace_queue *queue, uint64_t position)
{
	const struct queue_buffer *buffers = queue->buffers.items;

	return &buffers[PARTITION_POINT(i, queue->buffers.count, buffers[i].position <= position) -
			1];
}

struct bytes trace_queue_read(const struct trace_queue *queue, uint64_t start, uint64_t end,
			      struct text *scratch)
{
	static const uint8_t nothing[1];

	if (start >= end)
		return (struct bytes){ nothing, 0 };

	const struct queue_buffer *buffer = trace_queue_buffer_at(queue, start);
	size_t skipped = start - buffer->position;

	if (end - buffer->position <= buffer->bytes.size)
		return (struct bytes){ buffer->bytes.data + skipped, end - start };
	text_clear(scratch);
	if (!text_reserve(scratch, end - start))
		return (struct bytes){ nothing, 0 };
	for (; scratch->length < end - start; buffer++, skipped = 0)
		text_add_bytes(scratch, buffer->bytes.data + skipped,
			       MIN(buffer->bytes.size - skipped, end - start - scratch->length));
	return (struct bytes){ (const uint8_t *)scratch->data, scratch->length };
}

uint64_t trace_queue_find_psb(const struct trace_queue *queue, uint64_t start, uint64_t end,
			      struct text *scratch)
{
	/* A match at a window's end may be the start of a longer run, or only part of a PSB. */
	const size_t margin = PSB_SIZE + 2;

	for (; start < end && !scratch->failed; start += SEARCH_WINDOW - margin) {
		uint64_t limit = MIN(end, start + SEARCH_WINDOW);
		size_t found = packet_find_psb(trace_queue_read(queue, start, limit, scratch));

		if (limit == end || found + margin <= SEARCH_WINDOW)
			return scratch->failed ? end : start + found;
	}
	return end;
}

uint64_t trace_queue_psb_time(const struct trace_queue *queue, uint64_t psb, uint64_t end,
			      struct text *scratch)
{
	struct bytes bytes =
		trace_queue_read(queue, psb, MIN(end, psb + PSB_PLUS_MAX_SIZE), scratch);
	uint64_t payload;

	if (!psb_find_tsc(bytes.data, bytes.data + bytes.size, &payload) ||
	    psb_is_in_guest(bytes.data, bytes.data + bytes.size))
		return 0;
	return clock_widen_tsc(payload, trace_queue_buffer_at(queue, psb)->reference);
}
