/*
 * `perf record` as our child, attached to a process. Its own workload is a `cat` that reads a pipe
 * of ours, so it finishes its file and ends when we close that or die, whatever its privileges.
 */
#pragma once

#include <sys/types.h>

#include "cmd/record/plan.h"

struct perf_child {
	pid_t pid; /* 0 unless it is running */
	bool has_failed;
	int signal; /* that has ended it, or 0 */
	int lifetime, control;
	int log; /* all that it prints */
};

#define NO_PERF_CHILD ((struct perf_child){ .lifetime = -1, -1, -1 })

/* Returns once it is recording. It adds to the plan. */
bool perf_child_start(struct perf_child *perf, const struct host *host, struct plan *plan,
		      pid_t target, const char *output, struct error *err);
/* Returns once the snapshot is in the file. */
void perf_child_take_snapshot(struct perf_child *perf);
/* Stops the events, so that the rings keep what they hold. */
void perf_child_disable(struct perf_child *perf);
/* Notes whether it has ended, without waiting. */
void perf_child_poll(struct perf_child *perf);
/* Has it finish the file. If it has failed, the error is what it printed. */
bool perf_child_stop(struct perf_child *perf, struct error *err);
void perf_child_deinit(struct perf_child *perf);
