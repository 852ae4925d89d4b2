/* A query's windows of time in the ticks of its trace, for whoever clips spans of time to them. */
#pragma once

#include "decoder/query/query.h"

struct tick_window {
	uint64_t first, end; /* `end` is excluded */
	uint64_t before;     /* the length of the earlier ones */
};

/* Sorted. A query without windows has one here, of all times. */
struct tick_windows {
	VECTOR_OF(struct tick_window);
};

/* The trace must have a clock. The caller ends the vector. False if memory ran out. */
bool tick_windows_init(struct tick_windows *windows, const struct query *query);

/* How many of their ticks lie before a time. */
static inline uint64_t tick_windows_before(const struct tick_windows *windows, uint64_t ticks)
{
	size_t begun = PARTITION_POINT(i, windows->count, windows->items[i].first <= ticks);

	if (!begun)
		return 0;

	const struct tick_window *window = &windows->items[begun - 1];

	return window->before + MIN(ticks, window->end) - window->first;
}
