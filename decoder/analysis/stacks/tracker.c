#include "decoder/analysis/stacks/tracker.h"

void stack_ignore_exit(struct stack_observer *observer, struct call_stack *stack,
		       struct call_frame *frame, enum frame_exit how)
{
}

void stack_tracker_init(struct stack_tracker *tracker, const struct trace *trace,
			struct thread_observer *observer)
{
	*tracker = (struct stack_tracker){
		{ &observer->frames, trace->kernel_start }, trace, observer, { &trace->graph }
	};
}

void stack_tracker_finish(struct stack_tracker *tracker)
{
	map_for_each(entry, &tracker->threads)
		if (entry->value)
			call_stack_end(&entry->value->stack);
}

void stack_tracker_deinit(struct stack_tracker *tracker)
{
	map_for_each(entry, &tracker->threads) {
		if (entry->value)
			call_stack_deinit(&entry->value->stack);
		free(entry->value);
	}
	tracked_threads_deinit(&tracker->threads);
	block_facts_deinit(&tracker->facts);
	open_forks_deinit(&tracker->forks);
}

static uint64_t record_time(const struct stack_lane *lane, uint64_t ticks)
{
	const struct trace_settings *settings = &lane->tracker->trace->settings;

	return settings->timed ? tsc_to_latest_ns(&settings->conversion, ticks) : END_OF_TIME;
}

static struct task task_of(const struct stack_lane *lane)
{
	return machine_task(lane->tracker->trace->machine, lane->owner.pid, lane->owner.tid,
			    record_time(lane, lane->ticks));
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
	return mapping;
}

static struct code_point point_at(const struct stack_lane *lane, uint64_t address)
{
	const struct machine *machine = lane->tracker->trace->machine;
	uint64_t time = record_time(lane, lane->ticks);
	struct task task = task_of(lane);
	const struct mapping *mapping =
		address ? machine_find_mapping(machine, task.space, address, time) : NULL;

	if (!mapping && address && address < lane->tracker->setup.kernel_start)
		mapping = find_later(machine, task, address, time);
	if (!mapping)
		return (struct code_point){ .address = address, .offset = address };

	uint64_t offset = mapping_offset_of(mapping, address);

	return block_facts_point(&lane->tracker->facts, image_function_at(mapping->image, offset),
				 offset, address);
}

static void suspend(struct tracked_thread *thread, enum absence why, struct code_site at)
{
	thread->pending.kind = BRANCH_NONE;
	call_stack_suspend(&thread->stack, why, at);
}

static void set_owner(struct stack_lane *lane)
{
	struct thread_observer *observer = lane->tracker->observer;

	lane->thread->owner = lane->owner;
	lane->thread->is_in_window = lane->is_in_window;
	if (observer->change_owner)
		observer->change_owner(observer, lane->thread);
}

/* Whether the lane's thread is running, and on this lane. */
static bool is_running(const struct stack_lane *lane)
{
	return lane->thread && lane->thread->lane == lane && !lane->thread->stack.absence;
}

static void begin_stack(struct stack_lane *lane, const struct code_point *at)
{
	struct call_stack *stack = &lane->thread->stack;
	struct switch_in *switch_in = &stack->setup->switch_in;
	struct task task = task_of(lane);

	stack->inherited = open_forks_take(&lane->tracker->forks, &task);
	call_stack_resume(stack, at);
	if (!stack->frames.count || !call_stack_top(stack)->in_kernel || at->is_entry)
		return;
	/* The driver starts the trace in the same place for the first time as after a switch. */
	if (!switch_in->address)
		switch_in->address = at->address;
	stack->frames.items[0].is_switch_in = task.forked && at->address == switch_in->address;
}

static NO_INLINE void reappear(struct stack_lane *lane, const struct code_point *at)
{
	struct thread_observer *observer = lane->tracker->observer;
	struct tracked_thread *thread = lane->thread;

	if (!thread->stack.absence && thread->lane->catch_up)
		thread->lane->catch_up(thread->lane);

	uint64_t since = thread->now;

	/* It cannot be in two places at once, so one of them is misattributed. */
	if (!thread->stack.absence)
		suspend(thread, ABSENCE_GAP, (struct code_site){ 0 });
	call_stack_prepare(&thread->stack, at);
	thread->lane = lane;
	thread->earlier = thread->now = MAX(thread->now, lane->ticks);
	if (observer->reappear && thread->stack.frames.count)
		observer->reappear(observer, thread, since);
	set_owner(lane);
	thread->gap_cause = GAP_CAUSE_COUNT;
	thread->was_switched_out = false;
	if (thread->pending.kind != BRANCH_NONE && at->address == thread->stack.paused_at.address) {
		thread->stack.absence = ABSENCE_NONE;
		call_stack_branch(&thread->stack, thread->pending.kind, thread->pending.from, at);
	} else if (!thread->stack.frames.count) {
		begin_stack(lane, at);
	} else {
		call_stack_resume(&thread->stack, at);
	}
	thread->pending.kind = BRANCH_NONE;
}

static bool is_under_way(const struct stack_lane *lane)
{
	return !is_running(lane) || lane->thread->pending.kind != BRANCH_NONE;
}

static void arrive(struct stack_lane *lane, const struct code_point *at)
{
	struct tracked_thread *thread = lane->thread;
	enum branch_kind kind = thread->pending.kind;

	if (!is_running(lane)) {
		reappear(lane, at);
		return;
	}
	thread->pending.kind = BRANCH_NONE;
	call_stack_branch(&thread->stack, kind, thread->pending.from, at);
}

static bool is_ready(struct stack_lane *lane)
{
	if (unlikely(!block_facts_reserve(&lane->tracker->facts)))
		lane->tracker->setup.failed = true;
	return lane->thread && !lane->tracker->setup.failed;
}

static void arrive_at_block(struct stack_lane *lane, uint32_t block)
{
	if (is_under_way(lane)) {
		struct code_point at =
			block_fact_start(block_fact_of(&lane->tracker->facts, block), lane->bias);

		arrive(lane, &at);
	}
	lane->thread->now = MAX(lane->thread->now, lane->ticks);
}

void stack_lane_arrive(struct stack_lane *lane, uint32_t step)
{
	if (is_ready(lane))
		arrive_at_block(lane, step_block(step));
}

void stack_lane_arrive_at(struct stack_lane *lane, uint64_t address)
{
	if (!lane->thread || lane->tracker->setup.failed)
		return;
	if (is_under_way(lane)) {
		struct code_point at = point_at(lane, address);

		arrive(lane, &at);
	}
	lane->thread->now = MAX(lane->thread->now, lane->ticks);
}

static void set_out(struct stack_lane *lane, enum branch_kind kind, struct code_site from)
{
	lane->thread->pending = (struct pending_branch){ (uint8_t)kind, from };
}

/* Returns the kind that the branch has for a stack. */
static NO_INLINE uint8_t note_fork(struct stack_lane *lane, struct code_site from)
{
	struct stack_tracker *tracker = lane->tracker;

	tracker->setup.failed |=
		!open_forks_add(&tracker->forks, lane->owner.tid, record_time(lane, lane->ticks),
				&lane->thread->stack, from);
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
}

/* Follows `count` steps. `end` is that of all the steps at hand. */
static void follow_batch(struct stack_lane *lane, const uint32_t *steps, size_t count,
			 const uint32_t *end)
{
	struct tracked_thread *thread = lane->thread;
	struct block_facts *facts = &lane->tracker->facts;
	struct turn turns[STEPS_PER_BATCH + 1];
	const struct turn *last = turns + find_turns(facts->plain.items, steps, count, turns);
	uint64_t instructions = thread->instructions; /* but for those that the turns hold */

	for (const struct turn *turn = turns; turn < last; turn++) {
		const uint32_t *step = &steps[turn->step];
		const struct block_fact *from =
			block_fact_of(facts, step_block(step_itself(*step)));
		uint8_t kind = from->branch[step_taken(*step)];

		instructions += step_tag(*step) == STEP_UNTAGGED ? from->insn_count : 0;
		thread->instructions = instructions + turn->instructions;
		if (unlikely(kind >= BRANCH_FORK)) {
			if (kind == BRANCH_NONE)
				continue;
			kind = note_fork(lane, block_fact_end(from, lane->bias));
		}
		if (unlikely(step + 1 == end))
			set_out(lane, kind, block_fact_end(from, lane->bias));
		else
			branch(&thread->stack, kind, from,
			       block_fact_of(facts, step_block(step_itself(step[1]))), lane->bias);
	}
	thread->instructions = instructions + last->instructions;
}

bool stack_lane_approach(struct stack_lane *lane, uint32_t step)
{
	if (!is_ready(lane))
		return false;
	arrive_at_block(lane, step_block(step_itself(step)));
	return !lane->tracker->setup.failed;
}

void tracked_thread_set_clock(struct tracked_thread *thread, const struct path_clock *clock)
{
	struct stack_lane *lane = thread->lane;

	if (clock->ticks > lane->ticks) {
		thread->earlier = MAX(lane->ticks, clock->earlier);
		lane->ticks = clock->ticks;
	}
	thread->now = MAX(thread->now, clock->now);
}

void stack_lane_leap(struct stack_lane *lane, const struct lane_leap *leap)
{
	lane->thread->pending = leap->pending;
	if (leap->paused_at.address)
		lane->thread->stack.paused_at = leap->paused_at;
	lane->bias = leap->bias;
	tracked_thread_set_clock(lane->thread, &leap->clock);
	if (leap->pending.kind == BRANCH_FORK)
		lane->thread->pending.kind = note_fork(lane, leap->pending.from);
}

void stack_lane_steps(struct stack_lane *lane, const uint32_t *steps, size_t count)
{
	if (!count || !stack_lane_approach(lane, *steps))
		return;

	struct thread_observer *observer = lane->tracker->observer;
	size_t batch = observer->run ? 1 : STEPS_PER_BATCH;

	for (size_t done = 0; done < count; done += batch) {
		if (observer->run)
			observer->run(observer, lane->thread, step_block(steps[done]));
		follow_batch(lane, steps + done, MIN(count - done, batch), steps + count);
	}
}

/* The position that a mark gives. The bias of its code has been marked before it. */
static struct code_site site_of(const struct stack_lane *lane, const struct mark *mark)
{
	return (struct code_site){ mark->ip, mark->ip - lane->bias };
}

const struct tracked_thread *stack_tracker_find(const struct stack_tracker *tracker,
						uint64_t thread)
{
	struct tracked_thread **slot = tracked_threads_find(&tracker->threads, thread);

	return slot ? *slot : NULL;
}

static struct tracked_thread *find_thread(struct stack_tracker *tracker, struct thread_id id)
{
	struct tracked_thread **slot = tracked_threads_insert(&tracker->threads, id.thread);

	if (slot && !*slot && (*slot = malloc(sizeof(**slot))))
		**slot = (struct tracked_thread){
			.stack = { &tracker->setup, .absence = ABSENCE_GAP },
			.number = (uint32_t)tracker->threads.entries.count - 1,
			.id = id,
			.pending.kind = BRANCH_NONE,
		};
	tracker->setup.failed |= !slot || !*slot;
	return slot ? *slot : NULL;
}

/* A queue of no CPU has an unknown task of its own. */
static struct thread_id id_of(const struct trace_queue *queue, const struct mark *mark)
{
	struct task task = { mark->task.pid, mark->task.tid,
			     .tid_generation = mark->task.tid_generation,
			     .pid_generation = mark->task.pid_generation };

	return thread_id_of(&task, queue->cpu < 0 ? ~queue->index : queue->cpu);
}

static void on_task(struct stack_lane *lane, const struct mark *mark)
{
	struct owner owner = { lane->queue->cpu, mark->task.pid, mark->task.tid, mark->task.comm };
	bool is_in_window = !(mark->flags & MARK_UNWANTED);
	struct thread_id id = id_of(lane->queue, mark);
	bool is_same_thread = lane->thread && lane->thread->id.thread == id.thread;
	bool was_running = lane->thread && is_running(lane);

	if (is_same_thread && owner.pid == lane->owner.pid && owner.comm == lane->owner.comm &&
	    is_in_window == lane->is_in_window)
		return;
	/* A call stays pending: it counts where its first instruction runs, as in a flat profile.
	 */
	if (was_running && mark->ip && !point_at(lane, mark->ip).is_entry)
		stack_lane_arrive_at(lane, mark->ip);
	if (was_running && !is_same_thread) {
		if (mark->ip)
			call_stack_suspend(&lane->thread->stack, ABSENCE_PAUSE,
					   site_of(lane, mark));
		else
			suspend(lane->thread, ABSENCE_GAP, site_of(lane, mark));
		lane->thread->was_switched_out = true;
	}
	lane->owner = owner;
	lane->is_in_window = is_in_window;
	if (!is_same_thread)
		lane->thread = find_thread(lane->tracker, id);
	else if (was_running)
		set_owner(lane);
}

static void on_time(struct stack_lane *lane, const struct mark *mark)
{
	struct thread_observer *observer = lane->tracker->observer;

	if (mark->time.charged && is_ready(lane)) {
		const struct block_fact *fact =
			block_fact_of(&lane->tracker->facts, mark->time.block);

		/* The block is the next to run, unless its charge could not be placed there. */
		if (fact->offset + lane->bias == mark->ip)
			arrive_at_block(lane, mark->time.block);
		else if (!is_running(lane) ||
			 call_stack_top(&lane->thread->stack)->function != fact->function)
			stack_lane_arrive_at(lane, mark->ip);
		if (observer->charge && !lane->tracker->setup.failed)
			observer->charge(observer, lane->thread, mark->time.block,
					 mark->time.charged);
	}
	if (mark->time.ticks > lane->ticks && is_running(lane))
		lane->thread->earlier = lane->ticks;
	lane->ticks = MAX(lane->ticks, mark->time.ticks);
}

static void on_end(struct stack_lane *lane, const struct mark *mark)
{
	struct tracked_thread *thread = lane->thread;

	if (!is_running(lane))
		return;
	thread->now = MAX(thread->now, lane->ticks);
	if (thread->pending.kind == BRANCH_SYSCALL) {
		suspend(thread, ABSENCE_PAUSE, thread->pending.from);
		return;
	}
	stack_lane_arrive_at(lane, mark->ip);
	suspend(thread, ABSENCE_UNTRACED, site_of(lane, mark));
}

static void on_async(struct stack_lane *lane, const struct mark *mark)
{
	bool stays_in_user_space = mark->target < lane->tracker->setup.kernel_start;

	stack_lane_arrive_at(lane, mark->ip);
	if (!is_running(lane))
		return;
	if (mark->flags & MARK_STOPS)
		suspend(lane->thread, ABSENCE_PAUSE, site_of(lane, mark));
	else if (mark->flags & MARK_ABORT && stays_in_user_space)
		set_out(lane, BRANCH_ABORT, site_of(lane, mark));
	else
		set_out(lane, BRANCH_INTERRUPT, site_of(lane, mark));
}

static void on_gap(struct stack_lane *lane, const struct mark *mark)
{
	if (!lane->thread || mark->flags & MARK_FLOW_INTACT)
		return;
	if (mark->ip)
		stack_lane_arrive_at(lane, mark->ip);
	if (lane->thread->lane != lane)
		return;
	if (lane->thread->gap_cause == GAP_CAUSE_COUNT)
		lane->thread->gap_cause = mark->gap.cause;
	suspend(lane->thread, mark->gap.symptom == GAP_MISSING_CODE ? ABSENCE_NO_CODE : ABSENCE_GAP,
		site_of(lane, mark));
}

static void on_ptwrite(struct stack_lane *lane, const struct mark *mark)
{
	struct thread_observer *observer = lane->tracker->observer;

	if (mark->ip)
		stack_lane_arrive_at(lane, mark->ip);
	if (observer->ptwrite && is_running(lane) && !(mark->flags & MARK_BROKEN))
		observer->ptwrite(observer, lane->thread, mark->item.value);
}

void stack_lane_mark(struct stack_lane *lane, const struct mark *mark)
{
	switch ((enum mark_kind)mark->kind) {
	case MARK_BIAS:
		lane->bias = mark->bias;
		break;
	case MARK_TIME:
		on_time(lane, mark);
		break;
	case MARK_RESUMED:
		lane->ticks = MAX(lane->ticks, mark->time.ticks);
		break;
	case MARK_TASK:
		on_task(lane, mark);
		break;
	case MARK_BEGIN:
		/* Only a PSB that finds tracing off ends it without a mark. */
		if (is_running(lane))
			stack_lane_break(lane);
		break;
	case MARK_END:
		on_end(lane, mark);
		break;
	case MARK_ASYNC:
		on_async(lane, mark);
		break;
	case MARK_GAP:
		on_gap(lane, mark);
		break;
	case MARK_PTWRITE:
		on_ptwrite(lane, mark);
		break;
	default:
		break;
	}
}

void stack_lane_break(struct stack_lane *lane)
{
	if (lane->thread && lane->thread->lane == lane)
		suspend(lane->thread, ABSENCE_GAP, (struct code_site){ 0 });
}
