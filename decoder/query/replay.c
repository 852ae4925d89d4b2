#include "decoder/query/replay.h"

#include "base/cleanup.h"
#include "base/heap.h"
#include "decoder/query/index.h"
#include "decoder/query/session_parts.h"

struct queue_reader {
	struct path_reader reader;
	struct decoded_chunk chunk;
	const struct partial_trees *found; /* in its path, or NULL */
	size_t next;			   /* among those */
	/*
	 * A partial tree is merged whole, when its end is due. If the queue yields within it, its
	 * cursor stays at the start, and this is how far it has come. Otherwise it is NULL.
	 */
	const struct yield_point *reached;
};

struct replay {
	struct query *query;
	struct stack_tracker *tracker;
	struct replay_host *host;
	struct trace_run *run;
	VECTOR(struct queue_reader) readers;
	struct binary_uses *binaries;
	struct heap waiting; /* the queues that have not ended, but for the one being read */
	struct stack_repairs repairs; /* like gaps, they count only within the windows of time */
};

static void replay_deinit(struct replay *replay)
{
	trace_run_destroy(replay->run);
	vector_deinit(&replay->readers);
	vector_deinit(&replay->waiting);
}

/* Keeps or takes back the repairs since the last call. */
static void settle_repairs(struct replay *replay, bool were_in_window)
{
	if (were_in_window)
		replay->repairs = replay->tracker->setup.repairs;
	else
		replay->tracker->setup.repairs = replay->repairs;
}

static void catch_up(struct stack_cursor *cursor)
{
	struct queue_reader *queue = CONTAINER_OF(cursor, struct queue_reader, reader.cursor);

	if (!queue->reached)
		return;
	while (queue->reader.mark < queue->reached->mark)
		path_reader_take_mark(&queue->reader);
	queue->reached = NULL;
	queue->next++;
}

static uint64_t ticks_of(const struct queue_reader *queue)
{
	return MAX(queue->reader.cursor.ticks, queue->reached ? queue->reached->ticks : 0);
}

/* The partial tree that starts before the next mark, or NULL. */
static const struct partial_tree *partial_tree_at_hand(const struct queue_reader *queue)
{
	const struct partial_trees *found = queue->found;

	if (!found || queue->next == found->all.count ||
	    found->all.items[queue->next].start.mark != queue->reader.mark)
		return NULL;
	return &found->all.items[queue->next];
}

static bool crosses_edge(const struct queue_reader *queue, const struct partial_tree *partial)
{
	const struct stack_cursor *cursor = &queue->reader.cursor;
	uint64_t room = stretch_room(&cursor->tracker->stretch, cursor->thread), count = 0;

	for (uint32_t i = partial->nodes.first; room != UINT64_MAX && i < partial->nodes.end; i++)
		count += queue->found->nodes.items[i].count;
	return count >= room;
}

/* Feeds what comes before a partial tree, and tells whether the stack then suits it. */
static bool approach(struct replay_host *host, struct queue_reader *queue,
		     const struct partial_tree *partial)
{
	struct path_reader *reader = &queue->reader;

	path_reader_take_steps(reader, partial->start.step);
	return stack_cursor_approach(&reader->cursor, reader->path->steps.items[reader->step]) &&
	       call_stack_can_carry(&reader->cursor.thread->stack,
				    &queue->found->frames.items[partial->frames.first],
				    &partial->demands) &&
	       !crosses_edge(queue, partial) &&
	       (!host->accepts ||
		host->accepts(host, reader->cursor.thread, queue->found, partial));
}

/* Goes on through the yield points of a partial tree. False if the time at one is past `until`. */
static bool pass_yield_points(struct queue_reader *queue, const struct partial_tree *partial,
			      uint64_t until)
{
	const struct yield_point *yield_points = queue->found->yield_points.items;
	size_t next = queue->reached ? (size_t)(queue->reached - yield_points) + 1
				     : partial->yield_points.first;

	for (; next < partial->yield_points.end; next++) {
		queue->reached = &yield_points[next];
		if (ticks_of(queue) > until)
			return false;
	}
	queue->reached = NULL;
	return true;
}

void replay_merge_frames(struct replay_host *host, struct tracked_thread *thread,
			 const struct partial_trees *found, const struct partial_tree *partial)
{
	struct call_stack *stack = &thread->stack;

	for (uint32_t i = partial->frames.first + 1; i < partial->frames.end; i++) {
		struct call_frame frame = found->frames.items[i];

		frame.since = frame.context = 0;
		stack->setup->failed |= !vector_push(&stack->frames, frame);
	}
}

/* One that does not suit the stack is left to be fed step by step. False as for read_path(). */
static bool take_partial_tree(struct replay *replay, struct queue_reader *queue,
			      const struct partial_tree *partial, uint64_t until)
{
	struct path_reader *reader = &queue->reader;
	struct thread_observer *observer = replay->tracker->observer;

	if (queue->reached || approach(replay->host, queue, partial)) {
		if (!pass_yield_points(queue, partial, until))
			return false;
		if (observer->steps && reader->cursor.is_in_window)
			observer->steps(observer, reader->cursor.thread,
					reader->path->steps.items + partial->start.step,
					partial->end.step - partial->start.step);
		replay->host->merge(replay->host, reader->cursor.thread, queue->found, partial);
		stack_cursor_advance(&reader->cursor, &partial->advance);
		reader->mark = partial->end.mark;
		reader->step = partial->end.step;
	}
	queue->next++;
	return true;
}

/* Feeds the rest of a path. False if it stops early because the time is past `until`. */
static bool read_path(struct replay *replay, struct queue_reader *queue, uint64_t until)
{
	struct path_reader *reader = &queue->reader;

	while (reader->mark < reader->path->marks.count) {
		for (const struct partial_tree *next; (next = partial_tree_at_hand(queue));)
			if (!take_partial_tree(replay, queue, next, until))
				return false;

		bool was_in_window = reader->cursor.is_in_window;
		const struct mark *mark = path_reader_take_mark(reader);

		if (unlikely(reader->cursor.is_in_window != was_in_window))
			settle_repairs(replay, was_in_window);
		if (unlikely(reader->cursor.ticks > until) && mark_is_yield_point(mark))
			return false;
		/* Asking for the next path then fails. */
		if (unlikely(mark->kind == MARK_PSB) &&
		    progress_hook_is_cancelled(&replay->query->progress))
			break;
	}
	return true;
}

static bool between_chunks(struct replay *replay, struct error *err)
{
	if (replay->host->between_chunks && !replay->host->between_chunks(replay->host, err))
		return false;
	return !replay->tracker->setup.failed || error_no_memory(err);
}

static bool pass_path(struct replay *replay, struct queue_reader *queue, bool has_ended,
		      struct error *err)
{
	struct replay_host *host = replay->host;

	return !host->pass_path || !queue->chunk.path ||
	       host->pass_path(host, &queue->reader, &queue->chunk, has_ended) ||
	       error_no_memory(err);
}

/* At the end of the queue, its chunk has no path. */
static bool open_next_path(struct replay *replay, size_t index, struct error *err)
{
	struct queue_reader *queue = &replay->readers.items[index];

	if (!pass_path(replay, queue, true, err) || !between_chunks(replay, err) ||
	    !trace_run_next(replay->run, index, &queue->chunk, err))
		return false;
	if (!queue->chunk.path)
		return true;
	path_reader_open(&queue->reader, &queue->chunk);
	queue->found = queue->chunk.summary;
	if (queue->found) {
		queue->next =
			PARTITION_POINT(i, queue->found->all.count,
					queue->found->all.items[i].start.mark < queue->reader.mark);
		binary_uses_add(replay->binaries, &queue->found->binaries);
	}
	return pass_path(replay, queue, false, err);
}

static bool wait_for_turn(struct replay *replay, size_t index, struct error *err)
{
	struct heap_item item = { ticks_of(&replay->readers.items[index]), index };

	return heap_push(&replay->waiting, item) || error_no_memory(err);
}

static bool take_turn(struct replay *replay, size_t index, struct error *err)
{
	struct queue_reader *queue = &replay->readers.items[index];
	uint64_t until = replay->waiting.count ? replay->waiting.items[0].key : UINT64_MAX;

	while (!queue->chunk.path || read_path(replay, queue, until)) {
		if (!open_next_path(replay, index, err))
			return false;
		if (!queue->chunk.path)
			break;
	}
	settle_repairs(replay, queue->reader.cursor.is_in_window);
	return !queue->chunk.path || wait_for_turn(replay, index, err);
}

static bool add_readers(struct replay *replay)
{
	if (!vector_extend_to(&replay->readers, replay->tracker->trace->queues.count))
		return false;
	vector_for_each(queue, &replay->readers) {
		queue->reader.cursor.catch_up = catch_up;
		if (!stack_tracker_add_cursor(replay->tracker, &queue->reader.cursor))
			return false;
	}
	return true;
}

static bool start(struct replay *replay, struct error *err)
{
	for (size_t i = 0; i < replay->readers.count; i++)
		if (!wait_for_turn(replay, i, err))
			return false;
	return true;
}

/* Brings each queue to where it waited, and lets the one that was running end its turn. */
static bool resume(struct replay *replay, const struct checkpoint *checkpoint, struct error *err)
{
	stack_tracker_resume(replay->tracker, &checkpoint->stacks);
	index_note_binaries(session_parts(replay->query->session)->index, checkpoint,
			    replay->binaries);
	for (size_t i = 0; i < replay->readers.count; i++) {
		struct queue_reader *queue = &replay->readers.items[i];

		if (i == checkpoint->running_queue)
			continue;
		do {
			if (!open_next_path(replay, i, err))
				return false;
		} while (queue->chunk.path && path_reader_is_skipping(&queue->reader));
		if (queue->chunk.path && !wait_for_turn(replay, i, err))
			return false;
	}
	return take_turn(replay, checkpoint->running_queue, err);
}

/* Calls are timed by a clock that moves with the draws. CYCs date all but a wait well enough. */
static enum charge_detail charges_for(const struct stack_tracker *tracker,
				      const struct replay_host *host)
{
	if (!tracker->observer->charge && tracker->trace->settings.has_cyc)
		return CHARGE_WAITS;
	return tracker->observer->run && !host->draws_functions ? CHARGE_INSTRUCTIONS
								: CHARGE_FUNCTIONS;
}

bool replay_trace(struct query *query, struct stack_tracker *tracker, struct replay_host *host,
		  struct quality *quality, struct error *err)
{
	AUTO(replay_deinit)
	struct replay replay = { query, tracker, host, .binaries = &quality->binaries };
	const struct checkpoint *checkpoint =
		host->checkpoint ?: query_checkpoint(query, &query->windows, 0);
	enum charge_detail charges = charges_for(tracker, host);
	struct run_options options = {
		{ WALK_INSTRUCTIONS, &query->windows,
		  .thins_paths = !tracker->observer->run || host->partial_tree_summarizer,
		  .keeps_steps = charges == CHARGE_INSTRUCTIONS || tracker->observer->steps,
		  .charges = charges },
		host->chunk_size,
		.leads_up = true,
		.summarizer = host->partial_tree_summarizer,
		.starts = checkpoint ? checkpoint->starts.items : NULL
	};

	tracker->stretch = query->stretch;
	if (!(replay.run = query_start_run(query, options, err)))
		return false;
	if (!add_readers(&replay))
		return error_no_memory(err);
	if (!(checkpoint ? resume(&replay, checkpoint, err) : start(&replay, err)))
		return false;
	while (replay.waiting.count) {
		size_t queue = replay.waiting.items[0].value;

		heap_pop(&replay.waiting);
		if (!take_turn(&replay, queue, err))
			return false;
	}
	stack_tracker_finish(tracker);
	quality->has_stacks = true;
	quality->stacks = replay.repairs;
	vector_for_each(fact, &tracker->facts.blocks)
		if (fact->function)
			binary_uses_note_code(&quality->binaries, fact->function->image, 1);
	if (!between_chunks(&replay, err) || !trace_run_quality(replay.run, &quality->trace, err))
		return false;
	session_doubt_contradicted(query->session, &quality->trace.total);
	return true;
}
