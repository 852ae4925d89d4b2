/* The content of a trace that cannot count instructions: PTWRITEs, power events and the like. */
#pragma once

#include "decoder/query/quality.h"

/* Whether the session has such a trace, recorded with branch=0 or notnt. */
bool query_traces_only_events(const struct query *query);

/*
 * Counts those that pass the filter, apart from the clock ratios that every trace has. The quality
 * gets that of the trace, unless it has been decoded before.
 */
bool trace_events_count(struct query *query, struct quality *quality, uint64_t *count,
			struct error *err);
