/*
 * Elapsed time in the call tree of a trace: each tick of a thread's life within the windows of time
 * is counted once, for the code that was charged with it or else for a leaf.
 *
 * A thread's account says how much of the windows it has used up. Whatever is counted is clipped to
 * the windows and to that, so the parts add up whatever the packets and the records say. Nothing
 * is used up before the first window, so a replay may start from any checkpoint.
 */
#pragma once

#include "decoder/analysis/calltree/contexts.h"
#include "decoder/analysis/calltree/leaves.h"
#include "decoder/analysis/timeline/tick_windows.h"
#include "decoder/stacks/partial_trees.h"

struct thread_account {
	uint64_t used; /* in ticks of the windows */
	bool is_open;
};

DEFINE_U64_MAP(thread_set, bool);

/* Set the first four, which it borrows. Running out of memory is remembered in `contexts`. */
struct elapsed {
	const struct query *query;
	const struct call_tree_options *options;
	struct contexts *contexts;
	struct source_places *places; /* or NULL */

	const struct trace *trace;
	uint64_t whole_units; /* a mask for times: charges come in whole units of ticks */
	struct leaves leaves;
	struct tick_windows windows;
	VECTOR(struct thread_account) accounts; /* by thread */
	struct thread_set met; /* by the end of the last window; by thread_number() */
};

/* The trace must have a clock. False if memory ran out. */
bool elapsed_init(struct elapsed *elapsed);
void elapsed_deinit(struct elapsed *elapsed);

/* The thread's number among the tasks of `contexts`, in a window or not. */
uint32_t elapsed_cpu_task(struct elapsed *elapsed, const struct tracked_thread *thread);

/* Call it whenever the thread comes into sight. */
void elapsed_meet(struct elapsed *elapsed, const struct tracked_thread *thread);
/* Returns how much of a charge the caller is to count. */
uint64_t elapsed_charge(struct elapsed *elapsed, const struct tracked_thread *thread,
			const struct mark_time *time);
/* Whether that would be all of each charge in a partial tree, or outside the windows none. */
bool elapsed_accepts(struct elapsed *elapsed, const struct tracked_thread *thread,
		     const struct partial_tree *partial);
void elapsed_merge(struct elapsed *elapsed, const struct tracked_thread *thread,
		   const struct partial_tree *partial);

/* These add the leaves: for an absence that has ended, and for the rest of a thread's life. */
void elapsed_add_absence(struct elapsed *elapsed, const struct tracked_thread *thread,
			 uint64_t since);
void elapsed_add_rest(struct elapsed *elapsed, struct tracked_thread *thread);
/* After the replay, for the threads that were forked but had not run by the last window's end. */
void elapsed_add_unmet(struct elapsed *elapsed);
