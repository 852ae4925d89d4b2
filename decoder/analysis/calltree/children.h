/* A flat profile that also has inclusive costs: each row's own, and that of all it called. */
#pragma once

#include "decoder/analysis/profile/profile.h"

/*
 * As profile_init(). What ran under a row counts once for
 * it, however often the row is on the stack. The filters on binaries and symbols only choose rows:
 * an event's `total.inclusive` is the cost of all functions.
 */
bool profile_init_with_children(struct profile *profile, struct query *query,
				const struct sort_order *order, struct error *err);
/* The same without the inclusive costs, for elapsed time: only stacks give that. */
bool profile_init_from_stacks(struct profile *profile, struct query *query,
			      const struct sort_order *order, struct error *err);
