/* Matches the rows of two events by what survives a rebuild: names, never paths or addresses. */
#pragma once

#include "cmd/diff/comparison.h"

/*
 * The "dso" of an object, without what changes from run to run: the folder, a library's version, a
 * process id. NULL if memory ran out.
 */
const char *match_binary_name(struct arena *strings, const struct json_value *row);

/* Fills in the totals and the rows, in no order. False if memory ran out. */
bool match_rows(struct comparison *comparison, const struct json_value *const events[SIDE_COUNT],
		struct diff_event *matched);
