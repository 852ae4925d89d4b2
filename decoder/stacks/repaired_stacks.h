/* Repaired stacks for the samples that are made of a trace. One thread at a time. */
#pragma once

#include "decoder/stacks/sample_stacks.h"
#include "decoder/stacks/tracker.h"

DEFINE_U64_MAP(callers, struct code_point); /* by function: where it returned to */

/* It must stay in place. A zeroed one may be ended. */
struct repaired_stacks {
	struct sample_stacks sample_stacks;
	/* Set it if the run skips chunks, or else the stacks depend on where those were cut. */
	bool keeps_to_windows;

	/* The rest is private. */
	struct thread_observer observer;
	struct stack_tracker tracker;
	VECTOR(struct path_reader) readers;
	size_t most_traced, most_recorded;
	struct callers switch_in[2]; /* of a thread that has run before, and of a new one */
	VECTOR(struct frame) frames;
	struct stack stack;
};

/*
 * The stacks of traced and of recorded samples get at most so many frames; 0 is no limit. False if
 * memory ran out; call repaired_stacks_deinit() in any case.
 */
bool repaired_stacks_init(struct repaired_stacks *stacks, const struct trace *trace,
			  size_t most_traced, size_t most_recorded);
void repaired_stacks_deinit(struct repaired_stacks *stacks);
