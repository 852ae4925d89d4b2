/*
 * Linked into a copy of ptdecode with --wrap=call_stack_can_carry, this refuses every partial tree.
 * So one thread follows every step on the true stack: the reference that merges are tested against.
 */
#include "decoder/stacks/call_stack.h"

bool carries_nothing(const struct call_stack *stack, const struct call_frame *base,
		     const struct stack_demands *demands) __asm__("__wrap_call_stack_can_carry");

bool carries_nothing(const struct call_stack *stack, const struct call_frame *base,
		     const struct stack_demands *demands)
{
	return false;
}
