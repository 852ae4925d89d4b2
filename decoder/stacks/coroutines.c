/* The stacks of a thread that wait while another runs. */
#include "decoder/stacks/call_stack_parts.h"

enum {
	MOST_PARKED = 256,
	/* How far from the top of a parked stack a switch is looked for. */
	SWITCH_DEPTH = 16,
};

void stack_drop_parked(struct call_stack *stack)
{
	vector_for_each(parked, &stack->parked)
		vector_deinit(&parked->frames);
	vector_deinit(&stack->parked);
}

static struct parked_stack unpark(struct call_stack *stack, size_t index)
{
	struct parked_stack *items = stack->parked.items, taken = items[index];

	memmove(&items[index], &items[index + 1], (--stack->parked.count - index) * sizeof(*items));
	return taken;
}

/* Takes over the frames. */
static void park(struct call_stack *stack, struct parked_stack parked)
{
	if (stack->parked.count == MOST_PARKED)
		free(unpark(stack, 0).frames.items);
	if (!vector_push(&stack->parked, parked)) {
		free(parked.frames.items);
		stack->setup->failed = true;
	}
}

/* Makes `next` the running stack, and returns the one that was. */
static struct parked_stack exchange(struct call_stack *stack, struct parked_stack next)
{
	struct stack_observer *observer = stack->setup->observer;
	struct parked_stack left = { stack->frames, stack->presumed };

	stack_cut(stack, 0, LEFT_PARKED);
	stack->frames = next.frames;
	for (stack->frames.count = 0; stack->frames.count < next.frames.count;) {
		stack->frames.count++;
		call_stack_top(stack)->since = 0;
		observer->enter(observer, stack, call_stack_top(stack), ENTERED_AGAIN);
	}
	stack_doubt(stack, next.presumed);
	stack->setup->repairs.switches++;
	return left;
}

/*
 * The innermost frame of `function` among those near the top. Unless `address` is 0, it is in a
 * call that returns there.
 */
static size_t find_near_top(const struct call_frames *frames, const struct function *function,
			    uint64_t address)
{
	for (size_t i = frames->count; function && --i && frames->count - i <= SWITCH_DEPTH;)
		if (frames->items[i].function == function &&
		    (!address ||
		     (i + 1 < frames->count && frames->items[i + 1].return_address == address)))
			return i;
	return NO_FRAME;
}

/* Below the index returned, the running stack is not like `other` is below its frame `twin`. */
static size_t end_of_difference(const struct call_frames *own, const struct call_frames *other,
				size_t twin)
{
	for (size_t i = own->count - 1; i && twin; i--, twin--) {
		if (own->items[i].function != other->items[twin].function)
			return i + 1;
		if (own->items[i].return_address != other->items[twin].return_address)
			return i;
	}
	return NO_FRAME;
}

/*
 * The frames below the index returned would be others if a parked stack that fits were the one that
 * runs. Then that one is in truth this, so with `marks` its own become guesses too.
 */
static size_t compare_with_parked(struct call_stack *stack, uint64_t address, bool marks)
{
	size_t top = stack->frames.count - 1;
	const struct function *function = call_stack_top(stack)->function;
	/* A goroutine may have waited on another thread, whose stacks are not at hand. */
	size_t end = function_is_go_runtime(function) ? top : NO_FRAME;

	vector_for_each(parked, &stack->parked) {
		size_t twin = find_near_top(&parked->frames, function, address);
		size_t unlike = end_of_difference(&stack->frames, &parked->frames, twin);

		end = MAX(end, unlike);
		for (size_t i = 1; marks && unlike && i + top < twin + unlike; i++)
			if (!parked->frames.items[i].guess)
				parked->frames.items[i].guess = GUESS_OF_STACK;
	}
	return end;
}

void stack_guess_among_parked(struct call_stack *stack, uint64_t address)
{
	stack_guess(stack, 1, compare_with_parked(stack, address, true), GUESS_OF_STACK);
}

void stack_check_guess(struct call_stack *stack, uint64_t address)
{
	stack_settle(stack, compare_with_parked(stack, address, false));
}

/* Frame `index` of a stack that has just been resumed returns to `to`. */
static void return_from(struct call_stack *stack, size_t index, const struct code_point *to)
{
	stack_cut(stack, frames_called_one(&stack->frames, index), LEFT_BY_RETURN);
	if (frame_is_hole(call_stack_top(stack))) {
		stack_return_through_hole(stack, to);
		return;
	}
	stack_confirm_top(stack);
	stack_guess_among_parked(stack, to->address);
}

/* Schedulers are fair, as a rule, so among equals the one that has waited longest is next. */
bool stack_switch_by_return(struct call_stack *stack, const struct code_point *to)
{
	for (size_t i = 0; i < stack->parked.count; i++)
		if (vector_last(&stack->parked.items[i].frames)->return_address == to->address) {
			park(stack, exchange(stack, unpark(stack, i)));
			return_from(stack, stack->frames.count - 1, to);
			return true;
		}
	return false;
}

/* The scheduler ran on a stack of its own, and starts afresh each time. */
bool stack_switch_goroutine(struct call_stack *stack, const struct code_point *to)
{
	size_t waiting = stack->frames.count - 1;

	while (waiting && stack->frames.items[waiting].role != ROLE_GO_SUSPEND)
		waiting--;
	if (waiting)
		stack_cut(stack, waiting + 1, LEFT_BY_UNWINDING);
	if (stack_switch_by_return(stack, to))
		return true;
	if (call_stack_top(stack)->return_address == to->address)
		return_from(stack, stack->frames.count - 1, to);
	else if (to->is_entry ||
		 !frames_find_function(&stack->frames, stack->frames.count, to->function))
		stack_switch_to_new(stack, to);
	else
		return false; /* it has recovered from a panic */
	return true;
}

bool stack_switch_by_function(struct call_stack *stack, const struct function *function)
{
	for (size_t i = 0; i < stack->parked.count; i++)
		if (find_near_top(&stack->parked.items[i].frames, function, 0)) {
			park(stack, exchange(stack, unpark(stack, i)));
			return true;
		}
	return false;
}

/*
 * The two stacks are alike from the returning frame up. So the one that was wrongly taken to run
 * gets back the frames that it has lost, by taking them from the right one.
 */
bool stack_correct_switch(struct call_stack *stack, const struct code_point *to)
{
	size_t returning = stack->frames.count - 1;

	/* It may have jumped to a return thunk. */
	if (role_is_stub(call_stack_top(stack)->role) &&
	    call_stack_top(stack)->link == LINK_TAIL_CALL)
		returning--;
	for (size_t i = 0; i < stack->parked.count; i++) {
		const struct call_frames *frames = &stack->parked.items[i].frames;
		size_t twin = find_near_top(frames, stack->frames.items[returning].function, 0);
		size_t above = frames->count - twin - 1;

		if (!twin || frames->items[twin].return_address != to->address ||
		    stack->frames.count + above > call_stack_limit(stack))
			continue;
		stack_cut(stack, returning + 1, LEFT_BY_RETURN);
		call_stack_top(stack)->in_retpoline = false;

		struct parked_stack right = unpark(stack, i);

		right.frames.count = twin + 1;
		right.presumed = MIN(right.presumed, twin + 1);

		struct parked_stack wrong = exchange(stack, right);

		stack->setup->failed |=
			!call_frames_append(&wrong.frames, right.frames.items + twin + 1, above);
		park(stack, wrong);
		return_from(stack, twin, to);
		return true;
	}
	return false;
}

bool stack_may_switch_by_return(const struct call_stack *stack, struct return_targets targets)
{
	for (size_t i = 0; targets.last && i < stack->parked.count; i++) {
		const struct call_frames *frames = &stack->parked.items[i].frames;

		for (size_t j = frames->count - MIN(frames->count, SWITCH_DEPTH); j < frames->count;
		     j++)
			if (targets.first <= frames->items[j].return_address &&
			    frames->items[j].return_address <= targets.last)
				return true;
	}
	return false;
}

void stack_switch_to_new(struct call_stack *stack, const struct code_point *to)
{
	struct parked_stack fresh = { 0 };

	if (!vector_reserve(&fresh.frames, 2)) {
		stack->setup->failed = true;
		return;
	}
	park(stack, exchange(stack, fresh));
	stack_push_hole(stack, (struct call_frame){ 0 });
	stack_push(stack, (struct call_frame){ 0 }, to, entry_found_at(to));
}

void stack_park_from(struct call_stack *stack, size_t index)
{
	struct parked_stack parked = { 0 };
	size_t first = index + 1;

	/* The coroutine began where the switch jumped into it. */
	if (first >= stack->frames.count || stack->frames.items[first].link != LINK_TAIL_CALL)
		return;
	if (!vector_push(&parked.frames, (struct call_frame){ .link = LINK_HOLE }) ||
	    !call_frames_append(&parked.frames, &stack->frames.items[first],
				stack->frames.count - first)) {
		vector_deinit(&parked.frames);
		stack->setup->failed = true;
		return;
	}
	parked.frames.items[1] = (struct call_frame){ parked.frames.items[1].function };
	park(stack, parked);
	stack_cut(stack, first, LEFT_PARKED);
	stack->setup->repairs.switches++;
}
