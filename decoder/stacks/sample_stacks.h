/*
 * Repaired stacks for the samples that are made of a trace. The caller says how far a queue has got
 * before it asks, and whenever it turns to another queue. One thread at a time.
 */
#pragma once

#include "decoder/queue/run.h"
#include "decoder/samples/sample.h"
#include "decoder/stacks/path_reader.h"

struct path_position {
	size_t queue;
	const struct decoded_chunk *chunk;
	size_t mark, step; /* the next of each; once no mark is left, the next chunk comes */
	bool is_tracing;
};

/* It must stay in place. A zeroed one may be ended. */
struct sample_stacks {
	/* Set it if the run skips chunks, or else the stacks depend on where those were cut. */
	bool keeps_to_windows;
	struct stack_tracker tracker; /* it may be resumed */

	/* The rest is private. */
	struct thread_observer observer;
	VECTOR(struct path_reader) readers;
	size_t most_traced, most_recorded;
	VECTOR(struct frame) frames;
	struct stack stack;
};

/*
 * The stacks of traced and of recorded samples get at most so many frames; 0 is no limit. False if
 * memory ran out; call sample_stacks_deinit() in any case.
 */
bool sample_stacks_init(struct sample_stacks *stacks, const struct trace *trace, size_t most_traced,
			size_t most_recorded);
void sample_stacks_deinit(struct sample_stacks *stacks);

/* False if memory has run out, now or earlier. */
bool sample_stacks_reach(struct sample_stacks *stacks, const struct path_position *position);

/* These two are for a sample at the position just reached. A stack lasts until the next call. */
uint32_t sample_stacks_depth(struct sample_stacks *stacks, const struct path_position *position,
			     const struct sample *sample);
const struct stack *sample_stacks_get(struct sample_stacks *stacks,
				      const struct path_position *position,
				      const struct sample *sample);
/* For a recorded sample: the trace's stack if that is the better one, else its own or NULL. */
const struct stack *sample_stacks_improve(struct sample_stacks *stacks,
					  const struct sample *sample);
