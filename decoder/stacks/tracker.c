#include "decoder/stacks/tracker.h"

#include "decoder/stacks/thread_table.h"

void stack_ignore_exit(struct stack_observer *observer, struct call_stack *stack,
		       struct call_frame *frame, enum frame_exit how)
{
}

void stack_note_switch_in_caller(struct stack_observer *observer, struct call_stack *stack,
				 const struct call_frame *frame, const struct code_point *to)
{
	struct stack_tracker *tracker = CONTAINER_OF(stack->setup, struct stack_tracker, setup);

	if (!frame_is_switching_in(frame) || !to->function)
		return;

	struct code_point *caller =
		callers_insert(switch_in_callers_for(&tracker->switch_in_callers, frame),
			       (uintptr_t)frame->function);

	if (caller)
		*caller = *to;
	tracker->setup.failed |= !caller;
}

void switch_in_callers_deinit(struct switch_in_callers *callers)
{
	for (size_t i = 0; i < ARRAY_SIZE(callers->of); i++)
		callers_deinit(&callers->of[i]);
}

void stack_tracker_init(struct stack_tracker *tracker, const struct trace *trace,
			struct thread_observer *observer)
{
	*tracker = (struct stack_tracker){ { &observer->frames, trace->kernel_start },
					   trace,
					   observer,
					   .facts = { &trace->graph } };
}

bool stack_tracker_add_cursor(struct stack_tracker *tracker, struct stack_cursor *cursor)
{
	cursor->tracker = tracker;
	cursor->queue = &tracker->trace->queues.items[tracker->cursors.count];
	return vector_push(&tracker->cursors, cursor);
}

void stack_tracker_deinit(struct stack_tracker *tracker)
{
	stack_tracker_drop_threads(tracker);
	block_facts_deinit(&tracker->facts);
	open_forks_deinit(&tracker->forks);
	switch_in_callers_deinit(&tracker->switch_in_callers);
	vector_deinit(&tracker->cursors);
}

static uint64_t record_time(const struct stack_cursor *cursor, uint64_t ticks)
{
	const struct trace_settings *settings = &cursor->tracker->trace->settings;

	return settings->timed ? tsc_to_latest_ns(&settings->conversion, ticks) : END_OF_TIME;
}

static struct task task_of(const struct stack_cursor *cursor)
{
	return machine_task(cursor->tracker->trace->machine, cursor->cpu_task.pid,
			    cursor->cpu_task.tid, record_time(cursor, cursor->ticks));
}

/* With coarse timing, the last packet may be older than a mapping or than the exec that made it. */
static const struct mapping *find_later(const struct machine *machine, struct task task,
					uint64_t address, uint64_t time)
{
	enum { MOST_IDENTITIES = 4 };
	const struct mapping *mapping = address_space_find_later(task.space, address, time);

	for (int i = 0; !mapping && task.until != END_OF_TIME && i < MOST_IDENTITIES; i++) {
		task = machine_task(machine, task.pid, task.tid, task.until);
		mapping = address_space_find_later(task.space, address, time);
	}
	return mapping && mapping->executable ? mapping : NULL;
}

static struct code_point point_at(const struct stack_cursor *cursor, uint64_t address)
{
	const struct machine *machine = cursor->tracker->trace->machine;
	uint64_t time = record_time(cursor, cursor->ticks);
	struct task task = task_of(cursor);
	const struct mapping *mapping =
		address ? machine_find_mapping(machine, task.space, address, time) : NULL;

	if (!mapping && address && address < cursor->tracker->setup.kernel_start)
		mapping = find_later(machine, task, address, time);
	if (!mapping)
		return (struct code_point){ .address = address, .offset = address };

	uint64_t offset = mapping_offset_of(mapping, address);

	return code_point_in(image_function_at(mapping->image, offset), offset, address);
}

static void suspend(struct tracked_thread *thread, enum absence why, struct code_site at)
{
	thread->pending.kind = BRANCH_NONE;
	call_stack_suspend(&thread->stack, why, at);
}

static bool is_wanted(const struct stack_cursor *cursor)
{
	return cursor->is_in_window && stretch_holds(&cursor->tracker->stretch, cursor->thread);
}

static void set_cpu_task(struct stack_cursor *cursor)
{
	struct thread_observer *observer = cursor->tracker->observer;

	cursor->thread->cpu_task = cursor->cpu_task;
	cursor->thread->is_in_window = is_wanted(cursor);
	if (observer->change_cpu_task)
		observer->change_cpu_task(observer, cursor->thread);
}

/* Whether the cursor's thread is running, and on this cursor. */
static bool is_running(const struct stack_cursor *cursor)
{
	return cursor->thread && cursor->thread->cursor == cursor && !cursor->thread->stack.absence;
}

/* As at the edge of a window, this comes before a pending branch takes effect. */
static void pass_edge_of_stretch(struct stack_cursor *cursor)
{
	if (unlikely(cursor->tracker->stretch.end) && is_running(cursor) &&
	    cursor->thread->is_in_window != is_wanted(cursor))
		set_cpu_task(cursor);
}

static void begin_stack(struct stack_cursor *cursor, const struct code_point *at)
{
	struct call_stack *stack = &cursor->thread->stack;
	struct switch_in *switch_in = &stack->setup->switch_in;
	struct task task = task_of(cursor);

	stack->inherited = open_forks_take(&cursor->tracker->forks, &task);
	call_stack_resume(stack, at);
	if (!stack->frames.count || !call_stack_top(stack)->in_kernel || at->is_entry)
		return;
	/* The driver starts the trace in the same place for the first time as after a switch. */
	if (!switch_in->address)
		switch_in->address = at->address;
	stack->frames.items[0].is_switch_in = task.forked && at->address == switch_in->address;
}

static NO_INLINE void reappear(struct stack_cursor *cursor, const struct code_point *at)
{
	struct thread_observer *observer = cursor->tracker->observer;
	struct tracked_thread *thread = cursor->thread;

	if (!thread->stack.absence && thread->cursor->catch_up)
		thread->cursor->catch_up(thread->cursor);

	uint64_t since = thread->now;

	if (observer->leave_window && thread->is_in_window && !cursor->is_in_window)
		observer->leave_window(observer, thread);
	/* It cannot be in two places at once, so one of them is misattributed. */
	if (!thread->stack.absence)
		suspend(thread, ABSENCE_GAP, (struct code_site){ 0 });
	call_stack_prepare(&thread->stack, at);
	thread->cursor = cursor;
	thread->earlier = thread->now = MAX(thread->now, cursor->ticks);
	if (observer->reappear && thread->stack.frames.count)
		observer->reappear(observer, thread, since);
	set_cpu_task(cursor);
	thread->gap_cause = GAP_CAUSE_COUNT;
	thread->was_switched_out = thread->was_interrupted = false;
	if (thread->pending.kind != BRANCH_NONE && at->address == thread->stack.paused_at.address) {
		thread->stack.absence = ABSENCE_NONE;
		call_stack_branch(&thread->stack, thread->pending.kind, thread->pending.from, at);
	} else if (!thread->stack.frames.count) {
		begin_stack(cursor, at);
	} else {
		call_stack_resume(&thread->stack, at);
	}
	thread->pending.kind = BRANCH_NONE;
}

static bool is_under_way(const struct stack_cursor *cursor)
{
	return !is_running(cursor) || cursor->thread->pending.kind != BRANCH_NONE;
}

/* Once the parent is back in user space, its fork has been recorded. */
static void end_fork(struct tracked_thread *thread)
{
	struct stack_cursor *cursor = thread->cursor;

	if (likely(!thread->is_forking) || !thread->stack.frames.count ||
	    call_stack_top(&thread->stack)->in_kernel)
		return;
	thread->is_forking = false;
	open_forks_end(&cursor->tracker->forks, cursor->cpu_task.tid,
		       record_time(cursor, cursor->ticks));
}

static void arrive(struct stack_cursor *cursor, const struct code_point *at)
{
	struct tracked_thread *thread = cursor->thread;
	enum branch_kind kind = thread->pending.kind;

	if (is_running(cursor)) {
		thread->pending.kind = BRANCH_NONE;
		call_stack_branch(&thread->stack, kind, thread->pending.from, at);
	} else {
		reappear(cursor, at);
	}
	end_fork(thread);
}

static bool is_ready(struct stack_cursor *cursor)
{
	if (unlikely(!block_facts_reserve(&cursor->tracker->facts)))
		cursor->tracker->setup.failed = true;
	return cursor->thread && !cursor->tracker->setup.failed;
}

static void arrive_at_block(struct stack_cursor *cursor, uint32_t block)
{
	pass_edge_of_stretch(cursor);
	if (is_under_way(cursor)) {
		struct code_point at = block_fact_start(
			block_fact_of(&cursor->tracker->facts, block), cursor->bias);

		arrive(cursor, &at);
	}
	cursor->thread->now = MAX(cursor->thread->now, cursor->ticks);
}

void stack_cursor_arrive(struct stack_cursor *cursor, uint32_t step)
{
	if (is_ready(cursor))
		arrive_at_block(cursor, step_block(step));
}

void stack_cursor_arrive_at(struct stack_cursor *cursor, uint64_t address)
{
	if (!cursor->thread || cursor->tracker->setup.failed)
		return;
	pass_edge_of_stretch(cursor);
	if (is_under_way(cursor)) {
		struct code_point at = point_at(cursor, address);

		arrive(cursor, &at);
	}
	cursor->thread->now = MAX(cursor->thread->now, cursor->ticks);
}

static void set_out(struct stack_cursor *cursor, enum branch_kind kind, struct code_site from)
{
	cursor->thread->pending = (struct pending_branch){ (uint8_t)kind, from };
}

/* Returns the kind that the branch has for a stack. */
static NO_INLINE uint8_t note_fork(struct stack_cursor *cursor, struct code_site from)
{
	struct stack_tracker *tracker = cursor->tracker;

	cursor->thread->is_forking = true;
	tracker->setup.failed |=
		!open_forks_add(&tracker->forks, cursor->cpu_task.tid,
				record_time(cursor, cursor->ticks), &cursor->thread->stack, from);
	return BRANCH_SYSCALL;
}

/* A step that may leave its function, and the instructions of the plain or tagged up to it. */
struct turn {
	uint16_t step, instructions;
};

enum { STEPS_PER_BATCH = 256 };

/*
 * Which step is the next to turn cannot be predicted, so this loop has no branch on it. One more
 * turn than it counts holds the instructions of all such steps.
 */
static size_t find_turns(const uint8_t *plain, const uint32_t *steps, size_t count,
			 struct turn *turns)
{
	size_t found = 0;
	unsigned instructions = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		unsigned more = plain[step_itself(steps[i])];

		instructions += MAX(more, step_instructions(steps[i]));
		turns[found] = (struct turn){ (uint16_t)i, (uint16_t)instructions };
		found += !more;
	}
	turns[found].instructions = (uint16_t)instructions;
	return found;
}

static ALWAYS_INLINE void branch(struct call_stack *stack, enum branch_kind kind,
				 const struct block_fact *from, const struct block_fact *to,
				 uint64_t bias)
{
	struct code_point target = block_fact_start(to, bias);

	if (kind == BRANCH_CALL && call_stack_try_call(stack, block_fact_end(from, bias), &target))
		return;
	if (kind == BRANCH_RETURN && call_stack_try_return(stack, &target))
		return;
	if (block_fact_stays(from, (uint8_t)kind, to))
		return;

	/* A copy of its own keeps the other in registers. */
	struct code_point copy = target;

	call_stack_branch(stack, kind, block_fact_end(from, bias), &copy);
	if (kind == BRANCH_FAR_RETURN)
		end_fork(thread_of_stack(stack));
}

/* Follows `count` steps. `end` is that of all the steps at hand. */
static void follow_batch(struct stack_cursor *cursor, const uint32_t *steps, size_t count,
			 const uint32_t *end)
{
	struct tracked_thread *thread = cursor->thread;
	struct block_facts *facts = &cursor->tracker->facts;
	struct turn turns[STEPS_PER_BATCH + 1];
	const struct turn *last = turns + find_turns(facts->plain.items, steps, count, turns);
	uint64_t instructions = thread->instructions; /* but for those that the turns hold */
	struct thread_observer *observer = cursor->tracker->observer;
	const uint32_t *untold = observer->run && cursor->is_in_window ? steps : NULL;

	for (const struct turn *turn = turns; turn < last; turn++) {
		const uint32_t *step = &steps[turn->step];
		const struct block_fact *from =
			block_fact_of(facts, step_block(step_itself(*step)));
		uint8_t kind = from->branch[step_taken(*step)];

		if (unlikely(untold)) {
			observer->run(observer, thread, untold, (size_t)(step + 1 - untold));
			untold = step + 1;
		}
		instructions += step_tag(*step) == STEP_UNTAGGED ? from->insn_count : 0;
		thread->instructions = instructions + turn->instructions;
		if (unlikely(kind >= BRANCH_FORK)) {
			if (kind == BRANCH_NONE)
				continue;
			kind = note_fork(cursor, block_fact_end(from, cursor->bias));
		}
		if (unlikely(step + 1 == end))
			set_out(cursor, kind, block_fact_end(from, cursor->bias));
		else
			branch(&thread->stack, kind, from,
			       block_fact_of(facts, step_block(step_itself(step[1]))),
			       cursor->bias);
	}
	if (untold && untold < steps + count)
		observer->run(observer, thread, untold, (size_t)(steps + count - untold));
	thread->instructions = instructions + last->instructions;
}

bool stack_cursor_approach(struct stack_cursor *cursor, uint32_t step)
{
	if (!is_ready(cursor))
		return false;
	arrive_at_block(cursor, step_block(step_itself(step)));
	return !cursor->tracker->setup.failed;
}

void tracked_thread_set_clock(struct tracked_thread *thread, const struct path_clock *clock)
{
	struct stack_cursor *cursor = thread->cursor;

	if (clock->ticks > cursor->ticks) {
		thread->earlier = MAX(cursor->ticks, clock->earlier);
		cursor->ticks = clock->ticks;
	}
	thread->now = MAX(thread->now, clock->now);
}

void stack_cursor_advance(struct stack_cursor *cursor, const struct cursor_advance *advance)
{
	cursor->thread->pending = advance->pending;
	if (advance->paused_at.address)
		cursor->thread->stack.paused_at = advance->paused_at;
	cursor->bias = advance->bias;
	tracked_thread_set_clock(cursor->thread, &advance->clock);
	if (advance->pending.kind == BRANCH_FORK)
		cursor->thread->pending.kind = note_fork(cursor, advance->pending.from);
}

/* How many of the steps take the thread to an edge of the stretch, or else all. */
static size_t steps_to_edge(const struct stack_cursor *cursor, const uint32_t *steps, size_t count)
{
	const struct stack_tracker *tracker = cursor->tracker;
	uint64_t room = stretch_room(&tracker->stretch, cursor->thread);
	size_t taken = 0;

	if (likely(room == UINT64_MAX))
		return count;
	for (uint64_t sum = 0; sum < room && taken < count; taken++)
		sum += step_instructions(steps[taken])
			       ?: tracker->facts.graph->blocks[step_block(steps[taken])].insn_count;
	return taken;
}

void stack_cursor_steps(struct stack_cursor *cursor, const uint32_t *steps, size_t count)
{
	struct thread_observer *observer = cursor->tracker->observer;

	while (count && stack_cursor_approach(cursor, *steps)) {
		size_t piece = steps_to_edge(cursor, steps, count);

		if (observer->steps && cursor->is_in_window)
			observer->steps(observer, cursor->thread, steps, piece);
		for (size_t done = 0; done < piece; done += STEPS_PER_BATCH)
			follow_batch(cursor, steps + done, MIN(piece - done, STEPS_PER_BATCH),
				     steps + piece);
		steps += piece;
		count -= piece;
	}
}

/* The position that a mark gives. The bias of its code has been marked before it. */
static struct code_site site_of(const struct stack_cursor *cursor, const struct mark *mark)
{
	return (struct code_site){ mark->ip, mark->ip - cursor->bias };
}

struct pending_branch tracked_thread_position(const struct tracked_thread *thread)
{
	const struct stack_cursor *cursor = thread->cursor;

	if (thread->pending.kind != BRANCH_NONE)
		return thread->pending;
	if (thread->stack.absence)
		return (struct pending_branch){ BRANCH_NONE, thread->stack.paused_at };
	return (struct pending_branch){ BRANCH_NONE, { cursor->ip, cursor->ip - cursor->bias } };
}

void stack_tracker_note_steps(struct stack_tracker *tracker, const uint32_t *steps, size_t count)
{
	tracker->setup.failed |= !block_facts_reserve(&tracker->facts);
	for (size_t i = 0; i < count && !tracker->setup.failed; i++)
		block_fact_of(&tracker->facts, step_block(step_itself(steps[i])));
}

/* A queue of no CPU has an unknown task of its own. */
static struct thread_id id_of(const struct trace_queue *queue, const struct mark *mark)
{
	struct task task = { mark->task.pid, mark->task.tid,
			     .tid_generation = mark->task.tid_generation,
			     .pid_generation = mark->task.pid_generation };

	return thread_id_of(&task, queue->cpu < 0 ? ~queue->index : queue->cpu);
}

static void on_task(struct stack_cursor *cursor, const struct mark *mark)
{
	struct thread_observer *observer = cursor->tracker->observer;
	struct cpu_task cpu_task = { cursor->queue->cpu, mark->task.pid, mark->task.tid,
				     mark->task.comm };
	bool is_in_window = !(mark->flags & MARK_UNWANTED);
	struct thread_id id = id_of(cursor->queue, mark);
	bool is_same_thread = cursor->thread && cursor->thread->id.thread == id.thread;
	bool was_running = cursor->thread && is_running(cursor);

	if (is_same_thread && cpu_task.pid == cursor->cpu_task.pid &&
	    cpu_task.comm == cursor->cpu_task.comm && is_in_window == cursor->is_in_window)
		return;
	/* A call stays pending: it counts where its first instruction runs, as in a flat profile.
	 */
	if (was_running && mark->ip && !point_at(cursor, mark->ip).is_entry)
		stack_cursor_arrive_at(cursor, mark->ip);
	if (was_running)
		cursor->thread->now = MAX(cursor->thread->now, cursor->ticks);
	if (was_running && !is_same_thread) {
		if (mark->ip)
			call_stack_suspend(&cursor->thread->stack, ABSENCE_PAUSE,
					   site_of(cursor, mark));
		else
			suspend(cursor->thread, ABSENCE_GAP, site_of(cursor, mark));
		cursor->thread->was_switched_out = true;
	}
	if (observer->leave_window && cursor->is_in_window && !is_in_window && cursor->thread &&
	    cursor->thread->cursor == cursor)
		observer->leave_window(observer, cursor->thread);
	cursor->cpu_task = cpu_task;
	cursor->is_in_window = is_in_window;
	if (!is_same_thread)
		cursor->thread = stack_tracker_get(cursor->tracker, id);
	else if (was_running)
		set_cpu_task(cursor);
}

static void on_time(struct stack_cursor *cursor, const struct mark *mark)
{
	struct thread_observer *observer = cursor->tracker->observer;

	if (mark->time.charged && is_ready(cursor)) {
		const struct block_fact *fact =
			block_fact_of(&cursor->tracker->facts, mark->time.block);

		/* The block is the next to run, unless its charge could not be placed there. */
		if (fact->offset + cursor->bias == mark->ip)
			arrive_at_block(cursor, mark->time.block);
		else if (!is_running(cursor) ||
			 call_stack_top(&cursor->thread->stack)->function != fact->function)
			stack_cursor_arrive_at(cursor, mark->ip);
		if (observer->charge && !cursor->tracker->setup.failed)
			observer->charge(observer, cursor->thread, &mark->time);
	}
	if (mark->time.ticks > cursor->ticks && is_running(cursor))
		cursor->thread->earlier = cursor->ticks;
	cursor->ticks = MAX(cursor->ticks, mark->time.ticks);
}

static void on_end(struct stack_cursor *cursor, const struct mark *mark)
{
	struct tracked_thread *thread = cursor->thread;

	if (!is_running(cursor))
		return;
	thread->now = MAX(thread->now, cursor->ticks);
	if (thread->pending.kind == BRANCH_SYSCALL) {
		suspend(thread, ABSENCE_PAUSE, thread->pending.from);
		return;
	}
	stack_cursor_arrive_at(cursor, mark->ip);
	suspend(thread, ABSENCE_UNTRACED, site_of(cursor, mark));
}

/* A return to where nothing is mapped faults there, and says nothing about the callers. */
static void keep_frames_of_wild_return(struct stack_cursor *cursor, uint64_t target)
{
	if (is_running(cursor) && cursor->thread->pending.kind == BRANCH_RETURN &&
	    !point_at(cursor, target).function)
		cursor->thread->pending.kind = BRANCH_JUMP;
}

static void on_async(struct stack_cursor *cursor, const struct mark *mark)
{
	bool stays_in_user_space = mark->target < cursor->tracker->setup.kernel_start;

	keep_frames_of_wild_return(cursor, mark->ip);
	stack_cursor_arrive_at(cursor, mark->ip);
	if (!is_running(cursor))
		return;
	cursor->thread->was_interrupted = mark->flags & MARK_STOPS;
	if (mark->flags & MARK_STOPS)
		suspend(cursor->thread, ABSENCE_PAUSE, site_of(cursor, mark));
	else if (mark->flags & MARK_ABORT && stays_in_user_space)
		set_out(cursor, BRANCH_ABORT, site_of(cursor, mark));
	else
		set_out(cursor, BRANCH_INTERRUPT, site_of(cursor, mark));
}

static void on_gap(struct stack_cursor *cursor, const struct mark *mark)
{
	if (!cursor->thread || mark->flags & MARK_FLOW_INTACT)
		return;
	if (mark->ip)
		stack_cursor_arrive_at(cursor, mark->ip);
	if (cursor->thread->cursor != cursor)
		return;
	if (cursor->thread->gap_cause == GAP_CAUSE_COUNT)
		cursor->thread->gap_cause = mark->gap.cause;
	suspend(cursor->thread,
		mark->gap.symptom == GAP_MISSING_CODE ? ABSENCE_NO_CODE : ABSENCE_GAP,
		site_of(cursor, mark));
}

static void on_ptwrite(struct stack_cursor *cursor, const struct mark *mark)
{
	struct thread_observer *observer = cursor->tracker->observer;

	if (mark->ip)
		stack_cursor_arrive_at(cursor, mark->ip);
	if (observer->ptwrite && is_running(cursor) && !(mark->flags & MARK_BROKEN))
		observer->ptwrite(observer, cursor->thread, mark->item.value);
}

void stack_cursor_mark(struct stack_cursor *cursor, const struct mark *mark)
{
	cursor->ip = mark->ip;
	switch ((enum mark_kind)mark->kind) {
	case MARK_BIAS:
		cursor->bias = mark->bias;
		break;
	case MARK_TIME:
		on_time(cursor, mark);
		break;
	case MARK_RESUMED:
	case MARK_UNANNOUNCED:
		cursor->ticks = MAX(cursor->ticks, mark->time.ticks);
		break;
	case MARK_TASK:
		on_task(cursor, mark);
		break;
	case MARK_BEGIN:
		/* Only a PSB that finds tracing off ends it without a mark. */
		if (is_running(cursor))
			stack_cursor_break(cursor);
		break;
	case MARK_END:
		on_end(cursor, mark);
		break;
	case MARK_ASYNC:
		on_async(cursor, mark);
		break;
	case MARK_GAP:
		on_gap(cursor, mark);
		break;
	case MARK_PTWRITE:
		on_ptwrite(cursor, mark);
		break;
	default:
		break;
	}
}

void stack_cursor_break(struct stack_cursor *cursor)
{
	if (cursor->thread && cursor->thread->cursor == cursor)
		suspend(cursor->thread, ABSENCE_GAP, (struct code_site){ 0 });
}
