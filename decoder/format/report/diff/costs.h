/*
 * What one event cost on one side, in one form whether it comes from a recording, a saved call
 * tree or a flat report. The last is a tree with no callees.
 */
#pragma once

#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/format/report/saved/report.h"

/* What is not known is "[unknown]", but a build-id is then NULL. */
struct cost_function {
	const char *comm, *dso, *build_id;
	const char *symbol; /* a stable one */
	bool is_selected;   /* by --dsos and --symbols */
	bool is_uncertain;  /* it was reported with UNCERTAIN_MARK, which `symbol` lacks */
};

struct cost_node {
	uint32_t function, depth;
	uint64_t self, calls;
};

/* It has only what passes the other filters. */
struct event_costs {
	const char *name, *unit;
	bool is_traced;
	VECTOR(struct cost_function) functions;
	VECTOR(struct cost_node) nodes; /* in preorder, from depth 0 */
	bool has_tree;

	/* The cost of what the selected functions call is known: from the tree, or else it is this.
	 */
	bool has_callees;
	uint64_t callees;
	/* The cost of all functions, which a report that was saved with a selection may not tell.
	 */
	bool has_whole;
	uint64_t whole;
};

static inline bool filter_selects_functions(const struct filter *filter)
{
	return !name_set_is_empty(&filter->dsos) || !name_set_is_empty(&filter->symbols);
}

/*
 * Both point into `strings`, and the first into the event too, though not into its rows. They are
 * false if memory ran out, and need event_costs_deinit() even then.
 */
bool event_costs_init_saved(struct event_costs *costs, const struct saved_report *report,
			    const struct json_object *event, const struct filter *filter,
			    struct arena *strings);
bool event_costs_init_tree(struct event_costs *costs, const struct call_tree *tree,
			   const struct filter *filter, struct arena *strings);
void event_costs_deinit(struct event_costs *costs);
