/*
 * How each thread ended: its last calls or instructions, found without decoding the whole trace.
 *
 * The records tell when a thread last ran. What it ran in a short window before that is decoded,
 * and the window is widened for the threads that have too few samples in it.
 */
#pragma once

#include "decoder/query/samples.h"

struct thread_tail {
	uint64_t first_seen, anchor; /* roughly when it first and last ran */
	uint64_t reach;		     /* of its window, back from the anchor */
	uint64_t samples;	     /* in its window, which have not been passed yet */
};

/* A thread had a CPU for at most this time. */
struct thread_run {
	uint64_t thread;
	struct time_window time;
};

DEFINE_U64_MAP(tail_map, struct thread_tail); /* by thread_number() */

/* The samples that count, of a thread that passes the filter. */
struct sample_test {
	bool (*passes)(const void *context, const struct sample *sample);
	const void *context;
	bool looks_at_code; /* and not only at the task, the CPU and the event, which is faster */
};

struct thread_tails {
	struct time_windows windows; /* to decode */

	/* The rest is private. */
	const struct filter *filter;
	struct synth_config config; /* a shallow copy that asks for no stacks or last branches */
	struct sample_test test;
	uint64_t wanted;
	struct tail_map threads;
	VECTOR(struct thread_run) runs;
};

/*
 * Finds the windows that hold the last `wanted` samples of the config for each thread. The session
 * must have a trace. Call thread_tails_deinit() even after a failure.
 */
bool thread_tails_init(struct thread_tails *tails, struct query *query,
		       const struct synth_config *config, struct sample_test test, uint64_t wanted,
		       struct error *err);
void thread_tails_deinit(struct thread_tails *tails);

/* Give it each traced sample of those windows that passes the test, once and in order. */
bool thread_tails_hold(struct thread_tails *tails, const struct sample *sample);
/* Or a run of them. False, and none is counted, if they have to be given one by one after all. */
bool thread_tails_pass_over(struct thread_tails *tails, const struct sample_run *run);
/* Whether a thread's last samples have begun, and a gap in it is therefore of interest. */
bool thread_tails_have_begun(const struct thread_tails *tails, uint64_t thread);
