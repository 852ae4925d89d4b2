/*
 * Follows one queue's tasks through a chunk. It is the walker's host: it applies the CPU's switch
 * records as trace time passes them, runs the queue's sync_switch machine, shows the walker the
 * current task's code, and writes a MARK_TASK wherever the task changes.
 *
 * On a return to user space it starts from perf's estimate of the time, so that the records that
 * the kernel has just written apply to the code that runs next. arrival.h then corrects that.
 */
#pragma once

#include "decoder/queue/sync_switch.h"
#include "decoder/queue/task_view.h"
#include "decoder/samples/time_filter.h"

/* All that a task tracker carries from one chunk to the next. */
struct attribution {
	struct sync_switch sync;
	bool task_is_by_time; /* sync_switch lost track, and no switch point has come since */
	size_t next_entry;    /* the first of the CPU's switch records that has not been applied */
	uint64_t time; /* the furthest that has been reached, in nanoseconds; 0 at the start */
};

struct task_tracker {
	struct walker_host host;
	struct walker *walker;
	struct task_view view;
	const struct trace_queue *queue;
	const struct trace_range *range;
	const struct time_windows *windows;
	struct switch_timeline timeline;
	struct attribution state;
	struct mark task_mark;	       /* the last MARK_TASK */
	uint64_t task_exits;	       /* when it does, or END_OF_TIME */
	uint64_t counted_instructions; /* those of the walker's that the quality has */
};

struct task_tracker_setup {
	struct trace *trace;
	const struct trace_queue *queue;
	const struct trace_range *range;
	const struct time_windows *windows;
	struct trace_quality *quality;
};

/* Then give `host` to walker_init(). The task tracker borrows all it is given. */
void task_tracker_init(struct task_tracker *tracker, const struct task_tracker_setup *setup,
		       struct walker *walker);

/* After the walker has its input. NULL stands for the start of the range. */
void task_tracker_start(struct task_tracker *tracker, const struct attribution *state);
/*
 * For a task tracker that started in mid-range as if at its start, and has read one PSB+: replaces
 * its state with the likeliest one. `earlier` is a true state from before.
 */
void task_tracker_guess(struct task_tracker *tracker, const struct attribution *earlier);
/* Completes the quality, and returns the state at the end of the chunk. */
struct attribution task_tracker_finish(struct task_tracker *tracker);
