#include "base/vector.h"
#include "decoder/synth/stack_model.h"

/* So that returns to nowhere on top of a runaway stack cannot take quadratic time. */
enum { DEEPEST_SEARCH = 4096 };

struct open_call {
	uint64_t return_address;
	bool left_trace; /* its return will not be seen */
};

struct open_calls {
	VECTOR_OF(struct open_call);
};

static void return_to(struct open_calls *calls, uint64_t address)
{
	for (size_t up = 1; up <= MIN(calls->count, DEEPEST_SEARCH); up++)
		if (calls->items[calls->count - up].return_address == address) {
			calls->count -= up;
			return;
		}
}

static bool follow(void *state, const struct sample *branch)
{
	struct open_calls *calls = state;
	const struct sample_trace *trace = branch->trace;
	struct open_call call = { branch->ip.address + trace->length,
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

static void on_break(void *state, enum stack_break why)
{
	struct open_calls *calls = state;

	if (why != STACK_BREAK_GAP)
		calls->count = 0;
}

static size_t depth(const void *state)
{
	return ((const struct open_calls *)state)->count;
}

static struct stack_entry entry(const void *state, size_t index)
{
	const struct open_calls *calls = state;

	return (struct stack_entry){ calls->items[calls->count - 1 - index].return_address,
				     FRAME_TRACED };
}

static void deinit(void *state)
{
	vector_deinit((struct open_calls *)state);
}

const struct stack_model perf_stack_model = {
	.state_size = sizeof(struct open_calls),
	.branch_flags = FLAG_CALL | FLAG_RETURN,
	.follow = follow,
	.on_break = on_break,
	.depth = depth,
	.entry = entry,
	.deinit = deinit,
};
