/* Which context gets the time that a timing packet charges to a function. */
#pragma once

#include "decoder/analysis/stacks/call_stack.h"

/* How far from the top the function is looked for. */
enum { CHARGE_DEPTH = 8 };

/* The function ran at one end of the interval, so these are the first to try after the top. */
struct charge_suspects {
	struct charge_suspect {
		const struct function *function;
		uint32_t context;
	} timed, last_left; /* the top when the interval began, and the frame that was last left */
	uint32_t otherwise;
};

static inline uint32_t context_that_ran(const struct call_stack *stack,
					const struct charge_suspects *suspects,
					const struct function *function)
{
	const struct call_frame *top = call_stack_top(stack);

	if (likely(top->function == function))
		return top->context;
	if (suspects->timed.function == function)
		return suspects->timed.context;
	if (suspects->last_left.function == function)
		return suspects->last_left.context;
	for (size_t i = 1; i < MIN(stack->frames.count, CHARGE_DEPTH); i++)
		if ((top - i)->function == function)
			return (top - i)->context;
	return suspects->otherwise;
}
