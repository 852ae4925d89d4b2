/* Whether a difference can be believed. A doubt that the rules allow becomes a note. */
#pragma once

#include "decoder/format/report/diff/comparison.h"

/* Nobody knows how much ran in a gap, so a count with one is only a lower bound. */
bool comparison_check_gaps(struct comparison *comparison, const struct saved_report *report,
			   struct error *err);
/* Once the events are paired: whether binaries or filters keep the sides from being alike. */
bool comparison_check_events(struct comparison *comparison, struct error *err);
/* For a gate on selected functions: says that their callees count, or else gates the whole. */
bool comparison_check_callees(struct comparison *comparison,
			      const struct event_costs *const costs[SIDE_COUNT],
			      struct diff_event *event, struct error *err);
