#include "decoder/synth/perf_stack.h"

/* So that returns to nowhere on top of a runaway stack cannot take quadratic time. */
enum { DEEPEST_SEARCH = 4096 };

static void return_to(struct perf_stack *calls, uint64_t address)
{
	for (size_t up = 1; up <= MIN(calls->count, DEEPEST_SEARCH); up++)
		if (calls->items[calls->count - up].return_address == address) {
			calls->count -= up;
			return;
		}
}

bool perf_stack_follow(struct perf_stack *calls, const struct sample *branch)
{
	const struct sample_trace *trace = branch->trace;
	struct perf_stack_entry call = { branch->ip.address + trace->length,
					 trace->flags & FLAG_TRACE_END };

	if (trace->flags & FLAG_CALL)
		return !trace->to.address || trace->to.address == call.return_address ||
		       vector_push(calls, call);
	if (trace->flags & (FLAG_RETURN | FLAG_TRACE_BEGIN))
		return_to(calls, trace->to.address);
	while (trace->flags & FLAG_TRACE_BEGIN && calls->count && vector_last(calls)->left_trace)
		calls->count--;
	return true;
}
