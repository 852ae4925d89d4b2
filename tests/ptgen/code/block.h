/* Instructions in sequence, of which only the last may branch. */
#pragma once

#include "tests/ptgen/code/binary.h"
#include "tests/ptgen/code/branch.h"

struct block {
	uint64_t start, end;
	uint64_t target; /* of a direct branch; otherwise the end */
	uint64_t bias;	 /* added to the addresses as linked */
	const struct binary *binary;
	const uint8_t *lengths;
	char *listing; /* the addresses in hexadecimal, a line each */
	uint32_t instructions, listing_length;
	enum branch_kind branch;
};

/* `offset` counts from the start of the mapping. The block borrows `lengths`. */
void block_init(struct block *block, const struct mapping *mapping, uint64_t offset,
		struct bytes lengths);

uint64_t block_address(const struct block *block, uint32_t instruction);
/* The lines of the instructions from `first` up to `end`. */
struct bytes block_listing(const struct block *block, uint32_t first, uint32_t end);

static inline uint64_t block_last_address(const struct block *block)
{
	return block->end - block->lengths[block->instructions - 1];
}
