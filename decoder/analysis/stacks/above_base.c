/*
 * Which branches can be followed on the upper part of a stack. Whoever makes a rule look further
 * down must make these tests stricter.
 */
#include "decoder/analysis/stacks/call_stack_parts.h"

static bool try_return(struct call_stack *stack, const struct code_point *to)
{
	const struct call_frame *frames = stack->frames.items, *top = call_stack_top(stack);
	size_t called = frames_called_one(&stack->frames, stack->frames.count - 1);

	if (!called || top->return_address != to->address || top->role == ROLE_SWITCHER ||
	    frames[called].role == ROLE_SETJMP || frames[called - 1].function != to->function)
		return false;
	stack_cut(stack, called, LEFT_BY_RETURN);
	return true;
}

/* A jump looks below the frame that was called only if it may be an unwinder's, or start a program.
 */
static bool try_jump(struct call_stack *stack, enum branch_kind kind, struct code_site from,
		     const struct code_point *to)
{
	const struct call_frame *top = call_stack_top(stack);
	bool is_indirect =
		role_is_stub(top->role) ? top->by_indirect_jump : kind == BRANCH_INDIRECT_JUMP;

	if (top->function == to->function)
		return true;
	if (!frames_called_one(&stack->frames, stack->frames.count - 1) ||
	    to->role == ROLE_PROGRAM_START || (is_indirect && !to->is_entry))
		return false;
	stack_jump(stack, from, kind == BRANCH_INDIRECT_JUMP, to);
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
				  struct code_site from, const struct code_point *to)
{
	switch (kind) {
	case BRANCH_CALL:
	case BRANCH_SYSCALL:
	case BRANCH_INTERRUPT:
		stack_call(stack, kind, from, to);
		return true;
	case BRANCH_RETURN:
		return try_return(stack, to);
	case BRANCH_JUMP:
	case BRANCH_INDIRECT_JUMP:
		return try_jump(stack, kind, from, to);
	case BRANCH_FAR_RETURN:
		return try_return_from_kernel(stack, to);
	default:
		return false;
	}
}

bool call_stack_can_carry(const struct call_stack *stack, const struct call_frame *base,
			  size_t height)
{
	if (stack->frames.count <= MAX(stack->presumed, 1) || stack->excess ||
	    stack->frames.count + height >= MOST_FRAMES)
		return false;

	const struct call_frame *top = call_stack_top(stack);

	return top->function == base->function && top->in_kernel == base->in_kernel &&
	       !top->in_retpoline;
}
