/* How far a result can be trusted: all that was lost, skipped, repaired or presumed on the way. */
#pragma once

#include "decoder/query/query.h"
#include "decoder/samples/binary_uses.h"
#include "decoder/samples/quality.h"
#include "decoder/stacks/call_stack.h"

/* Zero it and set the session; whoever decodes fills in the rest. */
struct quality {
	const struct query *query;
	struct run_quality trace; /* it has no queues if no trace was decoded */
	struct sample_quality samples;
	struct stack_quality sampled_stacks; /* of the samples that are in the result */
	struct binary_uses binaries;	     /* those that the result takes code or names from */
	bool has_stacks;		     /* they were kept for the trace */
	struct stack_repairs stacks;
	bool wants_inlined;
	bool lacks_own_code; /* cost was to go to the user's own functions, but none was found */
};

void quality_deinit(struct quality *quality);

/* Counts the stack of a recorded sample, if its event has stacks. */
void quality_note_stack(struct quality *quality, const struct sample *sample);

uint64_t quality_damaged_records(const struct quality *quality);
/* Nothing is known to be missing. */
bool quality_is_complete(const struct quality *quality);
/* There was a trace with instructions in it, and not one could be followed. */
bool quality_trace_failed(const struct quality *quality);

/*
 * Lists `binaries` and those that the trace found no code in: the ones with the most samples
 * first, then by name. The caller frees the list. False if memory ran out.
 */
bool quality_list_binaries(const struct quality *quality, struct binary_list *list);

static inline uint64_t quality_decoded_bytes(const struct trace_counts *counts)
{
	return counts->trace_bytes - MIN(counts->undecoded_bytes, counts->trace_bytes);
}
