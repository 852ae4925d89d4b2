/* The branches that samples carry in their LBR, counted by where they came from and went to. */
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
	return key == SORT_DSO || key == SORT_SYMBOL;
}

struct branch_row {
	struct row_key from, to; /* the task and the CPU are in `from` alone */
	struct branch_counts counts;
	size_t number; /* in the order of first appearance, which breaks ties */
};

struct branch_event {
	const struct perf_event *recorded;
	uint64_t samples;
	uint64_t wrong_path; /* entries for speculative branches that never retired: in no row */
	struct branch_counts total;
	VECTOR(struct branch_row) rows; /* the most frequent first */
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
