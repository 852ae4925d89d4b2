/* What the formats that are written from call trees share. */
#pragma once

#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/format/export/job.h"

/* Tells threads apart, or only the names of commands. */
extern const struct sort_order cpu_tasks_by_thread, cpu_tasks_by_command;

/*
 * Builds the forest, calls conclude_decoding(), and returns the first tree that can be weighed as
 * was asked, or NULL. Call call_forest_deinit() even after a failure.
 */
const struct call_tree *export_trees(const struct export_job *job,
				     const struct call_tree_options *options,
				     struct call_forest *forest, struct error *err);
/* The same for a format that holds one event: it warns of the others. */
const struct call_tree *export_one_tree(const struct export_job *job,
					const struct call_tree_options *options,
					struct call_forest *forest, struct error *err);

/* WEIGHT_TIME or WEIGHT_ELAPSED: a tree holds only one of them. */
enum weight tree_time_weight(const struct call_tree *tree);
bool tree_has_weight(const struct call_tree *tree, enum weight weight);
/* For a format that holds all weights: these leave out the events of a clock, which are time. */
bool tree_offers_weight(const struct call_tree *tree, enum weight weight);
enum weight tree_weight_shown(const struct call_tree *tree, enum weight wanted);

/* Weighs costs one after another, so that times add up to the total despite rounding. */
struct scale {
	const struct call_tree *tree;
	enum weight weight;
	uint64_t ticks, nanoseconds; /* so far */
};

uint64_t scale_weigh(struct scale *scale, const struct call_cost *cost);

/* For the formats that can only say yes or no of a frame. */
static inline bool node_is_mostly_inferred(const struct call_node *node)
{
	return node->inferred && node->inferred >= node->total.count - node->inferred;
}
