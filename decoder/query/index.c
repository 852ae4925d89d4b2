#include "decoder/query/index.h"

#include "base/cleanup.h"
#include "decoder/query/replay.h"
#include "decoder/query/samples.h"
#include "decoder/query/session_parts.h"
#include "decoder/queue/run_plan.h"

enum {
	TRACE_BYTES_PER_BYTE = 56,
	LEAST_BUDGET = (100 << 20) / TRACE_BYTES_PER_BYTE,
	MOST_BUDGET = 240 << 20,
	MOST_STARTS_TRIED = 8,
	CHUNK_INDEX_SHARE = 5, /* it gets one part in so many */
};

struct indexed_queue {
	const struct path_reader *reader; /* NULL until the queue has begun */
	const struct chunk_task *task;	  /* NULL between chunks, and at the end */
	struct queue_start start;	  /* of that chunk, or else the end of the one before */
	struct reader_place path_start;	  /* a long chunk has several paths */
};

struct indexer {
	struct stack_tracker *tracker;
	struct index *index;
	VECTOR(struct indexed_queue) queues;
	size_t begun_queues;
	uint64_t latest_ticks; /* of the paths that have been left */
	uint64_t least_ticks;
	size_t budget, spent, last_cost; /* in bytes, for checkpoints */
};

static void indexer_deinit(struct indexer *indexer)
{
	vector_for_each(queue, &indexer->queues)
		trace_quality_deinit(&queue->start.quality);
	vector_deinit(&indexer->queues);
}

void index_destroy(struct index *index)
{
	if (!index)
		return;
	vector_for_each(checkpoint, &index->checkpoints) {
		vector_for_each(start, &checkpoint->starts)
			trace_quality_deinit(&start->quality);
		vector_deinit(&checkpoint->starts);
		stack_checkpoint_deinit(&checkpoint->stacks);
	}
	vector_deinit(&index->checkpoints);
	stack_history_deinit(&index->history);
	chunk_index_deinit(&index->chunks);
	binary_uses_deinit(&index->binaries);
	perf_time_table_deinit(&index->records);
	free(index);
}

/* The walker's clock at a MARK_TIME, or later: one in a stub withholds its interval. */
static uint64_t clock_at(const struct indexer *indexer, const struct indexed_queue *queue,
			 const struct mark *mark)
{
	const struct block *blocks = indexer->tracker->trace->graph.blocks;

	for (; mark <= vector_last(&queue->reader->path->marks); mark++)
		if (mark->kind == MARK_TIME && !(mark->ip && blocks[mark->time.block].is_stub))
			return mark->time.ticks;
	return queue->task->rest ? queue->reader->cursor.ticks : queue->task->exit.walker.clock.now;
}

static bool is_untraced_time(const struct mark *mark)
{
	return (mark->kind == MARK_TIME && !mark->ip) || mark->kind == MARK_BIAS ||
	       mark->kind == MARK_CBR || mark->kind == MARK_INTERRUPTS;
}

/*
 * The latest time of what a waiting queue has fed from its path, or 0. A queue that sleeps waits at
 * the end of its sleep, which can be far ahead, and does not count if tracing was off meanwhile.
 */
static uint64_t ticks_fed(const struct indexer *indexer, const struct indexed_queue *queue)
{
	const struct mark *marks = queue->reader->path->marks.items;
	size_t count = queue->reader->mark ? queue->reader->mark - 1 : 0;

	while (count && marks[count - 1].step == queue->reader->step &&
	       is_untraced_time(&marks[count - 1]))
		count--;
	while (count && marks[count - 1].kind != MARK_TIME)
		count--;
	return count ? clock_at(indexer, queue, &marks[count - 1]) : 0;
}

static size_t checkpoint_cost(const struct indexer *indexer)
{
	size_t cost = 2 * sizeof(struct checkpoint) + stack_checkpoint_cost(indexer->tracker) +
		      vector_bytes(&indexer->queues);

	vector_for_each(queue, &indexer->queues)
		cost += vector_bytes(&queue->start.quality.gaps) +
			vector_bytes(&queue->start.quality.without_code) +
			vector_bytes(&queue->start.quality.presumed);
	return cost;
}

/* The budget is earned evenly along the trace, so large checkpoints lie further apart. */
static bool can_afford_checkpoint(struct indexer *indexer)
{
	size_t earned = (size_t)((unsigned __int128)indexer->budget * indexer->index->bytes /
				 MAX(indexer->tracker->trace->size, 1));

	if (indexer->spent + indexer->last_cost > earned)
		return false;
	indexer->last_cost = checkpoint_cost(indexer);
	return indexer->spent + indexer->last_cost <= earned;
}

static bool add_checkpoint(struct indexer *indexer, size_t running_queue)
{
	struct index *index = indexer->index;
	struct checkpoint *checkpoint = vector_append(&index->checkpoints);
	uint64_t ticks = indexer->latest_ticks;

	if (!checkpoint || !vector_extend_to(&checkpoint->starts, indexer->queues.count) ||
	    !stack_checkpoint_init(&checkpoint->stacks, &index->history, indexer->tracker))
		return false;
	for (size_t i = 0; i < indexer->queues.count; i++) {
		const struct indexed_queue *queue = &indexer->queues.items[i];
		struct queue_start *start = &checkpoint->starts.items[i];

		start->at = queue->start.at;
		if (!trace_quality_add(&start->quality, &queue->start.quality, MOST_LISTED_GAPS))
			return false;
		if (!queue->task)
			continue;
		checkpoint->stacks.cursors.items[i].place = reader_place_after(
			queue->path_start, queue->reader->path, queue->reader->mark);
		ticks = MAX(ticks, ticks_fed(indexer, queue));
	}
	indexer->latest_ticks = ticks;
	checkpoint->time = tsc_to_ns(&indexer->tracker->trace->settings.conversion, ticks);
	indexer->least_ticks = CLAMP(indexer->queues.items[running_queue].reader->cursor.ticks,
				     indexer->least_ticks, ticks);
	checkpoint->least_time =
		tsc_to_ns(&indexer->tracker->trace->settings.conversion, indexer->least_ticks);
	checkpoint->bytes = indexer->index->bytes;
	checkpoint->running_queue = running_queue;
	checkpoint->binaries = index->binaries.by_image.entries.count;
	indexer->spent += indexer->last_cost;
	indexer->last_cost = 0;
	return true;
}

static bool leave_path(struct indexer *indexer, struct indexed_queue *queue,
		       const struct decoded_chunk *chunk)
{
	const struct partial_trees *found = chunk->summary;
	const struct chunk_task *task = chunk->task;

	binary_uses_add(&indexer->index->binaries, &found->binaries);
	if (task->rest) {
		queue->path_start = reader_place_after(queue->path_start, chunk->path,
						       chunk->path->marks.count);
		indexer->latest_ticks = MAX(indexer->latest_ticks, queue->reader->cursor.ticks);
		return true;
	}
	indexer->index->bytes += task->chunk.stop - task->chunk.start;
	indexer->latest_ticks = MAX(indexer->latest_ticks, task->exit.walker.clock.now);
	queue->task = NULL;
	queue->start.at = (struct queue_state){ task->chunk.stop, task->exit };
	queue->path_start = (struct reader_place){ 0 };
	return trace_quality_add(&queue->start.quality, &task->quality, MOST_LISTED_GAPS);
}

static bool pass_path(struct replay_host *host, const struct path_reader *reader,
		      const struct decoded_chunk *chunk, bool has_ended)
{
	struct indexer *indexer = host->path_context;
	size_t number = (size_t)(reader->cursor.queue - indexer->tracker->trace->queues.items);
	struct indexed_queue *queue = &indexer->queues.items[number];

	if (has_ended)
		return leave_path(indexer, queue, chunk);
	if (queue->task)
		return true;
	indexer->begun_queues += !queue->reader;
	queue->reader = reader;
	queue->task = chunk->task;
	return chunk_index_add_state(&indexer->index->chunks, number, &queue->start.at) &&
	       (indexer->begun_queues < indexer->queues.count || !can_afford_checkpoint(indexer) ||
		add_checkpoint(indexer, number));
}

static bool add_cuts(struct chunk_index *chunks, const struct query *query)
{
	const struct trace *trace = session_trace(query->session);
	size_t chosen = session_options(query->session)->chunk_size;

	for (enum run_output output = 0; output < RUN_OUTPUT_COUNT; output++)
		if (!chunk_index_add_cuts(chunks, trace,
					  chosen ?: run_plan_chunk_size(trace, output),
					  &query->progress))
			return false;
	return true;
}

static bool indexer_init(struct indexer *indexer, struct index *index, const struct query *query,
			 struct stack_tracker *tracker)
{
	const struct trace *trace = session_trace(query->session);
	size_t budget =
		session_options(query->session)->index_budget
			?: CLAMP(trace->size / TRACE_BYTES_PER_BYTE, LEAST_BUDGET, MOST_BUDGET);

	budget -= MIN(index->size, budget / 2);
	*indexer =
		(struct indexer){ tracker, index, .budget = budget - budget / CHUNK_INDEX_SHARE };
	vector_for_each(queue, &trace->queues)
		indexer->begun_queues += !queue->ranges.count;
	return vector_extend_to(&indexer->queues, trace->queues.count) &&
	       chunk_index_init(&indexer->index->chunks, trace, budget / CHUNK_INDEX_SHARE) &&
	       add_cuts(&indexer->index->chunks, query);
}

static bool index_trace(struct index *index, struct query *query, struct stack_tracker *tracker,
			struct replay_host *host, struct error *err)
{
	AUTO(quality_deinit) struct quality quality = { query };
	AUTO(indexer_deinit) struct indexer indexer;

	if (!indexer_init(&indexer, index, query, tracker))
		return error_no_memory(err);
	host->pass_path = pass_path;
	host->path_context = &indexer;
	host->chunk_size = run_plan_chunk_size(tracker->trace, RUN_WHOLE_PATHS);
	if (!replay_trace(query, tracker, host, &quality, err))
		return false;
	index->size += indexer.spent + chunk_index_size(&index->chunks);
	return !index->binaries.failed || error_no_memory(err);
}

struct record_indexer {
	struct index *index;
	uint64_t latest;
	bool is_in_order;
};

static bool add_record(void *context, const struct perf_record *record, struct error *err)
{
	struct record_indexer *indexer = context;
	struct index *index = indexer->index;

	if (perf_time_is_real(record->id.time)) {
		indexer->is_in_order &= record->id.time >= indexer->latest;
		indexer->latest = record->id.time;
	} else {
		indexer->is_in_order &= record->type != PERF_RECORD_SAMPLE;
	}
	return perf_time_table_add(&index->records, record) || error_no_memory(err);
}

static bool ignore_sample(void *context, const struct sample *sample, struct error *err)
{
	return true;
}

static bool can_index_records(const struct session *session)
{
	const uint64_t *counts = session_records(session)->by_type;

	/* Which samples lack a map depends on what is asked of their stacks. */
	return session_file(session) && session_file(session)->timed &&
	       !counts[PERF_RECORD_COMPRESSED] && !counts[PERF_RECORD_COMPRESSED2] &&
	       !counts[PERF_RECORD_CALLCHAIN_DEFERRED] &&
	       !machine_doubts(session_machine(session))->truncated_maps;
}

static bool index_records(struct index *index, struct query *query, struct error *err)
{
	struct quality quality = { query };
	struct record_indexer indexer = { index, .is_in_order = true };
	struct sample_request request = { .sink.samples = { ignore_sample, &indexer },
					  .lists_all = true,
					  .take_record = add_record };

	if (!query_samples(query, &request, &quality, err))
		return false;
	index->has_records = indexer.is_in_order;
	index->samples = quality.samples;
	index->size += perf_time_table_size(&index->records);
	return true;
}

bool session_lacks_index(struct session *session)
{
	const struct trace *trace = session_trace(session);

	/* Without times there are no windows. */
	return !session_parts(session)->index && (!trace || trace->settings.timed);
}

bool query_build_index_with(struct query *asked, struct stack_tracker *tracker,
			    struct replay_host *host, struct error *err)
{
	struct session_parts *parts = session_parts(asked->session);
	struct time_window never = { UINT64_MAX, UINT64_MAX };
	struct query query = {
		asked->session, &(struct filter){}, { &never, 1 }, .progress = asked->progress
	};
	struct index *index = parts->index = calloc(1, sizeof(*index));

	if (!index)
		return error_no_memory(err);
	if ((!can_index_records(query.session) || index_records(index, &query, err)) &&
	    (!tracker || index_trace(index, &query, tracker, host, err)))
		return index->is_whole = true;
	index_destroy(TAKE(parts->index));
	return false;
}

bool query_build_index(struct query *query, struct error *err)
{
	const struct trace *trace = session_trace(query->session);

	if (!session_lacks_index(query->session))
		return true;
	if (!trace)
		return query_build_index_with(query, NULL, NULL, err);

	struct thread_observer observer = { checkpoint_observer,
					    .charge = checkpoint_ignore_charge };
	AUTO(stack_tracker_deinit) struct stack_tracker tracker;
	/* A queue then never waits inside a partial tree, where no checkpoint could have it. */
	struct replay_host host = {
		.partial_tree_summarizer = partial_tree_summarizer_create(
			trace, pool_workers(session_pool(query->session)),
			(struct partial_tree_options){ .keeps_order = true }),
		.merge = replay_merge_frames,
	};

	stack_tracker_init(&tracker, trace, &observer);

	bool is_built = host.partial_tree_summarizer
				? query_build_index_with(query, &tracker, &host, err)
				: error_no_memory(err);

	partial_tree_summarizer_destroy(host.partial_tree_summarizer);
	return is_built;
}

const struct checkpoint *query_checkpoint(const struct query *query,
					  const struct time_windows *windows, uint64_t margin)
{
	const struct index *index = session_parts(query->session)->index;
	size_t count = PARTITION_POINT(i, index && windows->count ? index->checkpoints.count : 0,
				       add_saturating(index->checkpoints.items[i].time, margin) <
					       windows->items[0].first);

	return count ? &index->checkpoints.items[count - 1] : NULL;
}

struct replay_start query_latest_start(const struct query *query, struct thread_test *is_needless)
{
	const struct trace *trace = session_trace(query->session);
	const struct index *index = session_parts(query->session)->index;

	if (!index || !query->windows.count)
		return (struct replay_start){ NULL, trace->size };

	const struct checkpoint *all = index->checkpoints.items;
	const struct checkpoint *start = query_checkpoint(query, &query->windows, 0);
	uint64_t first = query->windows.items->first, last = vector_last(&query->windows)->last;
	size_t next = PARTITION_POINT(i, index->checkpoints.count, all[i].least_time < first);
	size_t end = PARTITION_POINT(i, index->checkpoints.count, all[i].least_time <= last);

	/* Busy queues are a little ahead too, so the very last seldom does. */
	for (size_t tries = MOST_STARTS_TRIED; tries-- && next-- && &all[next] != start;)
		if (stack_checkpoint_test_ahead(&all[next].stacks,
						tsc_from_ns(&trace->settings.conversion, first - 1),
						is_needless)) {
			start = &all[next];
			break;
		}
	return (struct replay_start){ start, (end < index->checkpoints.count ? all[end].bytes
									     : index->bytes) -
						     (start ? start->bytes : 0) };
}

void index_note_binaries(const struct index *index, const struct checkpoint *checkpoint,
			 struct binary_uses *binaries)
{
	for (size_t i = 0; i < checkpoint->binaries; i++)
		binary_uses_note_code(binaries,
				      index->binaries.by_image.entries.items[i].value.image, 1);
}
