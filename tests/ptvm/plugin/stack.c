#include "tests/ptvm/plugin/stack.h"

#include "tests/ptgen/support/fatal.h"
#include "tests/ptvm/plugin/guest.h"

enum { KERNEL_STACK_SIZE = 16384 };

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

void stack_enter_kernel(struct stack *stack, uint64_t return_ip, uint64_t page_table)
{
	if (!is_kernel(return_ip))
		stack->user_page_table = page_table;
	ALLOCATED(vector_push(&stack->frames, (struct frame){ return_ip }));
}

void stack_leave_kernel(struct stack *stack, uint64_t to, uint64_t page_table)
{
	while (stack->frames.count && stack->frames.items[--stack->frames.count].slot)
		;
	if (!is_kernel(to) && page_table != stack->user_page_table) /* exec */
		stack->frames.count = 0;
}
