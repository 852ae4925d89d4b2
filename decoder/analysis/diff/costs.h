/*
 * What one event cost on one side of a comparison, in one form whether it comes from a recording,
 * a saved call tree or a flat report. The last is a tree with no callees.
 */
#pragma once

#include "decoder/query/query.h"

enum { OLD, NEW, SIDE_COUNT };

/* What is not known is "[unknown]", but a build-id is then NULL. */
struct cost_function {
	const char *comm, *dso, *build_id;
	const char *symbol; /* a stable one */
	const char *label;  /* for people, and stable too; NULL if a saved report has none */
	const struct function *code; /* NULL unless it is of a recording's call tree */
	bool is_selected;	     /* by --dsos and --symbols */
	bool is_uncertain;	     /* it was reported with UNCERTAIN_MARK, which `symbol` lacks */
	bool is_part;		     /* the compiler gave it a suffix, which `symbol` lacks too */
	bool is_mangled;	     /* so it may share `symbol` with its overloads */
};

#define NO_NODE UINT32_MAX

struct cost_node {
	uint32_t function, depth;
	uint64_t self, calls;
	uint64_t samples; /* of `self`; 0 if that is exact */
	uint64_t site;	  /* an offset within the call in the parent, or 0 */
	uint8_t link;	  /* enum frame_link */
	uint32_t parent;  /* or NO_NODE */
	uint32_t end;	  /* the index after its last descendant */
};

/* It has only what passes the other filters. */
struct event_costs {
	const char *name, *unit;
	bool is_traced;
	struct query *query;		   /* that its call tree came from, or NULL */
	const struct perf_event *recorded; /* in that, unless it is traced */
	double period;	      /* what a sample stands for, on average; 0 without samples */
	bool has_every_event; /* each is a sample, as of a tracepoint, so the costs are exact */
	VECTOR(struct cost_function) functions;
	VECTOR(struct cost_node) nodes; /* in preorder, from depth 0 */
	bool has_tree;

	/* What the selected functions call is known: from the tree, or else it is `callees`. */
	bool has_callees;
	uint64_t callees;
	/* The cost of all functions, which a report that was saved with a selection may lack. */
	bool has_whole;
	uint64_t whole;
	struct name_matcher *matcher; /* it owns that of a saved report, if names were given */
};

/* Sets `parent` and `end` of all nodes, by their depths. */
void event_costs_link(struct event_costs *costs);
void event_costs_deinit(struct event_costs *costs);

/* What is shown for all the functions that share a symbol: their label, if they agree on one. */
struct shared_label {
	const char *label;
	bool is_disputed;
};

static inline void shared_label_add(struct shared_label *shared,
				    const struct cost_function *function)
{
	shared->is_disputed |=
		shared->label && function->label && !string_equal(shared->label, function->label);
	shared->label = function->label ?: shared->label;
}

static inline const char *shared_label_or(const struct shared_label *shared, const char *symbol)
{
	return shared->label && !shared->is_disputed ? shared->label : symbol;
}

/* About how many samples a cost stands for. */
static inline uint64_t event_costs_samples_in(const struct event_costs *costs, uint64_t cost)
{
	return costs->period >= 1 ? (uint64_t)MIN((double)cost / costs->period + 0.5, 0x1p63) : 0;
}

static inline const struct cost_function *cost_node_function(const struct event_costs *costs,
							     uint32_t node)
{
	return &costs->functions.items[costs->nodes.items[node].function];
}

/* Its name is an offset, which a rebuild changes. */
static inline bool cost_function_is_unnamed(const struct cost_function *function)
{
	return strncmp(function->symbol, "0x", 2) == 0;
}

/* What something cost on both sides. */
struct cost_pair {
	uint64_t count[SIDE_COUNT], samples[SIDE_COUNT];
};

static inline void cost_pair_charge(struct cost_pair *pair, unsigned side, uint64_t count,
				    uint64_t samples)
{
	pair->count[side] = add_saturating(pair->count[side], count);
	pair->samples[side] = add_saturating(pair->samples[side], samples);
}

static inline void cost_pair_add(struct cost_pair *sum, const struct cost_pair *more)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		cost_pair_charge(sum, side, more->count[side], more->samples[side]);
}

static inline uint64_t distance_between(const uint64_t counts[SIDE_COUNT])
{
	return MAX(counts[OLD], counts[NEW]) - MIN(counts[OLD], counts[NEW]);
}

static inline double growth_of(const uint64_t counts[SIDE_COUNT])
{
	return (counts[NEW] < counts[OLD] ? -1 : 1) * (double)distance_between(counts);
}
