/* One call of a function that was seen from its entry to its exit, and what it can be ranked by. */
#pragma once

#include "decoder/queue/block_counts.h"

enum latency_measure { MEASURE_ELAPSED, MEASURE_CPU, MEASURE_INSTRUCTIONS };

struct measured_call {
	uint64_t start, duration, off_cpu; /* in nanoseconds */
	uint64_t instructions;
	uint64_t window_start; /* a timing packet before `start`, so that the entry is within */
	struct cpu_task cpu_task;
	/* These two tell it from the function's other calls, in any replay for the same query. */
	uint64_t thread, instructions_before;
	bool is_first; /* of its function on its thread */
};

static inline uint64_t call_measure(const struct measured_call *call, enum latency_measure measure)
{
	if (measure == MEASURE_INSTRUCTIONS)
		return call->instructions;
	return call->duration - (measure == MEASURE_CPU ? call->off_cpu : 0);
}

static inline bool call_is_same(const struct measured_call *a, const struct measured_call *b)
{
	return a->thread == b->thread && a->instructions_before == b->instructions_before;
}
