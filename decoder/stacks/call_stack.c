/* What calls and returns do to a stack. */
#include "decoder/stacks/call_stack_parts.h"

void call_stack_deinit(struct call_stack *stack)
{
	vector_deinit(&stack->frames);
	vector_deinit(&stack->inherited.frames);
	stack_drop_parked(stack);
}

void call_stack_end(struct call_stack *stack)
{
	stack_cut(stack, 0, LEFT_UNSEEN);
	stack_drop_parked(stack);
}

static void call(struct call_stack *stack, struct code_site from, const struct code_point *to)
{
	struct call_frame frame = { .from = from, .return_address = from.address };
	struct code_point inner = *to;

	if (to->is_entry) {
		stack_push(stack, frame, to, entry_at(to));
	} else if (!to->function || to->function != call_stack_top(stack)->function) {
		stack_push(stack, frame, to,
			   role_takes_calls_inside(to->role) ? ENTERED_BY_CALL : ENTERED_OTHERWISE);
	} else {
		/* Compilers call into the middle of a function only for an inlined thunk. */
		if (to->function->kind != FUNCTION_UNKNOWN)
			inner.role = ROLE_STUB;
		stack_push(stack, frame, &inner, ENTERED_OTHERWISE);
	}
}

void stack_return_through_hole(struct call_stack *stack, const struct code_point *to)
{
	size_t hole = stack->frames.count - 1;
	size_t callee = frames_find_return(&stack->frames, hole, to->address);
	size_t caller =
		callee ? callee - 1 : frames_find_function(&stack->frames, hole, to->function);

	if (caller)
		stack_come_back_to(stack, caller, LEFT_UNSEEN);
	if (frame_is_hole(call_stack_top(stack)))
		stack_learn(stack, to);
}

static void return_from(struct call_stack *stack, size_t called, const struct code_point *to)
{
	struct stack_observer *observer = stack->setup->observer;
	const struct call_frame *frame = &stack->frames.items[called];
	bool was_guess = frame[-1].guess == GUESS_OF_STACK;

	if (frame_is_hole(&frame[-1]) && observer->reveal)
		observer->reveal(observer, stack, frame, to);
	stack_come_back_to(stack, called - 1, LEFT_BY_RETURN);
	if (!to->address)
		return;
	if (was_guess)
		stack_check_guess(stack, to->address);
	if (frame_is_hole(call_stack_top(stack)))
		stack_return_through_hole(stack, to);
	else if (call_stack_top(stack)->function != to->function) /* the call was its last word */
		stack_jump_from_function(stack, (struct code_site){ to->address, to->offset },
					 false, to);
}

/* What was put between a function and its caller takes the function's place. */
static void return_by_way_of(struct call_stack *stack, size_t called, enum function_role role,
			     const struct code_point *to)
{
	struct code_point between = *to;

	between.role = (uint8_t)role;
	stack_cut(stack, called + 1, LEFT_BY_RETURN);
	stack_replace_top(stack, &between, entry_at(to));
}

/* A return that does not go where its frame was called from. */
static void return_astray(struct call_stack *stack, size_t called, const struct code_point *to)
{
	size_t callee = frames_find_return(&stack->frames, called, to->address);

	if (callee) {
		stack_come_back_to(stack, callee, LEFT_BY_UNWINDING);
		stack_guess_among_callees(stack, callee);
		return_from(stack, callee, to);
		stack->setup->repairs.unwinds++;
	} else if (code_point_takes_call(to) && !stack_in_kernel(stack, to)) {
		stack_switch_to_new(stack, to);
	} else if (stack_unwind(stack, stack->frames.count, to)) {
		return;
	} else if (stack_is_unwinding(stack)) {
		stack_unwind_elsewhere(stack, to);
	} else if (stack_in_kernel(stack, to) || called <= stack->presumed) {
		/* The frames below were a wrong guess, but those further down may still be right.
		 */
		stack_cut(stack, called, LEFT_BY_RETURN);
		stack_doubt(stack, called);
		stack_push_unexplained(stack, to);
		stack->setup->repairs.stray_returns++;
	} else {
		stack_switch_to_new(stack, to);
		stack->setup->repairs.stray_returns++;
	}
}

/* A return thunk looks like a retpoline, but its return is a true one. */
bool frame_ends_retpoline(const struct call_frame *top, const struct code_point *to)
{
	return top->in_retpoline &&
	       (to->is_entry || role_is_stub(to->role) || !role_is_stub(top->role) ||
		top->link != LINK_TAIL_CALL || top[-1].function == to->function);
}

static void return_unexpectedly(struct call_stack *stack, struct code_site from, size_t called,
				const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack), *frame = &stack->frames.items[called];
	bool has_unknown_caller = !frame->return_address && frame_is_hole(&frame[-1]);
	/* Go's signal handler makes it look as if the interrupted code had made a call. */
	bool was_forged = frame->link == LINK_SIGNAL && frame->from.address == to->address;

	if (frame->link != LINK_SIGNAL && stack_correct_switch(stack, to))
		return;
	if (frame_ends_retpoline(top, to))
		stack_jump(stack, from, true, to);
	else if (frame->link == LINK_SIGNAL && frame->role != ROLE_RESTORER && !was_forged)
		return_by_way_of(stack, called, ROLE_RESTORER, to);
	else if (to->role == ROLE_RETURN_HOOK && to->is_entry)
		return_by_way_of(stack, called, ROLE_RETURN_HOOK, to);
	else if (was_forged || (has_unknown_caller && top->role != ROLE_SWITCHER))
		return_from(stack, called, to);
	else
		return_astray(stack, called, to);
}

static void follow_return(struct call_stack *stack, struct code_site from,
			  const struct code_point *to)
{
	struct call_frame *top = call_stack_top(stack);
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);
	struct call_frame *frame = &stack->frames.items[called];
	bool is_expected = top->return_address == to->address || !to->address;

	if (frame->role == ROLE_SETJMP)
		frame[frame[-1].link == LINK_COLD_PART ? -2 : -1].has_called_setjmp = true;
	if (to->address && (!is_expected || top->role == ROLE_SWITCHER) &&
	    stack_switch_by_return(stack, to))
		return;
	if (is_expected)
		return_from(stack, called, to);
	else
		return_unexpectedly(stack, from, called, to);
}

void stack_call(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		const struct code_point *to)
{
	struct call_frame in_kernel = { .from = from,
					.link = kind == BRANCH_SYSCALL ? LINK_SYSCALL
								       : LINK_INTERRUPT };

	if (kind == BRANCH_CALL)
		call(stack, from, to);
	else
		stack_push(stack, in_kernel, to, entry_at(to));
}

void call_stack_branch(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		       const struct code_point *to)
{
	if (stack->frames.count < 2 || frame_is_hole(call_stack_top(stack)))
		return;
	if (stack->excess && (kind == BRANCH_RETURN || kind == BRANCH_FAR_RETURN)) {
		stack_replace_top(stack, to, ENTERED_AGAIN);
		stack->excess--;
		return;
	}
	switch (kind) {
	case BRANCH_CALL:
	case BRANCH_SYSCALL:
	case BRANCH_INTERRUPT:
		stack_call(stack, kind, from, to);
		break;
	case BRANCH_RETURN:
		follow_return(stack, from, to);
		break;
	case BRANCH_JUMP:
	case BRANCH_INDIRECT_JUMP:
		stack_jump(stack, from, kind == BRANCH_INDIRECT_JUMP, to);
		break;
	case BRANCH_STACK_JUMP:
		stack_jump_with_stack(stack, from, to);
		break;
	case BRANCH_RETPOLINE_CALL:
		stack_enter_retpoline(stack, from, to);
		break;
	case BRANCH_FAR_RETURN:
		stack_return_from_kernel(stack, to);
		break;
	case BRANCH_ABORT:
		if (!stack_unwind(stack, stack->frames.count, to)) {
			call_stack_suspend(stack, ABSENCE_GAP, from);
			call_stack_resume(stack, to);
		}
		break;
	}
}
