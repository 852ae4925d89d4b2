/*
 * A way to keep a thread's call stack from its branches. The synthesizer keeps the state of each
 * thread, and calls these on one thread of its own, in the order of the samples.
 */
#pragma once

#include "decoder/samples/sample.h"

/* Why the next branch may not go on from the last. */
enum stack_break {
	STACK_BREAK_MIGRATION, /* it is in another CPU's trace */
	STACK_BREAK_HOLE, /* it is in the same trace, after a piece that is missing or skipped */
	STACK_BREAK_GAP,  /* an overflow or a decoding error came between */
};

struct stack_entry {
	uint64_t return_address;
	enum frame_origin origin;
};

struct stack_model {
	size_t state_size; /* a zeroed state is an empty stack */
	/*
	 * follow() hears of the instructions with any of these branch flags, and of every begin,
	 * end and interruption.
	 */
	unsigned branch_flags;
	/* False if memory ran out. */
	bool (*follow)(void *state, const struct sample *branch);
	void (*on_break)(void *state, enum stack_break why);
	size_t (*depth)(const void *state);
	/* Index 0 is the innermost. */
	struct stack_entry (*entry)(const void *state, size_t index);
	void (*deinit)(void *state);
};

/* Exactly what perf does, faults included: it forgets all at a migration and nothing at a gap. */
extern const struct stack_model perf_stack_model;
