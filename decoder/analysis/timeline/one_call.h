/* Keeping a query to one call. Time cannot do that: many calls lie between two timing packets. */
#pragma once

#include "decoder/query/query.h"

/* A call as a timeline has shown it. Its times differ a little with what else was asked for. */
struct call_description {
	uint64_t thread; /* its thread_number() */
	const struct function *function;
	struct time_window time;
	uint64_t instructions; /* or 0 if that is not known */
	uint32_t earlier;      /* how many calls that fit as well come before it */
	/* If so, `time` is any window, in which the thread ran so many instructions before it. */
	bool is_by_entry;
	uint64_t entry;
};

/* A window in which the trace dates all of the call. */
struct time_window call_description_window(const struct call_description *call,
					   const struct session *session);
/* Sets the query's stretch to the call that fits best. The query must have that window. */
bool query_keep_to_call(struct query *query, const struct call_description *call,
			struct error *err);
