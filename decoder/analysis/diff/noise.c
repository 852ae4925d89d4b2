#include "decoder/analysis/diff/noise.h"

#include <math.h>

/* The fewest that are unlikely enough to fall all on one side, if both are sampled alike. */
enum { FEWEST_SAMPLES = 8 };

struct noise_test noise_test_of(const struct event_costs *const costs[SIDE_COUNT], double drift)
{
	const char *name = costs[NEW]->name;
	bool is_time = strstr(name, "clock") || strstr(name, "cycles") || strstr(name, "-time");
	struct noise_test test = { .drift = 1 };

	if (!is_time && costs[OLD]->has_every_event && costs[NEW]->has_every_event)
		return test;
	/* A side without any samples is taken to have been sampled like the other. */
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		test.period[side] = costs[costs[side]->period > 0 ? side : !side]->period;
	if (is_time && noise_applies(&test))
		test.drift += drift;
	return test;
}

static bool can_be_tested(const struct cost_pair *cost)
{
	return add_saturating(cost->samples[OLD], cost->samples[NEW]) >= FEWEST_SAMPLES;
}

void noise_add_subject(struct noise_test *test, const struct cost_pair *cost)
{
	test->subjects += can_be_tested(cost);
}

/* perf starts with tiny periods, and such samples must not count as much as the others. */
static double period_of(const struct noise_test *test, const struct cost_pair *cost, unsigned side)
{
	return fmax(test->period[side],
		    (double)cost->count[side] / (double)MAX(cost->samples[side], 1));
}

static double surprise(double seen, double expected)
{
	return seen > 0 ? seen * log(seen / expected) : 0;
}

/* Whether `side` surely costs more than `ratio` times the other. */
static bool exceeds(const struct noise_test *test, const struct cost_pair *cost, unsigned side,
		    double ratio)
{
	if (!((double)cost->count[side] > ratio * (double)cost->count[!side]))
		return false;
	if (!noise_applies(test))
		return true;

	double period = period_of(test, cost, side), other_period = period_of(test, cost, !side);
	double own = (double)cost->count[side] / period;
	double other = (double)cost->count[!side] / other_period;
	double odds = ratio * other_period / period, other_expected = (own + other) / (1 + odds);

	return can_be_tested(cost) &&
	       surprise(own, odds * other_expected) + surprise(other, other_expected) >
		       log(2 * (double)MAX(test->subjects, 1) / NOISE_CHANCE);
}

bool noise_is_above(const struct noise_test *test, const struct cost_pair *cost, double ratio)
{
	return exceeds(test, cost, NEW, ratio);
}

bool noise_is_below(const struct noise_test *test, const struct cost_pair *cost, double ratio)
{
	return exceeds(test, cost, OLD, 1 / ratio);
}

bool noise_departs_from(const struct noise_test *test, const struct cost_pair *cost, double ratio)
{
	return noise_is_above(test, cost, ratio * test->drift) ||
	       noise_is_below(test, cost, ratio / test->drift);
}

/* The most that `side` surely exceeds the other by, or 0. */
static double sure_ratio(const struct noise_test *test, const struct cost_pair *cost, unsigned side)
{
	double low = -64, high = 64; /* powers of two */

	if (!exceeds(test, cost, side, exp2(low)))
		return 0;
	while (high - low > 1e-7) {
		double middle = (low + high) / 2;

		*(exceeds(test, cost, side, exp2(middle)) ? &low : &high) = middle;
	}
	return exp2(low);
}

struct ratio_range noise_range(const struct noise_test *test, const struct cost_pair *cost)
{
	double inverse = sure_ratio(test, cost, OLD);

	return (struct ratio_range){ sure_ratio(test, cost, NEW),
				     inverse > 0 ? 1 / inverse : INFINITY };
}
