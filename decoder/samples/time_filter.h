/*
 * The windows of time that --time asks for, in perf's notation:
 *
 *	12.5,13  12.5,  ,13	seconds; several windows are separated by spaces
 *	10%/2			the second tenth of the recording
 *	0%-10%,30%-40%		shares of the recording
 *
 * A `time_filter` is the request. Resolving it against a recording gives `time_windows`, which any
 * thread may read. Zeroed, both let all times pass.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct time_request {
	uint64_t start, stop;
	bool is_share; /* in billionths of a percent, not in nanoseconds */
};

struct time_filter {
	VECTOR_OF(struct time_request);
};

bool time_filter_add(struct time_filter *filter, const char *text, struct error *err);
void time_filter_deinit(struct time_filter *filter);

/* Nanoseconds, both ends included. */
struct time_window {
	uint64_t first, last;
};

#define NO_TIME_SPAN ((struct time_window){ UINT64_MAX, 0 })

static inline void time_window_widen(struct time_window *window, uint64_t time)
{
	window->first = MIN(window->first, time);
	window->last = MAX(window->last, time);
}

/* Sorted, and no two overlap or touch. */
struct time_windows {
	VECTOR_OF(struct time_window);
};

bool time_windows_init(struct time_windows *windows, const struct time_filter *filter,
		       struct time_window recording, struct error *err);
void time_windows_deinit(struct time_windows *windows);

bool time_windows_contain(const struct time_windows *windows, uint64_t time);
/* Whether any moment of `span` is inside. */
bool time_windows_overlap(const struct time_windows *windows, struct time_window span);
/* The first time after `time` for which time_windows_contain() changes, or UINT64_MAX. */
uint64_t time_windows_next_boundary(const struct time_windows *windows, uint64_t time);
