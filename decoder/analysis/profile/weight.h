/* What a cost is measured in, where a result is ranked or drawn by one measure. */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

enum weight {
	WEIGHT_DEFAULT, /* instructions of a trace, events of samples */
	WEIGHT_INSTRUCTIONS,
	WEIGHT_TIME,	/* in the code that was traced or sampled */
	WEIGHT_ELAPSED, /* that, and all other time in the life of each thread */
	WEIGHT_EVENTS,	/* the sum of the samples' periods */
	WEIGHT_SAMPLES,
	WEIGHT_COUNT
};

/* As --weight has it. */
const char *weight_name(enum weight weight);
/* The setter of that option, for an enum weight. */
bool option_set_weight(void *field, const char *value, struct error *err);

static inline bool weight_is_time(enum weight weight)
{
	return weight == WEIGHT_TIME || weight == WEIGHT_ELAPSED;
}

/* Whether the periods of an event, which is NULL for a trace, add up to nanoseconds. */
static inline bool event_counts_time(const struct perf_event *event, bool lacks_periods)
{
	return event && !lacks_periods && perf_event_is_clock(event);
}
