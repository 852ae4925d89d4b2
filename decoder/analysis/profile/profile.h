/* A flat profile: where the instructions of a trace, and the samples of each event, went. */
#pragma once

#include "decoder/analysis/profile/row.h"
#include "decoder/query/quality.h"

struct profile_event {
	const char *name;
	const struct perf_event *recorded; /* NULL for a trace */
	bool lacks_periods; /* what its samples stand for is unknown, so each counts as 1 */
	bool is_traced;	    /* it counts instructions and calls exactly, rather than sampling */
	/* From ticks to nanoseconds; NULL if the rows have no times. */
	const struct tsc_conversion *conversion;
	bool keeps_ticks;   /* it has times that will be added to those of other shards */
	enum weight weight; /* as in a call tree */
	struct row_counts total;
	struct profile_rows rows; /* the largest first */
};

static inline bool profile_event_has_inclusive(const struct profile_event *event)
{
	return event->total.inclusive || event->total.inclusive_ticks;
}

static inline bool profile_event_ranks_by_ticks(const struct profile_event *event)
{
	return event->conversion && weight_is_time(event->weight);
}

/* What a row is ranked by: its own cost, or its inclusive one. */
static inline uint64_t profile_event_weigh(const struct profile_event *event,
					   const struct row_counts *counts, bool is_inclusive)
{
	if (profile_event_ranks_by_ticks(event))
		return is_inclusive ? counts->inclusive_ticks : counts->ticks;
	return is_inclusive ? counts->inclusive : counts->self;
}

/* It points into the session. */
struct profile {
	struct sort_order order;
	VECTOR(struct profile_event) events; /* the trace comes first */
	struct quality quality;
};

/* Of what passes the session's filter. Call profile_deinit() even after a failure. */
bool profile_init(struct profile *profile, struct query *query, const struct sort_order *order,
		  struct error *err);
void profile_deinit(struct profile *profile);

bool profile_has_rows(const struct profile *profile);
