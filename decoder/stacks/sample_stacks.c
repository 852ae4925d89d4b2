#include "decoder/stacks/sample_stacks.h"

enum { LONGEST_SWITCH_IN = 32 };

/* A frame's context is its indentation. Only those that a listing of calls shows add to it. */
static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	bool is_called = frame->link == LINK_CALL
				 ? frame->return_address != 0
				 : frame->link >= LINK_SIGNAL && frame->link != LINK_HOLE;

	frame->context = frame == stack->frames.items ? 0 : frame[-1].context + is_called;
}

bool sample_stacks_reach(struct sample_stacks *stacks, const struct path_position *position)
{
	struct path_reader *reader = &stacks->readers.items[position->queue];
	const struct path *path = position->chunk->path;

	if (!reader->path)
		path_reader_open(reader, position->chunk);
	while (reader->mark < position->mark) {
		const struct mark *mark = path_reader_take_mark(reader);

		if (stacks->keeps_to_windows && mark->kind == MARK_TASK &&
		    mark->flags & MARK_UNWANTED) {
			stack_cursor_break(&reader->cursor);
			reader->cursor.thread = NULL;
		}
	}
	path_reader_take_steps(reader, position->step);
	if (position->mark == path->marks.count)
		reader->path = NULL;
	return !stacks->tracker.setup.failed;
}

/* NULL if the thread has no frames. */
static const struct call_stack *stack_at(struct sample_stacks *stacks,
					 const struct path_position *position,
					 const struct sample *sample)
{
	struct stack_cursor *cursor = &stacks->readers.items[position->queue].cursor;
	const struct path *path = position->chunk->path;

	if (position->step < path->marks.items[position->mark].step)
		stack_cursor_arrive(cursor, path->steps.items[position->step]);
	else if (position->is_tracing && sample->ip.address)
		stack_cursor_arrive_at(cursor, sample->ip.address);
	return cursor->thread && cursor->thread->stack.frames.count ? &cursor->thread->stack : NULL;
}

uint32_t sample_stacks_depth(struct sample_stacks *stacks, const struct path_position *position,
			     const struct sample *sample)
{
	const struct call_stack *stack = stack_at(stacks, position, sample);

	return (stack ? call_stack_top(stack)->context : 0) + !!(sample->trace->flags & FLAG_CALL);
}

/* Where the frame below `callee` is. False if that is not known, or is not to be shown. */
static bool describe_caller(const struct call_stack *stack, const struct call_frame *callee,
			    struct frame *frame)
{
	const struct call_frame *caller = callee - 1;
	const struct function *function = caller->function;
	struct code_site site = callee->from;
	bool is_at_null =
		!function && (callee->link == LINK_INTERRUPT || callee->link == LINK_SIGNAL);

	/* A hook runs once the return address of its caller has left the stack. */
	if ((!site.address && !is_at_null) || caller->link == LINK_HOLE ||
	    callee->link == LINK_COLD_PART || callee->role == ROLE_RETURN_HOOK)
		return false;
	*frame = (struct frame){
		.place = { site.address, function ? site.offset : site.address,
			   function ? function->image : NULL },
		.origin = call_stack_infers(stack, caller) || callee->is_switch_in ? FRAME_INFERRED
										   : FRAME_TRACED,
		.cpumode = caller->in_kernel ? PERF_CPUMODE_KERNEL : PERF_CPUMODE_USER,
		.is_return_address = callee->link < LINK_SIGNAL || callee->link == LINK_SYSCALL,
		.made_tail_call = callee->link == LINK_TAIL_CALL,
	};
	return true;
}

/* Infers the frames in the hole below `callee` from earlier switches. Returns their count. */
static size_t describe_switch_in(struct sample_stacks *stacks, const struct call_frame *callee,
				 struct frame *frames)
{
	const struct call_frame *hole = callee - 1;
	const struct function *function = callee->function;
	const struct function *scheduler = hole->from.address ? hole[-1].function : NULL;
	const struct code_point *caller;
	size_t count = 0;

	while (function != scheduler && count < LONGEST_SWITCH_IN &&
	       (caller = callers_find(
			switch_in_callers_for(&stacks->tracker.switch_in_callers, callee),
			(uintptr_t)function))) {
		function = caller->function;
		frames[count++] =
			(struct frame){ { caller->address, caller->offset, function->image },
					FRAME_INFERRED,
					PERF_CPUMODE_KERNEL,
					.is_return_address = true };
	}
	return !scheduler || function == scheduler ? count : 0;
}

/* The sample lies in the frame with index `top`. `stack` may be NULL. */
static const struct stack *make_stack(struct sample_stacks *stacks, const struct call_stack *stack,
				      size_t top, const struct sample *sample, size_t most)
{
	struct frame *frames = stacks->frames.items;
	size_t count = 1;

	frames[0] = (struct frame){ sample->ip, FRAME_TRACED, sample->cpumode };
	for (size_t i = top; stack && i && count <= most; i--) {
		const struct call_frame *callee = &stack->frames.items[i];
		size_t inferred = frame_is_switching_in(callee)
					  ? describe_switch_in(stacks, callee, &frames[count])
					  : 0;

		count += inferred ? inferred : describe_caller(stack, callee, &frames[count]);
		i -= inferred && i > 1; /* they stand for the hole */
	}
	stacks->stack = (struct stack){ frames, MIN(count, most),
					count > most ? STACK_CUT_BY_OPTION : STACK_NOT_CUT };
	return &stacks->stack;
}

const struct stack *sample_stacks_get(struct sample_stacks *stacks,
				      const struct path_position *position,
				      const struct sample *sample)
{
	const struct call_stack *stack = stack_at(stacks, position, sample);

	return make_stack(stacks, stack, stack ? stack->frames.count - 1 : 0, sample,
			  stacks->most_traced);
}

/*
 * The frame in which the sample's interrupt struck, or 0. By the time of its record, the trace has
 * either stopped there or gone on into the handler.
 */
static size_t find_interrupted(const struct call_stack *stack, const struct sample *sample)
{
	const struct call_frame *frames = stack->frames.items;
	const struct place *ip = &sample->ip;

	if (!ip->image || !stack->frames.count || stack->absence > ABSENCE_PAUSE)
		return 0;

	const struct function *function = image_function_at(ip->image, ip->offset);
	size_t top = stack->frames.count - 1;

	for (size_t i = top; i && frames[i].in_kernel; i--)
		if (frames[i].link == LINK_INTERRUPT && frames[i - 1].function == function)
			return i - 1;
	return frames[top].function == function ? top : 0;
}

static size_t count_certain(const struct stack *stack)
{
	size_t count = 0;

	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		/* A frame pointer that has gone astray gives addresses without code. */
		if (frame->is_doubtful || !frame->place.image)
			break;
		count += !frame->made_tail_call && !frame_is_inferred(frame);
	}
	return count;
}

const struct stack *sample_stacks_improve(struct sample_stacks *stacks, const struct sample *sample)
{
	const struct tracked_thread *thread =
		stack_tracker_find(&stacks->tracker, thread_number(sample->task, sample->cpu));
	size_t top = thread ? find_interrupted(&thread->stack, sample) : 0;

	if (!top)
		return sample->stack;

	const struct stack *traced =
		make_stack(stacks, &thread->stack, top, sample,
			   sample->stack ? stacks->most_recorded : stacks->most_traced);

	/* A trace that began in mid-call may know fewer callers than the sample does. */
	return sample->stack && count_certain(sample->stack) > count_certain(traced) ? sample->stack
										     : traced;
}

bool sample_stacks_init(struct sample_stacks *stacks, const struct trace *trace, size_t most_traced,
			size_t most_recorded)
{
	*stacks = (struct sample_stacks){
		.observer = { { enter, stack_ignore_exit, .reveal = stack_note_switch_in_caller } },
		.most_traced = most_traced ? MIN(most_traced, MOST_FRAMES) : MOST_FRAMES,
		.most_recorded = most_recorded ? MIN(most_recorded, MOST_FRAMES) : MOST_FRAMES,
	};
	stack_tracker_init(&stacks->tracker, trace, &stacks->observer);
	if (!vector_extend_to(&stacks->readers, trace->queues.count))
		return false;
	for (size_t i = 0; i < trace->queues.count; i++)
		if (!stack_tracker_add_cursor(&stacks->tracker, &stacks->readers.items[i].cursor))
			return false;
	return vector_reserve(&stacks->frames, MOST_FRAMES + 1 + LONGEST_SWITCH_IN);
}

void sample_stacks_deinit(struct sample_stacks *stacks)
{
	stack_tracker_deinit(&stacks->tracker);
	vector_deinit(&stacks->readers);
	vector_deinit(&stacks->frames);
}
