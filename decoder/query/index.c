#include "decoder/query/index.h"

#include "base/cleanup.h"
#include "decoder/query/replay.h"
#include "decoder/query/session_parts.h"
#include "decoder/queue/run_plan.h"

enum {
	TRACE_BYTES_PER_BYTE = 56,
	LEAST_BUDGET = (100 << 20) / TRACE_BYTES_PER_BYTE,
	MOST_BUDGET = 240 << 20,
	CHUNK_INDEX_SHARE = 5, /* it gets one part in so many */
};

struct indexed_queue {
	const struct path_reader *reader; /* NULL until the queue has begun */
	const struct chunk_task *task;	  /* NULL between chunks, and at the end */
	struct queue_start start;	  /* of that chunk, or else the end of the one before */
	struct reader_place path_start;	  /* a long chunk has several paths */
};

struct indexer {
	struct thread_observer observer;
	struct replay_host host;
	struct stack_tracker tracker;
	struct index *index;
	VECTOR(struct indexed_queue) queues;
	size_t begun_queues;
	uint64_t indexed_bytes, latest_ticks; /* of the paths that have been left */
	size_t budget, spent, last_cost;      /* in bytes, for checkpoints */
};

static void indexer_deinit(struct indexer *indexer)
{
	stack_tracker_deinit(&indexer->tracker);
	partial_tree_summarizer_destroy(indexer->host.partial_tree_summarizer);
	vector_for_each(queue, &indexer->queues)
		trace_quality_deinit(&queue->start.quality);
	vector_deinit(&indexer->queues);
	index_destroy(indexer->index);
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
	free(index);
}

static void merge(struct replay_host *host, struct tracked_thread *thread,
		  const struct partial_trees *found, const struct partial_tree *partial)
{
	struct call_stack *stack = &thread->stack;

	for (uint32_t i = partial->frames.first + 1; i < partial->frames.end; i++) {
		struct call_frame frame = found->frames.items[i];

		frame.since = frame.context = 0;
		stack->setup->failed |= !vector_push(&stack->frames, frame);
	}
}

/* The walker's clock at a MARK_TIME, or later: one in a stub withholds its interval. */
static uint64_t clock_at(const struct indexer *indexer, const struct indexed_queue *queue,
			 const struct mark *mark)
{
	const struct block *blocks = indexer->tracker.trace->graph.blocks;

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
	size_t cost = 2 * sizeof(struct checkpoint) + stack_checkpoint_cost(&indexer->tracker) +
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
	size_t earned = (size_t)((unsigned __int128)indexer->budget * indexer->indexed_bytes /
				 MAX(indexer->tracker.trace->size, 1));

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
	    !stack_checkpoint_init(&checkpoint->stacks, &index->history, &indexer->tracker))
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
	checkpoint->time = tsc_to_ns(&indexer->tracker.trace->settings.conversion, ticks);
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
	indexer->indexed_bytes += task->chunk.stop - task->chunk.start;
	indexer->latest_ticks = MAX(indexer->latest_ticks, task->exit.walker.clock.now);
	queue->task = NULL;
	queue->start.at = (struct queue_state){ task->chunk.stop, task->exit };
	queue->path_start = (struct reader_place){ 0 };
	return trace_quality_add(&queue->start.quality, &task->quality, MOST_LISTED_GAPS);
}

static bool pass_path(struct replay_host *host, const struct path_reader *reader,
		      const struct decoded_chunk *chunk, bool has_ended)
{
	struct indexer *indexer = CONTAINER_OF(host, struct indexer, host);
	size_t number = (size_t)(reader->cursor.queue - indexer->tracker.trace->queues.items);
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

static bool indexer_init(struct indexer *indexer, const struct query *query)
{
	const struct trace *trace = session_trace(query->session);
	size_t budget =
		session_options(query->session)->index_budget
			?: CLAMP(trace->size / TRACE_BYTES_PER_BYTE, LEAST_BUDGET, MOST_BUDGET);

	*indexer = (struct indexer){
		.observer = { checkpoint_observer },
		.host = { .merge = merge, .pass_path = pass_path },
		.index = calloc(1, sizeof(*indexer->index)),
		.budget = budget - budget / CHUNK_INDEX_SHARE,
	};
	/* A queue then never waits inside a partial tree, where no checkpoint could have it. */
	indexer->host.partial_tree_summarizer = partial_tree_summarizer_create(
		trace, pool_workers(session_pool(query->session)),
		(struct partial_tree_options){ .keeps_order = true });
	stack_tracker_init(&indexer->tracker, trace, &indexer->observer);
	vector_for_each(queue, &trace->queues)
		indexer->begun_queues += !queue->ranges.count;
	return indexer->index && indexer->host.partial_tree_summarizer &&
	       vector_extend_to(&indexer->queues, trace->queues.count) &&
	       chunk_index_init(&indexer->index->chunks, trace, budget / CHUNK_INDEX_SHARE) &&
	       add_cuts(&indexer->index->chunks, query);
}

static bool index_trace(const struct query *asked, struct error *err)
{
	struct time_window never = { UINT64_MAX, UINT64_MAX };
	struct query query = { asked->session, .windows = { &never, 1 },
			       .progress = asked->progress };
	AUTO(quality_deinit) struct quality quality = { &query };
	AUTO(indexer_deinit) struct indexer indexer;

	if (!indexer_init(&indexer, &query))
		return error_no_memory(err);
	if (!replay_trace(&query, &indexer.tracker, &indexer.host, &quality, err))
		return false;
	if (indexer.index->binaries.failed)
		return error_no_memory(err);
	indexer.index->size = indexer.spent + chunk_index_size(&indexer.index->chunks);
	session_parts(query.session)->index = TAKE(indexer.index);
	return true;
}

bool query_build_index(struct query *query, struct error *err)
{
	const struct trace *trace = session_trace(query->session);

	/* Without times there are no windows. */
	return !trace || !trace->settings.timed || session_parts(query->session)->index ||
	       index_trace(query, err);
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

void index_note_binaries(const struct index *index, const struct checkpoint *checkpoint,
			 struct binary_uses *binaries)
{
	for (size_t i = 0; i < checkpoint->binaries; i++)
		binary_uses_note_code(binaries,
				      index->binaries.by_image.entries.items[i].value.image, 1);
}
