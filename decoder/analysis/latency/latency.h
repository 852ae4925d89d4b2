/*
 * How long the calls of each function took, from entry to exit in trace time.
 *
 * Durations are kept in buckets, so memory does not grow with the number of calls. A percentile is
 * the longest duration in its bucket: one that occurred, and less than 1% above the true one.
 */
#pragma once

#include "decoder/image/symbols/function.h"
#include "decoder/query/quality.h"

/* What the time of a call went to. */
enum part_kind { PART_OF_SELF, PART_OF_CALLEE, PART_UNTRACED, PART_OFF_CPU };

struct latency_part {
	enum part_kind kind;
	const struct function *callee; /* NULL for other kinds, and where no binary is known */
	uint64_t ns;		       /* a callee's is on the CPU, traced or not */
	uint64_t median_ns;	       /* the mean over the calls that took the median time */
};

struct latency_parts {
	VECTOR_OF(struct latency_part);
};

struct slow_call {
	uint64_t start, duration, off_cpu;
	struct cpu_task cpu_task;
	uint64_t window_start; /* a timing packet before `start`, so that the entry is within */
	struct latency_parts parts; /* those that are furthest above the median first */
};

struct latency_bucket {
	uint64_t longest, calls;
};

struct function_latency {
	const struct function *function;
	uint64_t calls, total, off_cpu; /* a recursive call counts at every level */
	uint64_t p50, p90, p99, max;
	/* Calls that are in none of the figures. */
	uint64_t across_gaps, unfinished;
	VECTOR(struct latency_bucket) buckets; /* the shortest first */
	VECTOR(struct slow_call) slowest;      /* the slowest first */
};

/* It points into the session. */
struct latency {
	VECTOR(struct function_latency) functions; /* the one with the largest total first */
	bool has_cyc;				   /* its times come from cycle counts */
	bool allows_windows; /* the records have times too, so a query can ask for a call's window
			      */
	struct quality quality;
};

/*
 * Of the functions that pass the filter, with up to `most_slow_calls` of each. Fails if there is no
 * trace, or no time in it. Call latency_deinit() even after a failure.
 */
bool latency_init(struct latency *latency, struct query *query, size_t most_slow_calls,
		  struct error *err);
void latency_deinit(struct latency *latency);
