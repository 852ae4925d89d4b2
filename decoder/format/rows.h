/* How many rows of a table, the largest first, are shown under --top and --percent-limit. */
#pragma once

#include "decoder/analysis/profile/profile.h"

struct latency;

struct format_options {
	bool json;
	uint64_t top; /* 0 if not given; UINT64_MAX for all rows */
	double percent_limit;
};

/* `member` of the vector's items is their share of `total`. `top` is the default. */
#define ROWS_SHOWN(rows, member, total, format, top)                                              \
	rows_within_top(PARTITION_POINT(i, (rows)->count,                                         \
					(double)(rows)->items[i].member >=                        \
						(format)->percent_limit / 100 * (double)(total)), \
			format, top)

size_t rows_within_top(size_t above_limit, const struct format_options *format, uint64_t top);

/* How many of an event's rows are shown, and how many functions. */
size_t report_rows_shown(const struct profile_event *event, const struct format_options *format,
			 uint64_t top);
size_t latency_rows_shown(const struct latency *latency, const struct format_options *format,
			  uint64_t top);
