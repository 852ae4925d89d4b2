/* For latency.c: pairs the entries and exits of a timeline, and hands on the calls that are wanted.
 */
#pragma once

#include "decoder/analysis/latency/durations.h"
#include "decoder/analysis/latency/examples.h"

struct timed_function {
	struct durations durations;
	struct examples examples;
};

struct timed_thread;

DEFINE_U64_MAP(function_numbers, uint32_t);

struct stopwatch {
	VECTOR(struct timed_function) functions;
	struct recorder recorder;

	/* The rest is private. */
	struct timeline_sink sink;
	const struct filter *filter;
	struct latency_options options;
	enum latency_measure measure_for_causes;
	bool sees_first_calls;
	struct function_numbers numbers;
	VECTOR(struct timed_thread) threads;
};

/* Call stopwatch_deinit() even after a failure. */
bool stopwatch_run(struct stopwatch *watch, struct query *query,
		   const struct latency_options *options, struct quality *quality,
		   struct error *err);
void stopwatch_deinit(struct stopwatch *watch);

/* Whether the functions' examples are drawn from all their calls. */
static inline bool stopwatch_has_examples(const struct stopwatch *watch)
{
	return watch->options.most_slow_calls &&
	       watch->functions.count <= MOST_FUNCTIONS_WITH_CAUSES;
}
