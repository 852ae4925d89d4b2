/*
 * For from_trace.c: counts what a context ran by places in the source, each in a LINK_SAMPLE below
 * it. Running out of memory is remembered in the contexts and the places.
 */
#pragma once

#include "decoder/analysis/calltree/parts.h"
#include "decoder/stacks/partial_trees.h"

struct place_counter {
	struct contexts *contexts;
	const struct block_graph *graph;
	/* Of the LINK_SAMPLEs, or NULL if nothing is counted by place. */
	struct source_places *places;
	/* The same if sites are places too, and the tree owns them. Otherwise NULL. */
	struct source_places *site_places;
	VECTOR(struct partial_node) placed; /* a partial tree's, with places for their sites */
};

void place_counter_deinit(struct place_counter *counter);

/* The context that gets the time which a block of `context` was charged with. */
uint32_t place_counter_sample(struct place_counter *counter, uint32_t context, uint32_t block);
/* Counts each instruction at its place, and returns their sum. */
uint64_t place_counter_add(struct place_counter *counter, uint32_t context, uint32_t cpu_task,
			   uint32_t block, uint64_t runs);
/* As contexts_merge(). `placed` must be as long as the partial tree. */
uint64_t place_counter_merge(struct place_counter *counter, const struct partial_trees *found,
			     const struct partial_tree *partial, uint32_t cpu_task,
			     uint32_t *merged);
/* Before the tree is laid out. False if memory has run out. */
bool place_counter_finish(struct place_counter *counter);
