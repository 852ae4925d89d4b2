/*
 * Stacks that are kept from the paths themselves, in the place of a stack_model. The synthesizer
 * tells the keeper how far a queue has got before it asks, and whenever it turns to another queue.
 */
#pragma once

#include "decoder/queue/run.h"
#include "decoder/samples/sample.h"

struct path_position {
	size_t queue;
	const struct decoded_chunk *chunk;
	size_t mark, step; /* the next of each; once no mark is left, the next chunk comes */
	bool is_tracing;
};

/* Embed it. A stack that it returns lasts until its next call. */
struct sample_stacks {
	/* False if memory has run out, now or earlier. */
	bool (*reach)(struct sample_stacks *sample_stacks, const struct path_position *position);
	/* These two are for a sample at the position just reached. */
	uint32_t (*depth)(struct sample_stacks *sample_stacks, const struct path_position *position,
			  const struct sample *sample);
	const struct stack *(*stack)(struct sample_stacks *sample_stacks,
				     const struct path_position *position,
				     const struct sample *sample);
	/* For a recorded sample: the trace's stack if that is the better one, else its own or NULL.
	 */
	const struct stack *(*improve)(struct sample_stacks *sample_stacks,
				       const struct sample *sample);
};
