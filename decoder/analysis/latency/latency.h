/*
 * How long the calls of each function took, from entry to exit in trace time, and why some took
 * longer.
 *
 * Durations are kept in buckets, so memory does not grow with the number of calls. A percentile is
 * the longest duration in its bucket: one that occurred, and less than 1% above the true one.
 */
#pragma once

#include "base/options/parser.h"
#include "decoder/analysis/latency/causes.h"
#include "decoder/analysis/latency/explanation.h"

enum { MOST_SLOW_CALLS = 1000, MOST_FUNCTIONS_WITH_CAUSES = 64 };

struct latency_options {
	enum latency_measure measure;
	uint64_t explain; /* the rank of a call, from 1; or 0 */
	bool inlines;
	size_t most_slow_calls; /* of each function. With 0, there are no causes either. */
};

/* Fills the first two. */
extern const struct option_group latency_group;

/* "elapsed" and so on. */
const char *latency_measure_name(enum latency_measure measure);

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
	struct measured_call call;
	struct latency_parts parts; /* those that are furthest above the median first */
	const struct cause *cause;  /* its largest, or NULL */
};

struct latency_bucket {
	uint64_t longest, calls;
};

/* But for `off_cpu`, its figures are in the measure. */
struct function_latency {
	const struct function *function;
	uint64_t calls, total, off_cpu; /* a recursive call counts at every level */
	uint64_t p50, p90, p99, max;
	/* Calls that are in none of the figures. */
	uint64_t across_gaps, unfinished;
	VECTOR(struct latency_bucket) buckets; /* the shortest first */
	VECTOR(struct slow_call) slowest;      /* the slowest first */
	struct causes causes;
};

/* It points into the session. */
struct latency {
	struct latency_options options; /* with `inlines` if a name fitted no other function */
	VECTOR(struct function_latency) functions; /* the one with the largest total first */
	struct explanation explanation;		   /* of a call of the first function */
	bool has_causes;
	bool has_times, has_cyc; /* the second if its times come from cycle counts */
	bool allows_windows; /* the records have times too, so a query can ask for a call's window
			      */
	struct quality quality;
};

/*
 * Of the functions that pass the filter. Fails if there is no trace, or it lacks the times for the
 * measure. Call latency_deinit() even after a failure.
 */
bool latency_init(struct latency *latency, struct query *query,
		  const struct latency_options *options, struct error *err);
void latency_deinit(struct latency *latency);
