/* A block address is a block as one process sees it: at an address. */
#pragma once

#include "decoder/flow/block.h"

struct block_address {
	uint64_t bias;
	uint32_t block;
};

/* The address after the block, or the target of its direct branch. */
static inline uint64_t block_address_next(const struct block_graph *graph,
					  struct block_address where, unsigned taken)
{
	const struct block_info *info = &graph->infos[where.block];
	uint64_t offset = block_next_offset(info, taken);
	bool in_region = offset >= info->region->start && offset < info->region->end;

	/* Within a region nothing wraps, or a link would hold for some biases and not for others.
	 */
	return info->mode == X86_MODE_64 || in_region ? where.bias + offset
						      : (uint32_t)(where.bias + offset);
}

/* The index of the block's instruction that starts at `address`, or -1. */
static inline int block_address_insn_index(const struct block_graph *graph,
					   struct block_address where, uint64_t address)
{
	const struct block_info *info = &graph->infos[where.block];
	uint64_t distance = address - where.bias - info->offset;
	unsigned passed = 0;
	int index = 0;

	if (distance >= info->size)
		return -1;
	while (passed < distance)
		passed += block_insn_length(info, (unsigned)index++);
	return passed == distance ? index : -1;
}
