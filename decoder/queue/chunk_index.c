#include "decoder/queue/chunk_index.h"

#include "base/cleanup.h"

/* Finding a chunk within its group means cutting those before it again. */
enum { STATES_PER_GROUP = 8 };

bool chunk_index_init(struct chunk_index *index, const struct trace *trace, size_t budget)
{
	/* Vectors can be half empty, and the groups need less than the states. */
	*index = (struct chunk_index){ .spacing = trace->size /
						  (budget / 3 / sizeof(struct queue_state) + 1) };
	return vector_extend_to(&index->queues, trace->queues.count);
}

void chunk_index_deinit(struct chunk_index *index)
{
	vector_for_each(queue, &index->queues) {
		vector_for_each(groups, &queue->cuts)
			vector_deinit(groups);
		vector_deinit(&queue->cuts);
		vector_deinit(&queue->states);
	}
	vector_deinit(&index->queues);
}

size_t chunk_index_size(const struct chunk_index *index)
{
	size_t size = vector_bytes(&index->queues);

	vector_for_each(queue, &index->queues) {
		size += vector_bytes(&queue->cuts) + vector_bytes(&queue->states);
		vector_for_each(groups, &queue->cuts)
			size += vector_bytes(groups);
	}
	return size;
}

static bool cut_queue(struct chunk_groups *groups, const struct trace *trace,
		      const struct trace_queue *queue, uint64_t group_size,
		      const struct progress_hook *progress)
{
	AUTO(text_deinit) struct text scratch = { 0 };
	struct chunk_cutter cutter;
	struct error cancelled;

	chunk_cutter_init(&cutter, queue, groups->chunk_size, &scratch);
	/* Nothing has been decoded yet, but the hook may have other questions to ask. */
	while (cutter.has_next && progress_hook_update(progress, 0, trace->size, &cancelled)) {
		struct chunk_group group = { cutter, .times = NO_TIME_SPAN };

		do {
			struct time_window times = chunk_times(trace, &cutter.next);

			time_window_widen(&group.times, times.first);
			time_window_widen(&group.times, times.last);
			group.end = cutter.next.stop;
			chunk_cutter_advance(&cutter, &scratch);
		} while (cutter.has_next && group.end - group.cutter.next.start < group_size);
		trace_release_pages(trace, queue, group.cutter.next.start, group.end);
		if (!vector_push(groups, group))
			return false;
	}
	return !scratch.failed;
}

bool chunk_index_add_cuts(struct chunk_index *index, const struct trace *trace, size_t chunk_size,
			  const struct progress_hook *progress)
{
	for (size_t i = 0; i < index->queues.count; i++) {
		struct queue_index *queue = &index->queues.items[i];

		if (!chunk_index_cuts(index, i, chunk_size) &&
		    (!vector_push(&queue->cuts,
				  (struct chunk_groups){ .chunk_size = chunk_size }) ||
		     !cut_queue(vector_last(&queue->cuts), trace, &trace->queues.items[i],
				STATES_PER_GROUP * index->spacing, progress)))
			return false;
	}
	return true;
}

const struct chunk_groups *chunk_index_cuts(const struct chunk_index *index, size_t queue,
					    size_t chunk_size)
{
	vector_for_each(groups, &index->queues.items[queue].cuts)
		if (groups->chunk_size == chunk_size)
			return groups;
	return NULL;
}

bool chunk_index_add_state(struct chunk_index *index, size_t queue, const struct queue_state *state)
{
	struct queue_index *known = &index->queues.items[queue];
	uint64_t last = known->states.count ? vector_last(&known->states)->position : 0;

	return state->position - last <= index->spacing || vector_push(&known->states, *state);
}

struct queue_state chunk_index_state_before(const struct chunk_index *index, size_t queue,
					    const struct chunk *chunk)
{
	const struct queue_state *states = index->queues.items[queue].states.items;
	size_t count = PARTITION_POINT(i, index->queues.items[queue].states.count,
				       states[i].position <= chunk->start);

	if (count && states[count - 1].position > chunk->range->start)
		return states[count - 1];
	return (struct queue_state){ chunk->range->start };
}

struct time_window chunk_times(const struct trace *trace, const struct chunk *chunk)
{
	const struct trace_settings *settings = &trace->settings;
	struct time_window times = { 0, UINT64_MAX };

	if (!settings->timed || (chunk->stop_ticks && chunk->stop_ticks < chunk->start_ticks))
		return times;
	if (chunk->start_ticks)
		times.first = tsc_to_ns(&settings->conversion, chunk->start_ticks);
	if (chunk->stop_ticks)
		times.last = add_saturating(tsc_to_ns(&settings->conversion, chunk->stop_ticks),
					    ESTIMATE_MARGIN_NS);
	return times;
}

void trace_release_pages(const struct trace *trace, const struct trace_queue *queue, uint64_t start,
			 uint64_t end)
{
	for (uint64_t at = start; trace->file && at < end;) {
		const struct queue_buffer *buffer = trace_queue_buffer_at(queue, at);
		size_t skipped = at - buffer->position;
		size_t size = MIN(buffer->bytes.size - skipped, end - at);

		perf_file_release(trace->file,
				  (struct bytes){ buffer->bytes.data + skipped, size });
		at += size;
	}
}
