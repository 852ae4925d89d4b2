/* Matches the functions of two events by what survives a rebuild: names, never addresses. */
#pragma once

#include "decoder/format/report/diff/comparison.h"

/* Fills in the totals and the rows, in no order, and the calls. False if memory ran out. */
bool match_rows(struct comparison *comparison, const struct event_costs *const costs[SIDE_COUNT],
		struct diff_event *matched);
