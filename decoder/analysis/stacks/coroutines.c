/* The stacks of a thread that wait while another runs. */
#include "decoder/analysis/stacks/call_stack_parts.h"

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

static void return_from(struct call_stack *stack, size_t index, const struct code_point *to)
{
	stack_cut(stack, index, LEFT_BY_RETURN);
	if (frame_is_hole(call_stack_top(stack)))
		stack_return_through_hole(stack, to);
	else
		stack_confirm_top(stack);
}

bool stack_switch_by_return(struct call_stack *stack, const struct code_point *to)
{
	size_t oldest = 0, matches = 0;

	/*
	 * Schedulers are fair, as a rule, so among equals the one that has waited longest is next.
	 */
	for (size_t i = stack->parked.count; i--;)
		if (vector_last(&stack->parked.items[i].frames)->return_address == to->address) {
			oldest = i;
			matches++;
		}
	if (!matches)
		return false;
	park(stack, exchange(stack, unpark(stack, oldest)));
	if (matches > 1) {
		stack_doubt(stack, stack->frames.count);
		stack->setup->repairs.presumptions++;
	}
	return_from(stack, frames_called_one(&stack->frames, stack->frames.count - 1), to);
	return true;
}

/* The innermost frame of `function` among those near the top. */
static size_t find_near_top(const struct call_frames *frames, const struct function *function)
{
	for (size_t i = frames->count; function && --i && frames->count - i <= SWITCH_DEPTH;)
		if (frames->items[i].function == function)
			return i;
	return NO_FRAME;
}

bool stack_switch_by_function(struct call_stack *stack, const struct function *function)
{
	for (size_t i = 0; i < stack->parked.count; i++)
		if (find_near_top(&stack->parked.items[i].frames, function)) {
			park(stack, exchange(stack, unpark(stack, i)));
			return true;
		}
	return false;
}

static bool append_frames(struct call_frames *frames, const struct call_frame *more, size_t count)
{
	if (!vector_reserve(frames, count))
		return false;
	memcpy(frames->items + frames->count, more, count * sizeof(*more));
	frames->count += count;
	return true;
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
		size_t twin = find_near_top(frames, stack->frames.items[returning].function);
		size_t above = frames->count - twin - 1;

		if (!twin || frames->items[twin].return_address != to->address ||
		    stack->frames.count + above > MOST_FRAMES)
			continue;
		stack_cut(stack, returning + 1, LEFT_BY_RETURN);
		call_stack_top(stack)->in_retpoline = false;

		struct parked_stack right = unpark(stack, i);

		right.frames.count = twin + 1;
		right.presumed = MIN(right.presumed, twin + 1);

		struct parked_stack wrong = exchange(stack, right);

		stack->setup->failed |=
			!append_frames(&wrong.frames, right.frames.items + twin + 1, above);
		park(stack, wrong);
		return_from(stack, frames_called_one(&stack->frames, twin), to);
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
	stack_push(stack, (struct call_frame){ 0 }, to,
		   to->is_entry ? ENTERED_OTHERWISE : ENTERED_UNSEEN);
}

void stack_park_from(struct call_stack *stack, size_t index)
{
	struct parked_stack parked = { 0 };
	size_t first = index + 1;

	/* The coroutine began where the switch jumped into it. */
	if (first >= stack->frames.count || stack->frames.items[first].link != LINK_TAIL_CALL)
		return;
	if (!vector_push(&parked.frames, (struct call_frame){ .link = LINK_HOLE }) ||
	    !append_frames(&parked.frames, &stack->frames.items[first],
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
