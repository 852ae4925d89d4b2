#include "decoder/analysis/timeline/timeline.h"

#include "base/cleanup.h"
#include "decoder/analysis/timeline/absence.h"
#include "decoder/analysis/timeline/inlined_frames.h"
#include "decoder/analysis/timeline/tick_windows.h"
#include "decoder/query/index.h"
#include "decoder/query/replay.h"
#include "decoder/queue/run_plan.h"

struct shown_thread {
	struct timeline_thread thread;
	bool passes_filters; /* on tasks and CPUs */
	bool is_shown;	     /* it does, and is in a window */
	uint32_t edges;	     /* of `windows`, that it has passed */
	uint32_t depth;	     /* of the frames shown */
	uint64_t since;	     /* when it came to be shown */
};

struct timeline {
	struct thread_observer observer;
	struct replay_host host;
	struct timeline_sink *sink;
	const struct session *session;
	const struct filter *filter;
	struct tick_windows windows;	    /* if events are clipped to them */
	const struct tsc_conversion *clock; /* or NULL */
	struct {
		uint64_t ticks, ns;
	} latest;
	struct stack_tracker tracker;
	VECTOR(struct shown_thread) threads;
	struct inlined_frames *inlined; /* or NULL */
	bool failed;
	struct error *err;
};

static void timeline_deinit(struct timeline *timeline)
{
	stack_tracker_deinit(&timeline->tracker);
	vector_deinit(&timeline->threads);
	vector_deinit(&timeline->windows);
	inlined_frames_destroy(timeline->inlined);
	partial_tree_summarizer_destroy(timeline->host.partial_tree_summarizer);
}

static struct timeline *timeline_of(struct stack_observer *observer)
{
	return CONTAINER_OF(observer, struct timeline, observer.frames);
}

static uint64_t in_ns(const struct timeline *timeline, uint64_t ticks)
{
	if (ticks == timeline->latest.ticks)
		return timeline->latest.ns;
	return timeline->clock && ticks ? tsc_to_ns(timeline->clock, ticks) : 0;
}

/* Most calls begin and end between two timing packets. */
static uint64_t now_in_ns(struct timeline *timeline, const struct tracked_thread *thread)
{
	timeline->latest.ns = in_ns(timeline, thread->now);
	timeline->latest.ticks = thread->now;
	return timeline->latest.ns;
}

/* NULL unless the thread's events are wanted. */
static struct shown_thread *if_shown(struct timeline *timeline, const struct tracked_thread *thread)
{
	if (timeline->failed || !timeline->threads.items[thread->number].is_shown)
		return NULL;
	return &timeline->threads.items[thread->number];
}

static void tell(struct timeline *timeline, const struct call_event *event)
{
	if (!timeline->failed && !timeline->sink->take(timeline->sink, event, timeline->err))
		timeline->failed = true;
}

static ALWAYS_INLINE void tell_frame(struct timeline *timeline, struct call_stack *stack,
				     const struct call_frame *frame, struct call_event *event)
{
	const struct tracked_thread *thread = thread_of_stack(stack);
	struct shown_thread *shown = if_shown(timeline, thread);

	if (!shown || frame->link == LINK_HOLE)
		return;
	event->thread = &shown->thread;
	event->time = now_in_ns(timeline, thread);
	event->since = in_ns(timeline, MAX(frame->since, shown->since));
	event->frame.function = frame->function;
	event->frame.depth = event->kind == CALL_EVENT_ENTER ? shown->depth++ : --shown->depth;
	if (event->kind == CALL_EVENT_ENTER)
		event->frame.earliest = in_ns(timeline, MIN(thread->earlier, thread->now));
	event->frame.instructions = thread->instructions;
	event->frame.link = frame->link;
	event->frame.is_stub = role_is_stub(frame->role);
	event->frame.is_presumed = call_stack_infers(stack, frame);
	tell(timeline, event);
}

static void tell_inlined(struct stack_observer *observer, struct call_stack *stack,
			 const struct inlined_move *move)
{
	struct timeline *timeline = timeline_of(observer);
	const struct tracked_thread *thread = thread_of_stack(stack);
	struct shown_thread *shown = &timeline->threads.items[thread->number];

	tell(timeline,
	     &(struct call_event){
		     move->is_exit ? CALL_EVENT_LEAVE : CALL_EVENT_ENTER, &shown->thread,
		     in_ns(timeline, move->time), in_ns(timeline, MAX(move->since, shown->since)),
		     .frame = { move->call->function,
				move->is_exit ? --shown->depth : shown->depth++,
				.entry = move->entry, .exit = move->exit,
				.earliest = in_ns(timeline, MIN(thread->earlier, move->time)),
				.instructions = thread->instructions,
				.is_presumed = call_stack_infers(stack, move->frame) } });
}

/* NULL unless the inlined calls of the thread are wanted. */
static struct inlined_frames *inlined_of(struct stack_observer *observer, struct call_stack *stack)
{
	struct timeline *timeline = timeline_of(observer);

	return timeline->inlined && if_shown(timeline, thread_of_stack(stack)) ? timeline->inlined
									       : NULL;
}

static void pass_edges(struct timeline *timeline, struct tracked_thread *thread, size_t frames,
		       uint64_t until);

/* Comes before each event. The frames from `end` on did not exist before it. */
static void catch_up(struct stack_observer *observer, struct call_stack *stack,
		     const struct call_frame *end)
{
	if (unlikely(timeline_of(observer)->windows.count))
		pass_edges(timeline_of(observer), thread_of_stack(stack),
			   (size_t)(end - stack->frames.items), thread_of_stack(stack)->now);
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	catch_up(observer, stack, frame);

	struct inlined_frames *inlined =
		frame->link == LINK_HOLE ? NULL : inlined_of(observer, stack);

	if (frame->link == LINK_HOLE && timeline_of(observer)->sink->builds_index)
		checkpoint_observer.enter(observer, stack, frame, how);
	if (!frame->since)
		frame->since = thread_of_stack(stack)->now;
	if (inlined)
		inlined_frames_call(inlined, stack, frame);
	tell_frame(timeline_of(observer), stack, frame,
		   &(struct call_event){ CALL_EVENT_ENTER, .frame.entry = how });
	if (inlined)
		inlined_frames_enter(inlined, stack, frame, how);
}

static void leave(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_exit how)
{
	catch_up(observer, stack, frame + 1);

	struct inlined_frames *inlined =
		frame->link == LINK_HOLE ? NULL : inlined_of(observer, stack);

	if (inlined)
		inlined_frames_leave(inlined, stack, frame, how);
	tell_frame(timeline_of(observer), stack, frame,
		   &(struct call_event){ CALL_EVENT_LEAVE, .frame.exit = how });
}

static void reveal(struct stack_observer *observer, struct call_stack *stack,
		   const struct call_frame *frame, const struct code_point *to)
{
	if (inlined_of(observer, stack))
		inlined_frames_reveal(inlined_of(observer, stack), stack, to);
}

static void run(struct thread_observer *observer, struct tracked_thread *thread,
		const uint32_t *steps, size_t count)
{
	struct timeline *timeline = timeline_of(&observer->frames);
	struct timeline_sink *sink = timeline->sink;

	catch_up(&observer->frames, &thread->stack, call_stack_top(&thread->stack) + 1);

	struct shown_thread *shown = if_shown(timeline, thread);
	/* The steps must come between the events of the inlined calls that they are in. */
	size_t batch = timeline->inlined && sink->run ? 1 : count;

	for (size_t done = 0; shown && done < count; done += batch) {
		if (timeline->inlined)
			inlined_frames_run(timeline->inlined, &thread->stack, steps + done, batch);
		shown->thread.bias = thread->cursor->bias;
		if (sink->run)
			sink->run(sink, &shown->thread, now_in_ns(timeline, thread), steps + done,
				  batch);
	}
}

/* Enters or leaves the outermost `frames`, if that has changed. */
static void show(struct timeline *timeline, struct tracked_thread *thread, size_t frames,
		 bool is_wanted)
{
	struct shown_thread *shown = &timeline->threads.items[thread->number];
	struct stack_observer *observer = &timeline->observer.frames;
	struct call_stack *stack = &thread->stack;

	if (shown->is_shown == is_wanted)
		return;
	for (size_t i = frames; !is_wanted && i--;)
		leave(observer, stack, &stack->frames.items[i], LEFT_UNSEEN);
	shown->is_shown = is_wanted;
	shown->since = thread->now;
	for (size_t i = 0; is_wanted && i < frames; i++)
		enter(observer, stack, &stack->frames.items[i], ENTERED_UNSEEN);
}

/* The first tick at which the thread next comes into a window or leaves one, or UINT64_MAX. */
static uint64_t next_edge(const struct timeline *timeline, const struct shown_thread *shown)
{
	size_t window = shown->edges / 2;

	if (window >= timeline->windows.count)
		return UINT64_MAX;
	return shown->edges % 2 ? timeline->windows.items[window].end
				: timeline->windows.items[window].first;
}

/* The thread has had its outermost `frames` since its last event, and is set back to each edge. */
static void pass_edges(struct timeline *timeline, struct tracked_thread *thread, size_t frames,
		       uint64_t until)
{
	uint64_t now = thread->now;

	while (timeline->windows.count && !timeline->failed) {
		struct shown_thread *shown = &timeline->threads.items[thread->number];
		uint64_t edge = next_edge(timeline, shown);

		if (edge > until || edge == UINT64_MAX)
			break;

		bool opens = ++shown->edges % 2;

		thread->now = opens ? edge : edge - 1;
		show(timeline, thread, frames, opens && shown->passes_filters);
	}
	thread->now = now;
}

static void change_cpu_task(struct thread_observer *observer, struct tracked_thread *thread)
{
	struct timeline *timeline = timeline_of(&observer->frames);
	const struct cpu_task *cpu_task = &thread->cpu_task;
	size_t frames = thread->stack.frames.count;

	if (!timeline->failed && !vector_extend_to(&timeline->threads, thread->number + 1))
		timeline->failed = !error_no_memory(timeline->err);
	if (timeline->failed)
		return;
	pass_edges(timeline, thread, frames, thread->now);

	struct shown_thread *shown = &timeline->threads.items[thread->number];

	shown->passes_filters =
		filter_passes_cpu(timeline->filter, cpu_task->cpu) &&
		filter_passes_task(timeline->filter, cpu_task->pid, cpu_task->tid, cpu_task->comm);

	bool is_wanted = shown->passes_filters &&
			 (timeline->windows.count ? shown->edges % 2 : thread->is_in_window);

	if (!is_wanted)
		show(timeline, thread, frames, false);
	shown->thread = (struct timeline_thread){ thread->number, *cpu_task, thread->id };
	show(timeline, thread, frames, is_wanted);
}

/* Tells what lies between each two edges. */
static void tell_span(struct timeline *timeline, struct tracked_thread *thread,
		      struct call_event span)
{
	const struct shown_thread *shown = &timeline->threads.items[thread->number];
	uint64_t until = span.time;

	span.thread = &shown->thread;
	while (!timeline->failed) {
		uint64_t edge = next_edge(timeline, shown);
		bool is_last = edge == UINT64_MAX || in_ns(timeline, edge) > until;

		span.time = is_last ? until : in_ns(timeline, edge - !!edge);
		if (shown->is_shown && (span.time > span.since || span.kind == CALL_EVENT_GAP) &&
		    span.time >= span.since)
			tell(timeline, &span);
		if (is_last)
			break;
		span.since = MAX(span.since, in_ns(timeline, edge));
		pass_edges(timeline, thread, thread->stack.frames.count, edge);
	}
}

static void tell_absence(struct timeline *timeline, struct tracked_thread *thread, uint64_t since,
			 uint64_t until)
{
	struct absence_parts parts = { timeline->tracker.trace, thread, since, until };

	if (timeline->failed || (!timeline->windows.count && !if_shown(timeline, thread)))
		return;
	if (absence_is_gap(thread)) {
		tell_span(timeline, thread,
			  (struct call_event){ CALL_EVENT_GAP, NULL, until, since,
					       .cause = thread->gap_cause });
		return;
	}
	/* Up to a switch that the trace shows, the thread has run what it was last seen in. */
	for (struct absence_part part; since && absence_next_part(&parts, &part);)
		if (part.is_off_cpu || !absence_is_switch(thread))
			tell_span(
				timeline, thread,
				(struct call_event){ part.is_off_cpu ? CALL_EVENT_OFF_CPU
								     : CALL_EVENT_UNTRACED,
						     NULL, part.until, part.since,
						     .was_interrupted = thread->was_interrupted });
}

static void reappear(struct thread_observer *observer, struct tracked_thread *thread,
		     uint64_t since)
{
	struct timeline *timeline = timeline_of(&observer->frames);

	if (inlined_of(&observer->frames, &thread->stack))
		inlined_frames_reappear(timeline->inlined, &thread->stack);
	tell_absence(timeline, thread, in_ns(timeline, since), in_ns(timeline, thread->now));
}

/* The thread may be waiting for a return that comes after the windows, and is not replayed. */
static void finish(struct thread_observer *observer, struct tracked_thread *thread)
{
	struct timeline *timeline = timeline_of(&observer->frames);
	uint64_t end = vector_last(&timeline->windows)->end;

	if (!thread->stack.frames.count || !thread->now || thread->now >= end)
		return;
	absence_begin_last(thread);
	end = MIN(end,
		  tsc_from_ns(timeline->clock, thread_lifetime(timeline->session, thread).last));
	if (thread->now >= end)
		return;
	tell_absence(timeline, thread, in_ns(timeline, thread->now), in_ns(timeline, end));
	thread->now = end;
}

static void ptwrite(struct thread_observer *observer, struct tracked_thread *thread, uint64_t value)
{
	catch_up(&observer->frames, &thread->stack, call_stack_top(&thread->stack) + 1);

	struct timeline *timeline = timeline_of(&observer->frames);
	const struct shown_thread *shown = if_shown(timeline, thread);
	uint64_t now = in_ns(timeline, thread->now);

	if (shown)
		tell(timeline, &(struct call_event){ CALL_EVENT_PTWRITE, &shown->thread, now, now,
						     .value = value });
}

static bool between_chunks(struct replay_host *host, struct error *err)
{
	return !CONTAINER_OF(host, struct timeline, host)->failed;
}

static struct call_event call_event_like(const struct partial_node *node)
{
	return (struct call_event){ .frame = { node->key.function, .link = context_link(node->key),
					       .is_stub = node->key.way >> LINK_BITS } };
}

static void count_calls(struct timeline *timeline, const struct tracked_thread *thread,
			const struct partial_trees *found, const struct partial_tree *partial)
{
	const struct partial_node *nodes = &found->nodes.items[partial->nodes.first];
	struct timeline_sink *sink = timeline->sink;

	for (uint32_t i = partial->nodes.first; i < partial->nodes.end; i++) {
		struct call_event like = call_event_like(&found->nodes.items[i]);
		uint32_t calls = found->nodes.items[i].calls;

		timeline->failed |= calls && !sink->count(sink, &like, calls, timeline->err);
	}
	for (uint32_t i = partial->calls.first; i < partial->calls.end; i++) {
		const struct timed_call *call = &found->calls.items[i];
		struct call_event like = call_event_like(&nodes[call->node]);

		like.since = in_ns(timeline, MAX(call->since, thread->now));
		like.time = in_ns(timeline, MAX(call->until, thread->now));
		timeline->failed |= !sink->count(sink, &like, 1, timeline->err);
	}
}

static void tell_instants(struct timeline *timeline, struct tracked_thread *thread,
			  struct call_event *last, uint32_t calls)
{
	catch_up(&timeline->observer.frames, &thread->stack, call_stack_top(&thread->stack) + 1);

	const struct shown_thread *shown = if_shown(timeline, thread);

	if (!shown)
		return;
	last->thread = &shown->thread;
	last->since = last->time = now_in_ns(timeline, thread);
	timeline->failed = !timeline->sink->instants(timeline->sink, last, calls, timeline->err);
}

/* A frame that it enters has only what an event tells. */
static void follow_move(struct timeline *timeline, struct tracked_thread *thread,
			const struct timed_move *move, const struct partial_node *node)
{
	struct call_stack *stack = &thread->stack;
	struct call_event like = call_event_like(node);
	struct call_frame frame = { like.frame.function, .link = (uint8_t)like.frame.link,
				    .role = like.frame.is_stub ? ROLE_STUB : ROLE_ORDINARY };

	tracked_thread_set_clock(thread, &move->clock);
	if (move->instants) {
		tell_instants(timeline, thread, &like, move->instants);
	} else if (move->is_exit) {
		leave(&timeline->observer.frames, stack, call_stack_top(stack), LEFT_BY_RETURN);
		stack->frames.count--;
	} else if (vector_push(&stack->frames, frame)) {
		enter(&timeline->observer.frames, stack, call_stack_top(stack), move->entry);
	} else {
		timeline->failed = !error_no_memory(timeline->err);
	}
}

static void merge(struct replay_host *host, struct tracked_thread *thread,
		  const struct partial_trees *found, const struct partial_tree *partial)
{
	struct timeline *timeline = CONTAINER_OF(host, struct timeline, host);
	const struct partial_node *nodes = &found->nodes.items[partial->nodes.first];
	size_t next = thread->stack.frames.count;

	if (timeline->sink->count && if_shown(timeline, thread))
		count_calls(timeline, thread, found, partial);
	for (uint32_t i = partial->moves.first; i < partial->moves.end && !timeline->failed; i++)
		follow_move(timeline, thread, &found->moves.items[i],
			    &nodes[found->moves.items[i].node]);
	for (uint32_t i = partial->frames.first + 1; i < partial->frames.end && !timeline->failed;
	     i++) {
		struct call_frame *frame = &thread->stack.frames.items[next++];
		uint64_t since = frame->since;

		*frame = found->frames.items[i];
		frame->since = since;
	}
}

static bool share_work(struct timeline *timeline, struct query *query)
{
	bool keeps_order = timeline->sink->instants;

	if (!timeline->sink->count && !keeps_order)
		return true;
	/* A short window then has less to decode at its ends. */
	if (keeps_order)
		timeline->host.chunk_size =
			run_plan_chunk_size(session_trace(query->session), RUN_WHOLE_PATHS);
	timeline->host.partial_tree_summarizer = partial_tree_summarizer_create(
		session_trace(query->session), pool_workers(session_pool(query->session)),
		(struct partial_tree_options){ .is_timed = true,
					       .keeps_order = keeps_order,
					       .lists_instants = keeps_order });
	return timeline->host.partial_tree_summarizer;
}

static bool follow_inlined(struct timeline *timeline)
{
	timeline->observer.frames.reveal = reveal;
	return (timeline->inlined = inlined_frames_create(
			&timeline->tracker,
			timeline->sink->inlined == INLINED_ALL ? NULL : timeline->filter,
			timeline->sink->skips_instant_inlined, tell_inlined));
}

bool timeline_replay(struct query *query, struct timeline_sink *sink, struct quality *quality,
		     struct error *err)
{
	AUTO(timeline_deinit)
	struct timeline timeline = {
		.observer = { { enter, leave }, reappear, change_cpu_task, NULL, ptwrite },
		.host = { between_chunks, .merge = merge, .checkpoint = sink->checkpoint,
			  .draws_functions = !sink->inlined },
		.sink = sink,
		.session = query->session,
		.filter = query->filter,
		.clock = trace_settings_clock(&session_trace(query->session)->settings),
		.err = err,
	};

	stack_tracker_init(&timeline.tracker, session_trace(query->session), &timeline.observer);
	if (sink->is_clipped && (query->windows.count || sink->builds_index) &&
	    !tick_windows_init(&timeline.windows, query))
		return error_no_memory(err);
	timeline.observer.finish = timeline.windows.count ? finish : NULL;
	timeline.observer.run = sink->run || sink->inlined ? run : NULL;
	timeline.observer.charge = sink->has_times_of_index ? checkpoint_ignore_charge : NULL;
	if (!(sink->inlined ? follow_inlined(&timeline) : share_work(&timeline, query)))
		return error_no_memory(err);
	if (sink->builds_index && session_lacks_index(query->session)) {
		timeline.observer.frames.reveal = checkpoint_observer.reveal;
		return query_build_index_with(query, &timeline.tracker, &timeline.host, err);
	}
	return replay_trace(query, &timeline.tracker, &timeline.host, quality, err);
}
