#include "decoder/queue/buffers.h"

#include "decoder/machine/mapping.h"
#include "decoder/pt/packet_stream.h"
#include "decoder/queue/overlap.h"
#include "perfdata/bodies.h"

void aux_buffers_deinit(struct aux_buffers *buffers)
{
	map_for_each(entry, &buffers->by_index)
		vector_deinit(&entry->value);
	aux_buffer_map_deinit(&buffers->by_index);
	vector_deinit(&buffers->truncations);
	aux_end_map_deinit(&buffers->announced);
	arena_deinit(&buffers->copies);
}

static bool add_buffer(struct aux_buffers *buffers, struct perf_id owner, struct aux_buffer buffer)
{
	struct aux_buffer_list *list =
		aux_buffer_map_insert(&buffers->by_index, (uint32_t)owner.idx);

	if (!list)
		return false;
	if (!list->count) {
		list->cpu = owner.cpu;
		list->tid = owner.tid;
	}
	return vector_push(list, buffer);
}

static bool add_auxtrace(struct aux_buffers *buffers, const struct perf_record *record)
{
	struct perf_auxtrace aux;

	if (!perf_auxtrace_parse(record, &aux) || !aux.size)
		return true;
	return add_buffer(buffers,
			  (struct perf_id){ .idx = aux.idx, .cpu = aux.cpu, .tid = aux.tid },
			  (struct aux_buffer){
				  .bytes = aux.data,
				  .offset = aux.offset,
				  .reference = aux.reference,
				  .file_order = record->offset,
				  .is_cut = aux.data.size < aux.size,
				  .pid = -1,
				  .tid = aux.tid,
				  .when = END_OF_TIME,
			  });
}

/* The buffer that a kernel record went to, as far as it can be told. */
static struct perf_id owner_of(const struct perf_file *file, const struct perf_record *record)
{
	const struct perf_id *id = perf_events_find_id(&file->events, record->id.id);

	if (id && id->idx >= 0)
		return *id;
	return (struct perf_id){ .idx = -1, .cpu = record->id.cpu, .tid = record->id.tid };
}

static bool add_sample(struct aux_buffers *buffers, const struct perf_file *file,
		       const struct trace_settings *settings, const struct perf_record *record)
{
	struct perf_id owner = owner_of(file, record);
	struct perf_sample sample;

	if (!(record->event->attr.sample_type & PERF_SAMPLE_AUX) ||
	    !perf_sample_parse(record, &sample) || !sample.aux.size)
		return true;
	if (record->transient &&
	    !(sample.aux.data = arena_copy(&buffers->copies, sample.aux.data, sample.aux.size)))
		return false;
	if (owner.idx < 0)
		owner.idx = settings->per_cpu ? owner.cpu : owner.tid;
	return add_buffer(buffers, owner,
			  (struct aux_buffer){
				  .bytes = sample.aux,
				  .reference = settings->timed ? tsc_from_ns(&settings->conversion,
									     record->when)
							       : 0,
				  .file_order = record->when,
				  .pid = record->id.pid,
				  .tid = record->id.tid,
				  .when = record->when,
			  });
}

static bool announce(struct aux_buffers *buffers, int32_t owner, uint64_t offset)
{
	uint64_t *end = aux_end_map_insert(&buffers->announced, (uint32_t)owner);

	if (end && owner >= 0)
		*end = MAX(*end, offset);
	return end;
}

static bool add_note(struct aux_buffers *buffers, const struct perf_file *file,
		     const struct trace_settings *settings, const struct perf_record *record)
{
	struct perf_aux aux;

	if (!perf_aux_parse(record, &aux))
		return true;
	buffers->partial_count += (aux.flags & PERF_AUX_FLAG_PARTIAL) != 0;

	struct perf_id owner = owner_of(file, record);

	if (aux.size && !settings->snapshots && !settings->in_samples &&
	    !announce(buffers, settings->per_cpu ? owner.cpu : owner.tid, aux.offset + aux.size))
		return false;
	if (!(aux.flags & PERF_AUX_FLAG_TRUNCATED))
		return true;
	return vector_push(
		&buffers->truncations,
		(struct aux_truncation){ owner.idx, owner.cpu, owner.tid, aux.offset + aux.size });
}

bool aux_buffers_add(struct aux_buffers *buffers, const struct perf_file *file,
		     const struct trace_settings *settings, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_AUXTRACE:
		return add_auxtrace(buffers, record);
	case PERF_RECORD_SAMPLE:
		return !settings->in_samples || add_sample(buffers, file, settings, record);
	case PERF_RECORD_AUX:
		return add_note(buffers, file, settings, record);
	default:
		return true;
	}
}

uint64_t aux_buffers_count_missing(struct aux_buffers *buffers,
				   const struct trace_settings *settings)
{
	uint64_t missing = 0;

	map_for_each(entry, &buffers->by_index) {
		const struct aux_buffer_list *list = &entry->value;
		uint64_t *end = aux_end_map_find(
			&buffers->announced, (uint32_t)(settings->per_cpu ? list->cpu : list->tid));
		uint64_t reached = 0;

		vector_for_each(buffer, list)
			reached = MAX(reached, buffer->offset + buffer->bytes.size);
		if (end)
			*end -= MIN(*end, reached);
	}
	map_for_each(entry, &buffers->announced)
		missing = add_saturating(missing, entry->value);
	return missing;
}

static void break_off(struct trace_queue *queue, enum gap_cause cause)
{
	if (!queue->ranges.count || vector_last(&queue->ranges)->breaks_off)
		return;
	vector_last(&queue->ranges)->breaks_off = true;
	vector_last(&queue->ranges)->cause = cause;
}

/* Appends bytes `start` to `end` of a buffer: to the last range, unless that has broken off. */
static bool append(struct trace_queue *queue, const struct aux_buffer *buffer, size_t start,
		   size_t end, enum lead_in lead_in)
{
	uint64_t position = trace_queue_size(queue);
	struct trace_range range = {
		.start = position,
		.offset = buffer->offset + start,
		.lead_in = lead_in,
		.pid = buffer->pid,
		.tid = buffer->tid,
		.when = buffer->when,
	};
	bool continues = queue->ranges.count && !vector_last(&queue->ranges)->breaks_off;

	if (start == end)
		return true;
	if (!continues && !vector_push(&queue->ranges, range))
		return false;
	vector_last(&queue->ranges)->end = position + (end - start);
	return vector_push(&queue->buffers,
			   (struct queue_buffer){ { buffer->bytes.data + start, end - start },
						  position,
						  buffer->reference });
}

/* Takes padding off the end of the queue. False if its last buffer is not that long. */
static bool trim(struct trace_queue *queue, size_t padding)
{
	if (!queue->buffers.count || vector_last(&queue->buffers)->bytes.size <= padding)
		return !padding;
	vector_last(&queue->buffers)->bytes.size -= padding;
	vector_last(&queue->ranges)->end -= padding;
	return true;
}

static bool assemble_snapshots(struct trace_queue *queue, const struct aux_buffer_list *list)
{
	struct bytes earlier = { 0 };

	vector_for_each(buffer, list) {
		struct overlap overlap = { 0 };

		if (earlier.size && buffer->bytes.size &&
		    overlap_find(earlier, buffer->bytes, &overlap)) {
			/* A short buffer can be all zeros, and those are padding to the decoder
			 * too.
			 */
			trim(queue, overlap.padding);
		} else {
			break_off(queue, GAP_SNAPSHOT_HOLE);
		}
		if (!append(queue, buffer, overlap.shared, buffer->bytes.size, LEAD_IN_OF_RING))
			return false;
		if (overlap.shared < buffer->bytes.size)
			earlier = buffer->bytes;
		if (buffer->is_cut)
			break_off(queue, GAP_LOST_DATA);
	}
	return true;
}

/* Sorted offsets at which the kernel ran out of room. */
struct offsets {
	const struct aux_truncation *at, *end;
};

/* Appends the first `size` bytes of a buffer, with a break wherever trace was lost inside it. */
static bool append_with_losses(struct trace_queue *queue, const struct aux_buffer *buffer,
			       size_t size, struct offsets *losses)
{
	size_t start = 0;

	for (;; losses->at++) {
		bool is_lost =
			losses->at < losses->end && losses->at->offset <= buffer->offset + size;
		size_t end = size;
		bool is_first = !queue->ranges.count;

		if (is_lost)
			end = MAX(start,
				  losses->at->offset - MIN(losses->at->offset, buffer->offset));
		if (!append(queue, buffer, start, end,
			    !is_first	     ? LEAD_IN_AFTER_LOSS
			    : buffer->offset ? LEAD_IN_OF_RING
					     : LEAD_IN_NONE))
			return false;
		if (!is_lost)
			return true;
		break_off(queue, GAP_LOST_DATA);
		start = end;
	}
}

/* Where the kernel says that a buffer was full, the next byte is the first of a restart. */
static void find_restarts(struct trace_queue *queue, struct offsets losses, bool is_timed)
{
	vector_for_each(range, &queue->ranges) {
		const struct queue_buffer *buffer = trace_queue_buffer_at(queue, range->start);
		uint64_t tsc;

		while (losses.at < losses.end && losses.at->offset < range->offset)
			losses.at++;
		if (losses.at < losses.end && losses.at->offset == range->offset &&
		    packets_begin_afresh(buffer->bytes, &tsc) && (tsc || !is_timed)) {
			range->lead_in = LEAD_IN_RESTART;
			range->restart_ticks = tsc ? clock_widen_tsc(tsc, buffer->reference) : 0;
		}
	}
}

static bool assemble_stream(struct trace_queue *queue, const struct aux_buffer_list *list,
			    struct offsets losses, bool is_timed)
{
	const struct offsets all = losses;

	for (size_t i = 0; i < list->count; i++) {
		const struct aux_buffer *buffer = &list->items[i];
		size_t size = buffer->bytes.size;
		bool is_continued =
			!buffer->is_cut &&
			(i + 1 == list->count ||
			 aux_buffer_is_continued(buffer->offset, &size, buffer[1].offset));

		if (!append_with_losses(queue, buffer, size, &losses))
			return false;
		if (!is_continued)
			break_off(queue, GAP_LOST_DATA);
	}
	if (losses.at < losses.end)
		break_off(queue, GAP_LOST_DATA);
	find_restarts(queue, all, is_timed);
	return true;
}

static int compare_buffers(const void *left, const void *right)
{
	const struct aux_buffer *a = left, *b = right;

	return COMPARE(a->file_order, b->file_order);
}

static int compare_truncations(const void *left, const void *right)
{
	const struct aux_truncation *a = left, *b = right;

	return a->index != b->index ? COMPARE(a->index, b->index) : COMPARE(a->offset, b->offset);
}

static int compare_queues(const void *left, const void *right)
{
	const struct trace_queue *a = left, *b = right;

	return COMPARE(a->index, b->index);
}

DEFINE_U64_MAP(index_map, int32_t);

/* Where no ID_INDEX gave a truncation's buffer, its CPU or its thread does. */
static bool place_truncations(struct aux_buffers *buffers, bool per_cpu)
{
	struct index_map by_owner = { 0 };
	int32_t *index = NULL;

	map_for_each(entry, &buffers->by_index) {
		index = index_map_insert(&by_owner,
					 (uint32_t)(per_cpu ? entry->value.cpu : entry->value.tid));
		if (!index)
			break;
		*index = (int32_t)entry->key;
	}
	vector_for_each(note, &buffers->truncations) {
		const int32_t *known =
			index_map_find(&by_owner, (uint32_t)(per_cpu ? note->cpu : note->tid));

		if (note->index < 0 && known)
			note->index = *known;
	}
	vector_sort(&buffers->truncations, compare_truncations);
	index_map_deinit(&by_owner);
	return index || !buffers->by_index.entries.count;
}

static struct offsets truncations_of(const struct aux_buffers *buffers, int32_t index)
{
	const struct aux_truncation *all = buffers->truncations.items;
	size_t count = buffers->truncations.count;

	if (!count)
		return (struct offsets){ 0 };
	return (struct offsets){ all + PARTITION_POINT(i, count, all[i].index < index),
				 all + PARTITION_POINT(i, count, all[i].index <= index) };
}

bool aux_buffers_assemble(struct aux_buffers *buffers, const struct trace_settings *settings,
			  struct trace_queues *queues)
{
	if (!place_truncations(buffers, settings->per_cpu))
		return false;
	map_for_each(entry, &buffers->by_index) {
		struct aux_buffer_list *list = &entry->value;
		struct trace_queue *queue = vector_append(queues);

		if (!queue)
			return false;
		*queue = (struct trace_queue){ (int32_t)entry->key, list->cpu, list->tid };
		vector_sort(list, compare_buffers);
		if (settings->snapshots || settings->in_samples
			    ? !assemble_snapshots(queue, list)
			    : !assemble_stream(queue, list, truncations_of(buffers, queue->index),
					       settings->timed))
			return false;
	}
	vector_sort(queues, compare_queues);
	return true;
}
