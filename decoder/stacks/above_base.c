/*
 * Which branches can be followed on the upper part of a stack. Whoever makes a rule look further
 * down must make these tests stricter.
 */
#include "decoder/stacks/call_stack_parts.h"

/* A stub that was jumped to stands for that jump, and one that was called just gives way. */
static bool counts_as_indirect(const struct call_frame *top, bool is_indirect)
{
	if (!role_is_stub(top->role))
		return is_indirect;
	return top->link == LINK_TAIL_CALL && (top->by_indirect_jump || top->in_retpoline);
}

/* Only what may be an unwinding, or a program's start, looks below the frame that was called. */
static bool try_jump(struct call_stack *stack, bool is_indirect, struct code_site from,
		     const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack);

	if (top->function == to->function && !top->in_retpoline && !to->is_entry)
		return true;
	if (!frames_called_one(&stack->frames, stack->frames.count - 1) ||
	    to->role == ROLE_PROGRAM_START ||
	    ((!to->is_entry || to->role == ROLE_PART) && counts_as_indirect(top, is_indirect)))
		return false;
	stack_jump(stack, from, is_indirect, to);
	return true;
}

static void include(struct return_targets *targets, uint64_t address)
{
	targets->first = targets->last ? MIN(targets->first, address) : address;
	targets->last = MAX(targets->last, address);
}

static bool try_return(struct call_stack *stack, struct code_site from, const struct code_point *to,
		       struct stack_demands *demands)
{
	const struct call_frame *frames = stack->frames.items, *top = call_stack_top(stack);
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);

	if (!called || !to->address || top->role == ROLE_SWITCHER ||
	    frames[called].role == ROLE_SETJMP)
		return false;
	if (top->return_address != to->address) {
		if (!frame_ends_retpoline(top, to) || !try_jump(stack, true, from, to))
			return false;
		include(&demands->retpolines, to->address);
		return true;
	}
	if (frames[called - 1].function != to->function)
		return false;
	stack_cut(stack, called, LEFT_BY_RETURN);
	return true;
}

static bool try_return_from_kernel(struct call_stack *stack, const struct code_point *to)
{
	size_t first = stack_first_kernel_frame(stack);
	const struct call_frame *entry = &stack->frames.items[first];

	if (first == stack->frames.count || entry[-1].in_kernel || stack_in_kernel(stack, to) ||
	    !to->address || entry->from.address != to->address ||
	    entry[-1].function != to->function)
		return false;
	stack_return_from_kernel(stack, to);
	return true;
}

bool call_stack_branch_above_base(struct call_stack *stack, enum branch_kind kind,
				  struct code_site from, const struct code_point *to,
				  struct stack_demands *demands)
{
	switch (kind) {
	case BRANCH_CALL:
	case BRANCH_SYSCALL:
	case BRANCH_INTERRUPT:
		stack_call(stack, kind, from, to);
		return true;
	case BRANCH_RETURN:
		return try_return(stack, from, to, demands);
	case BRANCH_JUMP:
	case BRANCH_INDIRECT_JUMP:
		return try_jump(stack, kind == BRANCH_INDIRECT_JUMP, from, to);
	case BRANCH_RETPOLINE_CALL:
		if (!frames_called_one(&stack->frames, stack->frames.count - 1) ||
		    call_stack_top(stack)->by_indirect_jump)
			return false;
		stack_enter_retpoline(stack, from, to);
		return true;
	case BRANCH_FAR_RETURN:
		return try_return_from_kernel(stack, to);
	default:
		return false;
	}
}

bool call_stack_can_carry(const struct call_stack *stack, const struct call_frame *base,
			  const struct stack_demands *demands)
{
	if (stack->frames.count <= MAX(stack->presumed, 1) || stack->excess ||
	    stack->frames.count + demands->height >= call_stack_limit(stack) ||
	    stack_may_switch_by_return(stack, demands->retpolines))
		return false;

	const struct call_frame *top = call_stack_top(stack);

	return top->function == base->function && top->in_kernel == base->in_kernel &&
	       !top->in_retpoline && top->guess != GUESS_OF_STACK;
}
