#include "tests/ptgen/truth/call_stack.h"

#include "tests/ptgen/support/fatal.h"

static void follow_call(struct call_stack *stack, const struct block *block, uint64_t slot)
{
	struct frame *frame = ALLOCATED(ARENA_NEW(&stack->frames, struct frame));

	while (stack->top && stack->top->slot <= slot)
		stack->top = stack->top->caller;
	*frame = (struct frame){ block_last_address(block), block->end, slot, stack->top };
	*ALLOCATED(frames_by_slot_insert(&stack->latest, slot)) = stack->top = frame;
}

static void follow_return(struct call_stack *stack, uint64_t slot, uint64_t to)
{
	const struct frame **elsewhere = frames_by_slot_find(&stack->latest, slot);
	bool ends_handler = stack->signals.count && vector_last(&stack->signals)->top == stack->top;

	if (stack->top && stack->top->slot == slot)
		stack->top = stack->top->caller;
	else if (elsewhere && (*elsewhere)->return_address == to)
		stack->top = (*elsewhere)->caller;
	else if (!ends_handler)
		stack->top = NULL; /* a coroutine starts */
}

/* A system call that resumes somewhere else enters a signal handler, or is its sigreturn. */
static void follow_signal(struct call_stack *stack, const struct block *block, uint64_t to)
{
	if (stack->signals.count && vector_last(&stack->signals)->resume_address == to)
		stack->top = stack->signals.items[--stack->signals.count].top;
	else
		ALLOCATED(vector_push(&stack->signals,
				      (struct interruption){ block->end, stack->top }));
}

void call_stack_follow(struct call_stack *stack, const struct block *block, uint64_t slot,
		       uint64_t to)
{
	if (branch_is_call(block->branch))
		follow_call(stack, block, slot);
	else if (block->branch == RETURN)
		follow_return(stack, slot, to);
	else if (block->branch == SYSTEM_CALL && to != block->end)
		follow_signal(stack, block, to);
}
