/* How many rows of a table, the largest first, are shown under --top and --percent-limit. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/output.h"

enum { ROWS_BY_DEFAULT = 20 };

/* `member` of the vector's items is their share of `total`. `top` is the default. */
#define ROWS_SHOWN(rows, member, total, format, top)                                              \
	rows_within_top(PARTITION_POINT(i, (rows)->count,                                         \
					(double)(rows)->items[i].member >=                        \
						(format)->percent_limit / 100 * (double)(total)), \
			format, top)

size_t rows_within_top(size_t above_limit, const struct format_options *format, uint64_t top);

/* The line under a table that says what its `hidden` rows come to, unless there are none. */
void rows_print_rest(struct output *out, const struct format_options *format, size_t hidden,
		     uint64_t rest, uint64_t total);
