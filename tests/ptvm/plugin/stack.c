#include "tests/ptvm/plugin/stack.h"

#include "tests/ptgen/support/fatal.h"
#include "tests/ptvm/plugin/guest.h"

enum { KERNEL_STACK_SIZE = 16384, RED_ZONE = 128 };

void stack_prune(struct stack *stack, uint64_t rsp)
{
	for (; stack->frames.count; stack->frames.count--) {
		uint64_t slot = vector_last(&stack->frames)->slot;
		bool on_another_stack = is_kernel(rsp) && rsp - slot > KERNEL_STACK_SIZE;

		if (!slot || slot >= rsp || on_another_stack)
			break;
	}
}

void stack_call(struct stack *stack, uint64_t return_ip, uint64_t rsp)
{
	stack_prune(stack, rsp + 8);
	ALLOCATED(vector_push(&stack->frames, (struct frame){ return_ip, rsp }));
}

/* The kernel's error_entry moves its return address to another slot. */
void stack_return(struct stack *stack, uint64_t to)
{
	if (stack->frames.count && vector_last(&stack->frames)->slot &&
	    vector_last(&stack->frames)->return_ip == to)
		stack->frames.count--;
}

void stack_enter_kernel(struct stack *stack, uint64_t return_ip, uint64_t rsp, uint64_t page_table)
{
	if (!is_kernel(return_ip)) {
		stack->user_page_table = page_table;
		stack->user_rsp = rsp;
	}
	ALLOCATED(vector_push(&stack->frames, (struct frame){ return_ip }));
}

void stack_leave_kernel(struct stack *stack, uint64_t to, uint64_t rsp, uint64_t page_table)
{
	struct frame entry = { 0, 1 };

	while (stack->frames.count && entry.slot)
		entry = stack->frames.items[--stack->frames.count];
	if (is_kernel(to))
		return;
	if (page_table != stack->user_page_table) /* exec */
		stack->frames.count = 0;
	else if (!entry.slot && to != entry.return_ip && rsp + RED_ZONE < stack->user_rsp)
		stack_call(stack, entry.return_ip, stack->user_rsp - RED_ZONE); /* a signal */
}

void stack_copy(struct stack *copy, const struct stack *stack)
{
	vector_for_each(frame, &stack->frames)
		ALLOCATED(vector_push(&copy->frames, *frame));
	copy->user_rsp = stack->user_rsp;
}
