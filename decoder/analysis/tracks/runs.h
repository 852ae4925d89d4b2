/* When each thread was on which CPU. */
#pragma once

#include "decoder/query/query.h"

DEFINE_U64_MAP(running_threads, struct cpu_task); /* by thread_number(): as it was last seen */

/* Its times are in nanoseconds. */
struct cpu_run {
	uint64_t start, end;
	uint64_t thread; /* its thread_number() */
	int32_t cpu;	 /* -1 if it is not known */
};

/* A zeroed one is empty. The runs are in no order. */
struct cpu_runs {
	VECTOR_OF(struct cpu_run);
	struct running_threads threads;
};

/* False if memory ran out. */
bool cpu_runs_add(struct cpu_runs *runs, struct cpu_run run, struct cpu_task task);
void cpu_runs_deinit(struct cpu_runs *runs);

/* For one of `runs`: it passes the filters, and `others` is NULL or does not have its thread. */
bool cpu_run_passes(const struct cpu_run *run, const struct cpu_runs *runs,
		    const struct cpu_runs *others, const struct filter *filter);

/*
 * Fills empty runs without decoding: from the switch records, or else the samples, or else the AUX
 * buffers. Of the query it uses only the progress hook. A failure leaves them empty.
 */
bool cpu_runs_read(struct cpu_runs *runs, const struct query *query, struct error *err);
