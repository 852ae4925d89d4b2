#include "decoder/analysis/timeline/timeline.h"

#include "base/cleanup.h"
#include "decoder/analysis/timeline/inlined_frames.h"
#include "decoder/query/replay.h"

enum { MOST_RECORDS_BETWEEN = 256 };

struct shown_thread {
	struct timeline_thread thread;
	bool is_shown;	/* it passes the filters at present */
	uint32_t depth; /* of the frames shown */
	uint64_t since; /* when it came to be shown */
};

struct timeline {
	struct thread_observer observer;
	struct replay_host host;
	struct timeline_sink *sink;
	const struct filter *filter;
	const struct tsc_conversion *clock; /* or NULL */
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
	inlined_frames_destroy(timeline->inlined);
	partial_tree_summarizer_destroy(timeline->host.partial_tree_summarizer);
}

static struct timeline *timeline_of(struct stack_observer *observer)
{
	return CONTAINER_OF(observer, struct timeline, observer.frames);
}

static uint64_t in_ns(const struct timeline *timeline, uint64_t ticks)
{
	return timeline->clock && ticks ? tsc_to_ns(timeline->clock, ticks) : 0;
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

static void tell_frame(struct timeline *timeline, struct call_stack *stack,
		       const struct call_frame *frame, struct call_event *event)
{
	const struct tracked_thread *thread = thread_of_stack(stack);
	struct shown_thread *shown = if_shown(timeline, thread);

	if (!shown || frame->link == LINK_HOLE)
		return;
	event->thread = &shown->thread;
	event->time = in_ns(timeline, thread->now);
	event->since = in_ns(timeline, MAX(frame->since, shown->since));
	event->frame.function = frame->function;
	event->frame.depth = event->kind == CALL_EVENT_ENTER ? shown->depth++ : --shown->depth;
	event->frame.earliest = in_ns(timeline, MIN(thread->earlier, thread->now));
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
				.is_presumed = call_stack_infers(stack, move->frame) } });
}

/* NULL unless the inlined calls of the thread are wanted. */
static struct inlined_frames *inlined_of(struct stack_observer *observer, struct call_stack *stack)
{
	struct timeline *timeline = timeline_of(observer);

	return timeline->inlined && if_shown(timeline, thread_of_stack(stack)) ? timeline->inlined
									       : NULL;
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	struct inlined_frames *inlined =
		frame->link == LINK_HOLE ? NULL : inlined_of(observer, stack);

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

static void run(struct thread_observer *observer, struct tracked_thread *thread, uint32_t block)
{
	struct inlined_frames *inlined = inlined_of(&observer->frames, &thread->stack);

	if (inlined)
		inlined_frames_run(inlined, &thread->stack, block);
}

static void change_cpu_task(struct thread_observer *observer, struct tracked_thread *thread)
{
	struct timeline *timeline = timeline_of(&observer->frames);
	struct call_stack *stack = &thread->stack;
	const struct cpu_task *cpu_task = &thread->cpu_task;
	bool is_wanted =
		thread->is_in_window && filter_passes_cpu(timeline->filter, cpu_task->cpu) &&
		filter_passes_task(timeline->filter, cpu_task->pid, cpu_task->tid, cpu_task->comm);

	if (!timeline->failed && !vector_extend_to(&timeline->threads, thread->number + 1))
		timeline->failed = !error_no_memory(timeline->err);
	if (timeline->failed)
		return;

	struct shown_thread *shown = &timeline->threads.items[thread->number];

	for (size_t i = stack->frames.count; shown->is_shown && !is_wanted && i--;)
		leave(&observer->frames, stack, &stack->frames.items[i], LEFT_UNSEEN);
	shown->thread = (struct timeline_thread){ thread->number, *cpu_task, thread->id };
	if (shown->is_shown == is_wanted)
		return;
	shown->is_shown = is_wanted;
	shown->since = thread->now;
	for (size_t i = 0; is_wanted && i < stack->frames.count; i++)
		enter(&observer->frames, stack, &stack->frames.items[i], ENTERED_UNSEEN);
}

/* When the thread left its CPU, as the first record after `since` has it; or else `since`. */
static uint64_t time_of_leaving(const struct switches *switches, const struct cpu_task *cpu_task,
				uint64_t since, uint64_t back)
{
	struct switch_timeline timeline = switches_on_cpu(switches, cpu_task->cpu);
	size_t next = switch_timeline_after(timeline, since);

	if (cpu_task->cpu < 0 || next == timeline.count || timeline.items[next].time > back)
		return since;

	const struct switch_entry *entry = &timeline.items[next];
	bool leaves = entry->kind == SWITCH_ANNOUNCE ||
		      (entry->kind == SWITCH_OUT && entry->tid == cpu_task->tid);

	return leaves ? entry->time : since;
}

/* A trace stops without telling the time, so a record may have a later one for the switch-out. */
static uint64_t time_of_switch_out(const struct timeline *timeline, const struct cpu_task *cpu_task,
				   struct time_window absence)
{
	const struct trace *trace = timeline->tracker.trace;
	struct switch_timeline records =
		switches_on_cpu(machine_switches(trace->machine), cpu_task->cpu);
	size_t first = switch_timeline_after(records, absence.first);

	for (size_t i = first; i < MIN(records.count, first + MOST_RECORDS_BETWEEN); i++) {
		const struct switch_entry *entry = &records.items[i];

		if (!trace->settings.timed || entry->time > absence.last)
			break;
		if (entry->kind == SWITCH_OUT && entry->tid == cpu_task->tid)
			return entry->time;
	}
	return absence.first;
}

/* Linux restarts a task's trace before it records the switch to it, which shows in kernel code. */
static bool is_being_switched_in(const struct switches *switches, const struct cpu_task *cpu_task,
				 uint64_t time)
{
	struct switch_timeline timeline = switches_on_cpu(switches, cpu_task->cpu);
	size_t first = switch_timeline_after(timeline, time);

	for (size_t i = first; i < MIN(timeline.count, first + MOST_RECORDS_BETWEEN); i++) {
		const struct switch_entry *entry = &timeline.items[i];

		if (entry->kind != SWITCH_TRACE_START &&
		    (cpu_task->cpu >= 0 || entry->tid == cpu_task->tid))
			return entry->kind == SWITCH_IN && entry->tid == cpu_task->tid;
	}
	return false;
}

/* The part of an absence that the records show to be off the CPU. It is empty if there is none. */
static struct time_window off_cpu_part(const struct timeline *timeline,
				       const struct cpu_task *cpu_task, const struct cpu_task *now,
				       struct time_window absence)
{
	const struct trace *trace = timeline->tracker.trace;
	const struct switches *switches = machine_switches(trace->machine);
	size_t count = 0;
	const uint64_t *ins =
		trace->settings.timed ? switches_into_task(switches, cpu_task->tid, &count) : NULL;
	size_t after = PARTITION_POINT(i, count, ins[i] <= absence.last);
	uint64_t back = after ? ins[after - 1] : 0;

	if (after < count && is_being_switched_in(switches, now, absence.last))
		back = absence.last;
	if (back <= absence.first)
		return (struct time_window){ absence.last, absence.last };
	return (struct time_window){ time_of_leaving(switches, cpu_task, absence.first, back),
				     back };
}

static void tell_span(struct timeline *timeline, const struct shown_thread *shown,
		      enum call_event_kind kind, uint64_t since, uint64_t until)
{
	if (until > since)
		tell(timeline, &(struct call_event){ kind, &shown->thread, until, since });
}

static void reappear(struct thread_observer *observer, struct tracked_thread *thread,
		     uint64_t since)
{
	struct timeline *timeline = timeline_of(&observer->frames);
	const struct shown_thread *shown = if_shown(timeline, thread);
	struct time_window absence = { in_ns(timeline, since), in_ns(timeline, thread->now) };

	if (!shown)
		return;
	if (timeline->inlined)
		inlined_frames_reappear(timeline->inlined, &thread->stack);
	if (thread->stack.absence >= ABSENCE_NO_CODE) {
		tell(timeline, &(struct call_event){ CALL_EVENT_GAP, &shown->thread, absence.last,
						     absence.first, .cause = thread->gap_cause });
	} else if (thread->was_switched_out || thread->stack.absence == ABSENCE_SWITCH) {
		tell_span(timeline, shown, CALL_EVENT_OFF_CPU,
			  time_of_switch_out(timeline, &shown->thread.cpu_task, absence),
			  absence.last);
	} else if (absence.first) {
		struct time_window off = off_cpu_part(timeline, &shown->thread.cpu_task,
						      &thread->cursor->cpu_task, absence);

		tell_span(timeline, shown, CALL_EVENT_UNTRACED, absence.first, off.first);
		tell_span(timeline, shown, CALL_EVENT_OFF_CPU, off.first, off.last);
		tell_span(timeline, shown, CALL_EVENT_UNTRACED, off.last, absence.last);
	}
}

static void ptwrite(struct thread_observer *observer, struct tracked_thread *thread, uint64_t value)
{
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

static bool accepts(struct replay_host *host, const struct tracked_thread *thread,
		    const struct partial_trees *found, const struct partial_tree *partial)
{
	struct timeline *timeline = CONTAINER_OF(host, struct timeline, host);

	if (!timeline->sink->wants_each || !if_shown(timeline, thread))
		return true;
	for (uint32_t i = partial->nodes.first; i < partial->nodes.end; i++) {
		const struct partial_node *node = &found->nodes.items[i];
		struct call_event like = call_event_like(node);

		if (node->calls && timeline->sink->wants_each(timeline->sink, &like))
			return false;
	}
	return true;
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

/* A frame that it enters has only what an event tells. */
static void follow_move(struct timeline *timeline, struct tracked_thread *thread,
			const struct timed_move *move, const struct partial_node *node)
{
	struct call_stack *stack = &thread->stack;
	struct call_event like = call_event_like(node);
	struct call_frame frame = { like.frame.function, .link = (uint8_t)like.frame.link,
				    .role = like.frame.is_stub ? ROLE_STUB : ROLE_ORDINARY };

	tracked_thread_set_clock(thread, &move->clock);
	if (move->is_exit) {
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

	if (if_shown(timeline, thread))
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
	struct partial_tree_options options = { .is_timed = true,
						.keeps_order = timeline->sink->wants_each };
	unsigned workers = pool_workers(session_pool(query->session));

	/* With CYC nearly every call is a move, and listing them only pays on another core. */
	if (!timeline->sink->count || (options.keeps_order && workers == 1))
		return true;
	timeline->host.partial_tree_summarizer =
		partial_tree_summarizer_create(session_trace(query->session), workers, options);
	return timeline->host.partial_tree_summarizer;
}

static bool follow_inlined(struct timeline *timeline)
{
	timeline->observer.frames.reveal = reveal;
	timeline->observer.run = run;
	return (timeline->inlined = inlined_frames_create(
			&timeline->tracker,
			timeline->sink->inlined == INLINED_ALL ? NULL : timeline->filter,
			tell_inlined));
}

bool timeline_replay(struct query *query, struct timeline_sink *sink, struct quality *quality,
		     struct error *err)
{
	AUTO(timeline_deinit)
	struct timeline timeline = {
		.observer = { { enter, leave }, reappear, change_cpu_task, NULL, ptwrite },
		.host = { between_chunks, .accepts = accepts, .merge = merge },
		.sink = sink,
		.filter = query->filter,
		.clock = trace_settings_clock(&session_trace(query->session)->settings),
		.err = err,
	};

	stack_tracker_init(&timeline.tracker, session_trace(query->session), &timeline.observer);
	if (!(sink->inlined ? follow_inlined(&timeline) : share_work(&timeline, query)))
		return error_no_memory(err);
	return replay_trace(query, &timeline.tracker, &timeline.host, quality, err);
}
