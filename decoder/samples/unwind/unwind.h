/* The user half of a stack, from a sample's registers and its copy of the stack's memory. */
#pragma once

#include "decoder/samples/stack/builder.h"
#include "decoder/samples/unwind/rules.h"

struct unwind_architecture;

struct unwinder {
	const struct unwind_architecture *for_32_bits, *for_64_bits; /* NULL if there is none */
	struct unwind_cache cache;
};

/* `arch` is as uname -m gave it, or NULL. */
void unwinder_init(struct unwinder *unwinder, const char *arch);
void unwinder_deinit(struct unwinder *unwinder);

/* Adds nothing if the sample has no user registers, as those of kernel threads do not. */
void unwinder_add(struct unwinder *unwinder, struct stack_builder *stack,
		  const struct perf_sample *fields);
