/*
 * The calls that a compressed return can go back to. It belongs to a CPU's stream and not to a
 * thread, and is emptied at each PSB: it is no call stack. A processor keeps the newest 64 calls;
 * this keeps at least as many.
 */
#pragma once

#include <string.h>

#include "decoder/flow/path.h"

/* The engine writes above the top, so there are more slots than calls. */
enum {
	RETURN_STACK_KEPT = 64,
	RETURN_STACK_SIZE = 256,
	RETURN_STACK_SLOTS = 1 + RETURN_STACK_SIZE + 4
};

struct return_site {
	uint64_t bias;
	uint32_t call;	 /* the block that ends in the call */
	bool is_foreign; /* made under another view, where the same address may hold other code */
};

/* The oldest call is at index 1, and the newest at `depth`. */
struct return_stack {
	unsigned depth;
	unsigned foreign; /* how many of the oldest calls were made under another view */
	uint32_t steps[RETURN_STACK_SLOTS];
	uint64_t biases[RETURN_STACK_SLOTS];
};

static inline void return_stack_clear(struct return_stack *stack)
{
	stack->depth = stack->foreign = 0;
}

static inline void return_stack_push(struct return_stack *stack, uint32_t call, uint64_t bias)
{
	const unsigned dropped = RETURN_STACK_SIZE - RETURN_STACK_KEPT;

	if (unlikely(stack->depth == RETURN_STACK_SIZE)) {
		stack->depth -= dropped;
		stack->foreign -= MIN(stack->foreign, dropped);
		memcpy(&stack->steps[1], &stack->steps[1 + dropped], stack->depth * sizeof(call));
		memcpy(&stack->biases[1], &stack->biases[1 + dropped], stack->depth * sizeof(bias));
	}
	stack->depth++;
	stack->steps[stack->depth] = step_make(call, true);
	stack->biases[stack->depth] = bias;
}

/* The newest site, of a stack that is not empty. */
static inline struct return_site return_stack_peek(const struct return_stack *stack)
{
	return (struct return_site){ stack->biases[stack->depth],
				     step_block(stack->steps[stack->depth]),
				     stack->depth <= stack->foreign };
}

/* Does nothing to an empty stack. */
static inline void return_stack_pop(struct return_stack *stack)
{
	stack->depth -= stack->depth > 0;
	stack->foreign = MIN(stack->foreign, stack->depth);
}

/* The view has changed. */
static inline void return_stack_estrange(struct return_stack *stack)
{
	stack->foreign = stack->depth;
}
