/* Entering and leaving frames, with all that the observer is to hear of it. */
#include "decoder/stacks/call_stack_parts.h"

const char *frame_link_name(enum frame_link link)
{
	static const char *const names[] = {
		[LINK_CALL] = "call",		[LINK_TAIL_CALL] = "tail_call",
		[LINK_COLD_PART] = "cold_part", [LINK_SIGNAL] = "signal",
		[LINK_SYSCALL] = "syscall",	[LINK_INTERRUPT] = "interrupt",
		[LINK_SAMPLE] = "sample",	[LINK_HOLE] = "hole",
	};

	return names[link];
}

bool call_frames_append(struct call_frames *frames, const struct call_frame *more, size_t count)
{
	if (!vector_reserve(frames, count))
		return false;
	memcpy(frames->items + frames->count, more, count * sizeof(*more));
	frames->count += count;
	return true;
}

/* A stack that cannot grow is as good as full. There is always room for a hole and a frame. */
bool stack_make_room(struct call_stack *stack, enum frame_link link)
{
	if (stack->frames.count < call_stack_limit(stack)) {
		if (vector_reserve(&stack->frames, 1))
			return true;
		stack->setup->failed = true;
	}
	if (link != LINK_TAIL_CALL && link != LINK_COLD_PART) {
		stack->excess++;
		stack->setup->repairs.calls_too_deep++;
	}
	return false;
}

void stack_push_hole(struct call_stack *stack, struct call_frame like)
{
	/* What is put on the hole must not take its place. */
	while (stack->frames.count + 2 > call_stack_limit(stack))
		stack_cut(stack, stack->frames.count - 1, LEFT_UNSEEN);
	if (!vector_reserve(&stack->frames, 2)) {
		stack->setup->failed = true;
		return;
	}
	stack->frames.items[stack->frames.count] =
		(struct call_frame){ .from = like.from,
				     .since = like.since,
				     .link = LINK_HOLE,
				     .is_switch_in = like.is_switch_in };
	stack_enter(stack, ENTERED_UNSEEN);
}

static void end_doubt(struct call_stack *stack, bool is_confirmed)
{
	struct stack_observer *observer = stack->setup->observer;

	stack->presumed--;
	if (observer->end_doubt)
		observer->end_doubt(observer, stack, call_stack_top(stack), is_confirmed);
}

void stack_cut(struct call_stack *stack, size_t count, enum frame_exit how)
{
	struct stack_observer *observer = stack->setup->observer;

	for (; stack->frames.count > count; stack->frames.count--) {
		observer->leave(observer, stack, call_stack_top(stack), how);
		if (stack->presumed == stack->frames.count)
			end_doubt(stack, false);
		stack->excess = 0;
	}
}

void stack_confirm_top(struct call_stack *stack)
{
	if (stack->presumed == stack->frames.count)
		end_doubt(stack, true);
	if (call_stack_top(stack)->guess == GUESS_OF_STACK)
		stack_settle(stack, stack->frames.count - 1);
}

void stack_doubt(struct call_stack *stack, size_t count)
{
	struct stack_observer *observer = stack->setup->observer;

	for (; stack->presumed < count; stack->presumed++)
		if (observer->doubt)
			observer->doubt(observer, stack, &stack->frames.items[stack->presumed]);
}

static void tell_of_guess(struct call_stack *stack, struct call_frame *changed)
{
	struct stack_observer *observer = stack->setup->observer;

	if (changed && observer->guess)
		observer->guess(observer, stack, changed);
}

void stack_guess(struct call_stack *stack, size_t first, size_t end, enum frame_guess why)
{
	struct call_frame *changed = NULL;

	for (size_t i = end; i-- > first;) {
		struct call_frame *frame = &stack->frames.items[i];

		if (!frame->guess)
			changed = frame;
		if (frame->guess != GUESS_OF_DEPTH)
			frame->guess = why & 3;
	}
	stack->setup->repairs.presumptions += first < end;
	tell_of_guess(stack, changed);
}

void stack_settle(struct call_stack *stack, size_t first)
{
	struct call_frame *changed = NULL;

	for (size_t i = stack->frames.count; i-- > first;)
		if (stack->frames.items[i].guess == GUESS_OF_STACK) {
			changed = &stack->frames.items[i];
			changed->guess = GUESS_NONE;
		}
	tell_of_guess(stack, changed);
}

void stack_replace_top(struct call_stack *stack, const struct code_point *to, enum frame_entry how)
{
	struct call_frame *top = call_stack_top(stack);
	uint64_t excess = stack->excess;

	stack_cut(stack, stack->frames.count - 1, excess ? LEFT_UNSEEN : LEFT_BY_RETURN);
	*top = (struct call_frame){ to->function,
				    top->from,
				    top->return_address,
				    .link = top->link,
				    .role = to->role,
				    .in_kernel = stack_in_kernel(stack, to),
				    .by_indirect_jump = top->by_indirect_jump };
	stack_enter(stack, how);
	stack->excess = excess;
}

static void fill(struct call_stack *stack, const struct call_frame *hole)
{
	struct stack_observer *observer = stack->setup->observer;

	if (observer->fill)
		observer->fill(observer, hole, call_stack_top(stack));
}

void stack_come_back_to(struct call_stack *stack, size_t index, enum frame_exit how)
{
	size_t above = index + 1;

	while (above < stack->frames.count && !frame_is_hole(&stack->frames.items[above]))
		above++;
	if (above == stack->frames.count) {
		stack_cut(stack, index + 1, how);
	} else {
		struct call_frame hole = stack->frames.items[above];

		stack_cut(stack, above, how);
		stack_cut(stack, index + 1, LEFT_UNSEEN);
		fill(stack, &hole);
	}
	stack_confirm_top(stack);
}

bool stack_inherit(struct call_stack *stack, const struct code_point *at, uint64_t since)
{
	struct inherited_stack *inherited = &stack->inherited;

	if (!inherited->frames.count || at->address != inherited->site.address)
		return false;
	if (!vector_reserve(&stack->frames, inherited->frames.count)) {
		stack->setup->failed = true;
		return false;
	}
	stack_cut(stack, 0, LEFT_UNSEEN);
	vector_for_each(frame, &inherited->frames) {
		frame->since = since;
		frame->context = 0;
		stack->frames.items[stack->frames.count] = *frame;
		stack_enter(stack, ENTERED_UNSEEN);
	}
	stack_doubt(stack, inherited->presumed);
	vector_deinit(&inherited->frames);
	return true;
}

void stack_learn(struct call_stack *stack, const struct code_point *to)
{
	struct call_frame hole = *call_stack_top(stack);

	/* What has only just begun has called nothing. */
	if (code_point_takes_call(to)) {
		stack_push_unexplained(stack, to);
		return;
	}
	if (stack_inherit(stack, to, hole.since)) {
		fill(stack, &hole);
		return;
	}
	stack_cut(stack, stack->frames.count - 1, LEFT_UNSEEN);
	stack_push_hole(stack, hole);
	stack_push(stack, (struct call_frame){ .since = hole.since }, to, ENTERED_UNSEEN);
	fill(stack, &hole);
	stack->setup->repairs.learnt_frames++;
}

size_t frames_find_return(const struct call_frames *frames, size_t end, uint64_t address)
{
	while (end-- > 1)
		if (frames->items[end].return_address == address)
			return frames_called_one(frames, end);
	return NO_FRAME;
}

size_t frames_find_function(const struct call_frames *frames, size_t end,
			    const struct function *function)
{
	while (function && end-- > 1)
		if (frames->items[end].function == function)
			return end;
	return NO_FRAME;
}
