/* A stack in the making, from the leaf outwards. Set `resolver` in a zeroed one. */
#pragma once

#include "decoder/samples/resolver.h"

struct stack_builder {
	struct resolver *resolver;
	VECTOR(struct frame) frames;
	size_t limit;
	enum stack_cut cut;
	bool failed; /* memory ran out */
};

/* The first cause stands. */
static inline void stack_cut_short(struct stack_builder *stack, enum stack_cut cut)
{
	if (!stack->cut)
		stack->cut = cut;
}

/* The new frame, or NULL if the stack takes no more. */
static inline struct frame *stack_add(struct stack_builder *stack, enum frame_origin origin,
				      enum perf_cpumode cpumode, uint64_t address)
{
	if (unlikely(stack->frames.count >= stack->limit)) {
		stack_cut_short(stack, STACK_CUT_BY_OPTION);
		return NULL;
	}
	if (!vector_reserve(&stack->frames, 1)) {
		stack->failed = true;
		return NULL;
	}

	struct frame *frame = &stack->frames.items[stack->frames.count++];

	*frame = (struct frame){
		.place = resolver_place(stack->resolver, cpumode, address),
		.origin = (uint8_t)origin,
		.cpumode = (uint8_t)cpumode,
	};
	return frame;
}
