/* A thread's open calls exactly as perf keeps them from its branches, faults included. */
#pragma once

#include "base/vector.h"
#include "decoder/samples/sample.h"

/* Besides these, it must hear of every begin, end and interruption. */
enum { PERF_STACK_BRANCHES = FLAG_CALL | FLAG_RETURN };

struct perf_stack_entry {
	uint64_t return_address;
	bool left_trace; /* its return will not be seen */
};

/* The outermost call comes first. */
struct perf_stack {
	VECTOR_OF(struct perf_stack_entry);
};

/* False if memory ran out. */
bool perf_stack_follow(struct perf_stack *calls, const struct sample *branch);

/* Index 0 is the innermost. */
static inline uint64_t perf_stack_return_address(const struct perf_stack *calls, size_t index)
{
	return calls->items[calls->count - 1 - index].return_address;
}
