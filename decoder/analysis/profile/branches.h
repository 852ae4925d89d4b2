/* The branches that samples carry in their LBR: one by one, and added up by the sort keys. */
#pragma once

#include "decoder/analysis/profile/row.h"
#include "decoder/query/quality.h"

struct branch_counts {
	uint64_t count;
	uint64_t judged, mispredicted; /* the first: with either flag, predicted or mispredicted */
	uint64_t timed, cycles;	       /* since the branch before it in the LBR */
};

static inline double branch_mean_cycles(const struct branch_counts *counts)
{
	return (double)counts->cycles / (double)counts->timed;
}

/* A branch has such a key for each of its ends. */
static inline bool sort_key_is_of_code(enum sort_key key)
{
	return key == SORT_DSO || key == SORT_SYMBOL || key == SORT_SRCLINE;
}

struct branch_row {
	struct row_key from, to; /* the task and the CPU are in `from` alone */
	struct branch_counts counts;
	size_t number;			  /* in the order of first appearance, which breaks ties */
	struct place instruction, target; /* of a single branch, at its first sample */
};

struct branch_rows {
	VECTOR_OF(struct branch_row);
};

enum branch_measure { BRANCHES_TAKEN, BRANCHES_MISPREDICTED, BRANCH_CYCLES, BRANCH_MEASURE_COUNT };

uint64_t branch_counts_measure(const struct branch_counts *counts, enum branch_measure measure);
/* Puts those with the most of it first. */
void branch_rows_rank(struct branch_rows *rows, enum branch_measure measure);

struct branch_event {
	const struct perf_event *recorded;
	uint64_t samples;
	uint64_t wrong_path; /* entries for speculative branches that never retired: in no row */
	struct branch_counts total;
	/* Both have the most frequent first. The order's tasks and CPUs also split single branches.
	 */
	struct branch_rows rows, singles;
};

/* It points into the session. */
struct branch_profile {
	struct sort_order order;	    /* as asked for, but always with SORT_DSO */
	VECTOR(struct branch_event) events; /* those with a branch stack */
	struct quality quality;
};

/*
 * A branch passes the filter of binaries and symbols if either end does. It fails if no event has
 * a branch stack. Call branch_profile_deinit() even after a failure.
 */
bool branch_profile_init(struct branch_profile *profile, struct query *query,
			 const struct sort_order *order, struct error *err);
void branch_profile_deinit(struct branch_profile *profile);
