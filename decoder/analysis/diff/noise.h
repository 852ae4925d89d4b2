/*
 * Tells a change from the noise of sampling.
 *
 * Samples fall on a function at random, at a rate that goes by its cost. If its new cost is some
 * ratio of its old one, then given how many samples it has in all, the number on the new side is
 * binomial. Chernoff's bound on that tail is never too low, however few they are. Of many rows one
 * would differ by chance, so they share the chance of a false finding (Bonferroni), apart from
 * those with too few samples ever to show one (Tarone).
 *
 * Time and cycles also differ from run to run, with the machine's load and clock. One run of each
 * side cannot measure that, so the user states it.
 */
#pragma once

#include "decoder/analysis/diff/costs.h"

/* Of any false finding among all that share a test. */
#define NOISE_CHANCE 0.01

struct noise_test {
	double period[SIDE_COUNT]; /* what a sample stands for, on average; 0 if costs are exact */
	double drift;		   /* the ratio by which two runs can differ anyway: 1 or more */
	size_t subjects;	   /* how many share the test; 0 counts as 1 */
};

/* `drift` is a fraction, and applies only if the event measures time. */
struct noise_test noise_test_of(const struct event_costs *const costs[SIDE_COUNT], double drift);

static inline bool noise_applies(const struct noise_test *test)
{
	return test->period[OLD] > 0;
}

/* All subjects are added before any is tested. */
void noise_add_subject(struct noise_test *test, const struct cost_pair *cost);

/* Whether the new cost is surely above, or surely below, `ratio` times the old one. */
bool noise_is_above(const struct noise_test *test, const struct cost_pair *cost, double ratio);
bool noise_is_below(const struct noise_test *test, const struct cost_pair *cost, double ratio);
/* Either of those, by more than the drift. Any difference between exact costs is. */
bool noise_departs_from(const struct noise_test *test, const struct cost_pair *cost, double ratio);

static inline bool noise_is_exceeded(const struct noise_test *test, const struct cost_pair *cost)
{
	return noise_departs_from(test, cost, 1);
}

/* The ratios of new to old that the samples allow, apart from drift. `most` may be infinite. */
struct ratio_range {
	double least, most;
};

struct ratio_range noise_range(const struct noise_test *test, const struct cost_pair *cost);
