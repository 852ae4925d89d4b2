/* Fills in what an event cost on one side, from a saved report or from a call tree. */
#pragma once

#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/analysis/diff/costs.h"
#include "decoder/format/report/saved/report.h"

static inline bool filter_selects_functions(const struct filter *filter)
{
	return !name_set_is_empty(&filter->dsos) || !name_set_is_empty(&filter->symbols);
}

/*
 * Both point into `strings`; the first into the event too, though not into its rows, and the second
 * into the query's session. They are false if memory ran out, and need event_costs_deinit() even
 * then.
 */
bool event_costs_init_saved(struct event_costs *costs, const struct saved_report *report,
			    const struct json_object *event, const struct filter *filter,
			    struct arena *strings);
bool event_costs_init_tree(struct event_costs *costs, const struct call_tree *tree,
			   struct query *query, struct arena *strings);
