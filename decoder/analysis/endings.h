/*
 * How each thread ended: its last calls or instructions, found without decoding the whole trace.
 *
 * The records tell when a thread last ran. What it ran in a short window before that is decoded,
 * and the window is widened for the threads that have too few samples in it.
 */
#pragma once

#include "decoder/analysis/sample_stream.h"

struct ending {
	uint64_t first_seen, anchor; /* roughly when it first and last ran */
	uint64_t reach;		     /* of its window, back from the anchor */
	uint64_t samples;	     /* in its window, which have not been passed yet */
};

/* A thread had a CPU for at most this time. */
struct thread_run {
	uint64_t thread;
	struct time_window time;
};

DEFINE_U64_MAP(ending_map, struct ending); /* by thread_number() */

/* The samples that count, of a thread that passes the filter. */
struct sample_test {
	bool (*passes)(const void *context, const struct sample *sample);
	const void *context;
	bool looks_at_code; /* and not only at the task, the CPU and the event, which is faster */
};

struct endings {
	struct time_windows windows; /* to decode */

	/* The rest is private. */
	const struct filter *filter;
	struct recipe recipe; /* a shallow copy that asks for no stacks or last branches */
	struct sample_test test;
	uint64_t wanted;
	struct ending_map threads;
	VECTOR(struct thread_run) runs;
};

/*
 * Finds the windows that hold the last `wanted` samples of the recipe for each thread. The session
 * must have a trace. Call endings_deinit() even after a failure.
 */
bool endings_init(struct endings *endings, struct session *session, const struct recipe *recipe,
		  struct sample_test test, uint64_t wanted, struct error *err);
void endings_deinit(struct endings *endings);

/* Give it each traced sample of those windows that passes the test, once and in order. */
bool endings_hold(struct endings *endings, const struct sample *sample);
/* Or a span of them. False, and none is counted, if they have to be given one by one after all. */
bool endings_pass_over(struct endings *endings, const struct sample_span *span);
/* Whether a thread's last samples have begun, and a gap in it is therefore of interest. */
bool endings_have_begun(const struct endings *endings, uint64_t thread);
