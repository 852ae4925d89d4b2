/*
 * Calls, in the sense of ptdecode-stacks(7), from the block counts of a trace.
 *
 * However a function is reached, its first instruction runs. So its calls are the runs of that
 * instruction, less the loops back to it, and no stub or indirect jump has to be followed. The
 * counts need EDGES_OF_CALLS, for the rare call that goes past the first instruction.
 */
#pragma once

#include "decoder/flow/block.h"
#include "decoder/flow/counts.h"
#include "decoder/image/symbols/function.h"

/* Embed it. What it gets adds modulo 2^64; pass the sum to calls_in_sum(). */
struct call_counter {
	void (*add)(struct call_counter *counter, const struct function *function, uint64_t offset,
		    uint64_t calls);
};

void calls_count_block(struct call_counter *counter, const struct block_graph *graph, uint32_t id,
		       const struct block_count *count);
void calls_count_edges(struct call_counter *counter, const struct block_graph *graph,
		       const struct edge_counts *edges);

/* Where counting ends between a loop's jump and the first instruction, the sum is one short. */
static inline uint64_t calls_in_sum(uint64_t sum)
{
	return (int64_t)sum < 0 ? 0 : sum;
}
