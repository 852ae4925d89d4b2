/*
 * The windows of time that --time asks for, in perf's notation and one more:
 *
 *	12.5,13  12.5,  ,13	seconds; several windows are separated by spaces
 *	+2ms,+3ms  +1s,50%	from the start of the recording; each end may have its own form
 *	10%/2			the second tenth of the recording
 *	0%-10%,30%-40%		shares of the recording
 *
 * A `time_filter` is the request. Resolving it against a recording gives `time_windows`, which any
 * thread may read. Zeroed, both let all times pass.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

enum time_form {
	TIME_ON_CLOCK,	 /* in nanoseconds, as is the next */
	TIME_FROM_START, /* of the recording */
	TIME_AS_SHARE,	 /* in billionths of a percent */
};

struct time_request {
	uint64_t start, stop;
	enum time_form start_form, stop_form;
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

/* Shares are of `whole`, and TIME_FROM_START counts from `start`. */
bool time_windows_init(struct time_windows *windows, const struct time_filter *filter,
		       struct time_window whole, uint64_t start, struct error *err);
void time_windows_deinit(struct time_windows *windows);

bool time_windows_contain(const struct time_windows *windows, uint64_t time);
/* Whether any moment of `span` is inside. */
bool time_windows_overlap(const struct time_windows *windows, struct time_window span);
/* The first time after `time` for which time_windows_contain() changes, or UINT64_MAX. */
uint64_t time_windows_next_boundary(const struct time_windows *windows, uint64_t time);
