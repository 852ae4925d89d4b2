/*
 * The calls that a compressed return can go back to. It belongs to a CPU's stream and not to a
 * thread, holds the newest 64, and is emptied at each PSB: it is no call stack.
 */
#pragma once

#include "base/compiler.h"

/* The ring is larger than the stack, so that writing above the top harms nothing. */
enum { RETURN_STACK_SIZE = 64, RETURN_STACK_SLOTS = 128 };

struct return_site {
	uint64_t bias;
	uint32_t call; /* the block that ends in the call */
	uint32_t view; /* under any other view, the same address may hold other code */
};

struct return_stack {
	unsigned top, depth;
	struct return_site sites[RETURN_STACK_SLOTS];
};

static inline void return_stack_clear(struct return_stack *stack)
{
	stack->depth = 0;
}

static inline void return_stack_push(struct return_stack *stack, struct return_site site)
{
	stack->sites[++stack->top % RETURN_STACK_SLOTS] = site;
	stack->depth += stack->depth < RETURN_STACK_SIZE;
}

/* The newest site, of a stack that is not empty. */
static inline const struct return_site *return_stack_peek(const struct return_stack *stack)
{
	return &stack->sites[stack->top % RETURN_STACK_SLOTS];
}

/* Does nothing to an empty stack. */
static inline void return_stack_pop(struct return_stack *stack)
{
	stack->top -= stack->depth > 0;
	stack->depth -= stack->depth > 0;
}
