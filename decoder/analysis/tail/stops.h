/* What the trace alone says of where each thread was last seen within the windows of time. */
#pragma once

#include "decoder/analysis/tail/last_steps.h"
#include "decoder/query/quality.h"
#include "decoder/stacks/tracker.h"

struct thread_stop {
	struct thread_id id;
	struct cpu_task cpu_task;
	uint64_t ticks;
	struct call_frames frames; /* none if it did not run in a window */
	size_t presumed;
	struct code_site site; /* in the top frame */
	bool follows_branch;   /* the site is the end of one, whose target was not reached */
	enum absence absence;
	enum gap_cause gap_cause;
	bool was_interrupted; /* as in a tracked_thread */
	/* The kernel's entry for the last exception that it answered with a signal, or zero. */
	struct call_frame forced_signal;
	bool has_moved; /* since all this was noted */
};

struct thread_stops {
	VECTOR(struct thread_stop) threads; /* by their numbers in the last steps */
	/* Of any user code; of that with lines in the user's sources; of the user's binaries. */
	struct last_steps in_user_code, in_own_lines, in_own_binaries;
	bool sees_forced_signals; /* the kernel is traced, and its symbols are known */
};

/* Fills in `quality`. Call thread_stops_deinit() even after a failure. */
bool thread_stops_init(struct thread_stops *stops, struct query *query, struct quality *quality,
		       struct error *err);
void thread_stops_deinit(struct thread_stops *stops);

/* The index of the frame by which a stack entered the kernel, or else its count. */
size_t frames_kernel_entry(const struct call_frames *frames);
