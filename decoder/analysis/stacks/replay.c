#include "decoder/analysis/stacks/replay.h"

#include "base/cleanup.h"
#include "base/heap.h"

struct replay {
	struct session *session;
	struct stack_tracker *tracker;
	struct replay_host *host;
	struct trace_run *run;
	VECTOR(struct lane_reader) readers;
	struct heap waiting; /* the queues that have not ended, but for the one being read */
	struct stack_repairs repairs; /* like gaps, they count only within the windows of time */
};

static void replay_deinit(struct replay *replay)
{
	trace_run_destroy(replay->run);
	vector_deinit(&replay->readers);
	vector_deinit(&replay->waiting);
}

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

/* Feeds the rest of a path. False if it stops early because the time is past `until`. */
static bool read_path(struct replay *replay, struct lane_reader *reader, uint64_t until)
{
	while (reader->mark < reader->path->marks.count) {
		bool was_in_window = reader->lane.is_in_window;
		const struct mark *mark = lane_reader_take_mark(reader);

		if (unlikely(reader->lane.is_in_window != was_in_window))
			settle_repairs(replay, was_in_window);
		if (unlikely(reader->lane.ticks > until) && may_yield_at(mark))
			return false;
	}
	return true;
}

static bool take_stock(struct replay *replay, struct error *err)
{
	session_show_progress(replay->session, trace_run_progress(replay->run),
			      replay->tracker->trace->size);
	if (replay->host->take_stock && !replay->host->take_stock(replay->host, err))
		return false;
	return !replay->tracker->setup.failed || error_no_memory(err);
}

static bool take_turn(struct replay *replay, size_t queue, struct error *err)
{
	struct lane_reader *reader = &replay->readers.items[queue];
	uint64_t until = replay->waiting.count ? replay->waiting.items[0].key : UINT64_MAX;
	struct decoded_chunk chunk;

	while (!reader->path || read_path(replay, reader, until)) {
		if (!take_stock(replay, err) || !trace_run_next(replay->run, queue, &chunk, err))
			return false;
		if (!chunk.path)
			return true;
		lane_reader_open(reader, &chunk);
	}
	return heap_push(&replay->waiting, (struct heap_item){ reader->lane.ticks, queue }) ||
	       error_no_memory(err);
}

static bool add_readers(struct replay *replay)
{
	const struct trace_queues *queues = &replay->tracker->trace->queues;

	if (!vector_extend_to(&replay->readers, queues->count))
		return false;
	for (size_t i = 0; i < queues->count; i++) {
		replay->readers.items[i].lane =
			(struct stack_lane){ replay->tracker, &queues->items[i] };
		if (!heap_push(&replay->waiting, (struct heap_item){ 0, i }))
			return false;
	}
	return true;
}

bool replay_trace(struct session *session, struct stack_tracker *tracker, struct replay_host *host,
		  struct quality *quality, struct error *err)
{
	AUTO(replay_deinit) struct replay replay = { session, tracker, host };
	struct run_options options = { { WALK_INSTRUCTIONS, session_windows(session),
					 .thins_paths = !tracker->observer->run },
				       .leads_up = true };

	if (!(replay.run = session_start_run(session, options, err)))
		return false;
	if (!add_readers(&replay))
		return error_no_memory(err);
	while (replay.waiting.count) {
		size_t queue = replay.waiting.items[0].value;

		heap_pop(&replay.waiting);
		if (!take_turn(&replay, queue, err))
			return false;
		settle_repairs(&replay, replay.readers.items[queue].lane.is_in_window);
	}
	stack_tracker_finish(tracker);
	quality->has_stacks = true;
	quality->stacks = replay.repairs;
	vector_for_each(fact, &tracker->facts.blocks)
		if (fact->function)
			binary_uses_note_code(&quality->binaries, fact->function->image, 1);
	return take_stock(&replay, err) && trace_run_quality(replay.run, &quality->trace, err);
}
