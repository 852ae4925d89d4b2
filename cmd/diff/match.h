/* Matches the rows of two events by what survives a rebuild: names, never paths or addresses. */
#pragma once

#include "cmd/diff/comparison.h"

/* Fills in the totals and the rows, in no order. False if memory ran out. */
bool match_rows(struct comparison *comparison, const struct json_value *const events[SIDE_COUNT],
		struct diff_event *matched);
