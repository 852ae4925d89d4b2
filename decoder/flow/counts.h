/*
 * How often each block ran and each edge was taken, for one task on one CPU, since the counts were
 * last cleared. Clearing costs as much as there was counted, not as much as there is code.
 */
#pragma once

#include "base/map.h"
#include "decoder/flow/path.h"

struct block_count {
	uint64_t runs[2]; /* by whether its branch was taken */
	uint64_t ticks;
};

DEFINE_U64_MAP(edge_counts, uint64_t);

static inline uint64_t edge_key(uint32_t from, uint32_t to)
{
	return (uint64_t)from << 32 | to;
}

static inline uint32_t edge_from(uint64_t key)
{
	return (uint32_t)(key >> 32);
}

static inline uint32_t edge_to(uint64_t key)
{
	return (uint32_t)key;
}

/* Zeroed, they are empty and ready for use. */
struct counts {
	VECTOR(struct block_count) blocks; /* by id */
	VECTOR(uint32_t) touched;	   /* the blocks that have any count */
	struct edge_counts edges;
};

void counts_deinit(struct counts *counts);
void counts_clear(struct counts *counts);

/* Makes room for every id below `block_count`. False if memory ran out, here and below. */
bool counts_reserve(struct counts *counts, uint32_t block_count);
bool counts_add_edge(struct counts *counts, uint32_t from, uint32_t to, uint64_t times);

/* The count of a block that there is room for. The caller must add to it. */
static inline struct block_count *counts_touch(struct counts *counts, uint32_t block)
{
	struct block_count *count = &counts->blocks.items[block];

	if (unlikely(!(count->runs[0] | count->runs[1] | count->ticks)))
		counts->touched.items[counts->touched.count++] = block;
	return count;
}

static inline void counts_prefetch(const struct counts *counts, uint32_t block)
{
	__builtin_prefetch(&counts->blocks.items[block]);
}

static inline void counts_add_step(struct counts *counts, uint32_t step, uint64_t times)
{
	counts_touch(counts, step_block(step))->runs[step_taken(step)] += times;
}

static inline void counts_add_ticks(struct counts *counts, uint32_t block, uint64_t ticks)
{
	if (!ticks)
		return;

	struct block_count *count = counts_touch(counts, block);

	count->ticks = add_saturating(count->ticks, ticks);
}
