#include "decoder/query/replay.h"

#include "base/cleanup.h"
#include "base/heap.h"

struct queue_reader {
	struct path_reader reader;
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

/* Those that a partial tree can pass are its yield points. */
static bool may_yield_at(const struct mark *mark)
{
	return mark->kind == MARK_TASK || mark->kind == MARK_BEGIN || mark->kind == MARK_PSB;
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

/* One that does not suit the stack is left to be fed step by step. False as for read_path(). */
static bool take_partial_tree(struct replay *replay, struct queue_reader *queue,
			      const struct partial_tree *partial, uint64_t until)
{
	struct path_reader *reader = &queue->reader;

	if (queue->reached || approach(replay->host, queue, partial)) {
		if (!pass_yield_points(queue, partial, until))
			return false;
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
		if (unlikely(reader->cursor.ticks > until) && may_yield_at(mark))
			return false;
	}
	return true;
}

static bool take_stock(struct replay *replay, struct error *err)
{
	if (replay->host->take_stock && !replay->host->take_stock(replay->host, err))
		return false;
	return !replay->tracker->setup.failed || error_no_memory(err);
}

static bool take_turn(struct replay *replay, size_t index, struct error *err)
{
	struct queue_reader *queue = &replay->readers.items[index];
	uint64_t until = replay->waiting.count ? replay->waiting.items[0].key : UINT64_MAX;
	struct decoded_chunk chunk;

	while (!queue->reader.path || read_path(replay, queue, until)) {
		if (!take_stock(replay, err) || !trace_run_next(replay->run, index, &chunk, err))
			return false;
		if (!chunk.path)
			return true;
		path_reader_open(&queue->reader, &chunk);
		queue->found = chunk.summary;
		queue->next = 0;
		if (queue->found)
			binary_uses_add(replay->binaries, &queue->found->binaries);
	}
	return heap_push(&replay->waiting, (struct heap_item){ ticks_of(queue), index }) ||
	       error_no_memory(err);
}

static bool add_readers(struct replay *replay)
{
	const struct trace_queues *queues = &replay->tracker->trace->queues;

	if (!vector_extend_to(&replay->readers, queues->count))
		return false;
	for (size_t i = 0; i < queues->count; i++) {
		replay->readers.items[i].reader.cursor =
			(struct stack_cursor){ replay->tracker, &queues->items[i],
					       .catch_up = catch_up };
		if (!heap_push(&replay->waiting, (struct heap_item){ 0, i }))
			return false;
	}
	return true;
}

/* Calls are timed by a clock that moves with the draws. CYCs date all but a wait well enough. */
static enum charge_detail charges_for(const struct stack_tracker *tracker)
{
	if (!tracker->observer->charge && tracker->trace->settings.has_cyc)
		return CHARGE_WAITS;
	return tracker->observer->run ? CHARGE_INSTRUCTIONS : CHARGE_FUNCTIONS;
}

bool replay_trace(struct query *query, struct stack_tracker *tracker, struct replay_host *host,
		  struct quality *quality, struct error *err)
{
	AUTO(replay_deinit)
	struct replay replay = { query, tracker, host, .binaries = &quality->binaries };
	struct run_options options = { { WALK_INSTRUCTIONS, &query->windows,
					 .thins_paths = !tracker->observer->run,
					 .charges = charges_for(tracker) },
				       .leads_up = true,
				       .summarizer = host->partial_tree_summarizer };

	if (!(replay.run = query_start_run(query, options, err)))
		return false;
	if (!add_readers(&replay))
		return error_no_memory(err);
	while (replay.waiting.count) {
		size_t queue = replay.waiting.items[0].value;

		heap_pop(&replay.waiting);
		if (!take_turn(&replay, queue, err))
			return false;
		settle_repairs(&replay, replay.readers.items[queue].reader.cursor.is_in_window);
	}
	stack_tracker_finish(tracker);
	quality->has_stacks = true;
	quality->stacks = replay.repairs;
	vector_for_each(fact, &tracker->facts.blocks)
		if (fact->function)
			binary_uses_note_code(&quality->binaries, fact->function->image, 1);
	if (!take_stock(&replay, err) || !trace_run_quality(replay.run, &quality->trace, err))
		return false;
	session_doubt_contradicted(query->session, &quality->trace.total);
	return true;
}
