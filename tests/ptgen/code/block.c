#include "tests/ptgen/code/block.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/ptgen/support/fatal.h"

enum { LONGEST_LINE = 17 };

void block_init(struct block *block, const struct mapping *mapping, uint64_t offset,
		struct bytes lengths)
{
	const struct binary *binary = mapping->binary;
	const uint8_t *code = binary->bytes.data + mapping->offset + offset;
	int32_t displacement = 0;

	if (offset >= mapping->size)
		fatal("%s has changed since its log was made", binary->name);
	*block = (struct block){
		.start = mapping->start + offset,
		.end = mapping->start + offset,
		.bias = mapping_bias(mapping),
		.binary = binary,
		.lengths = lengths.data,
		.listing = allocate_zeroed(LONGEST_LINE * lengths.size + 1, 1),
		.instructions = lengths.size,
	};
	for (size_t i = 0; i < lengths.size; i++) {
		if (block->branch != NO_BRANCH)
			fatal("%s: branch inside the block at %" PRIx64, binary->name,
			      block->start);
		block->listing_length += sprintf(block->listing + block->listing_length,
						 "%" PRIx64 "\n", block->end);
		block->branch = branch_kind_of(code);
		if (branch_is_direct(block->branch))
			displacement = branch_displacement(code, lengths.data[i]);
		block->end += lengths.data[i];
		code += lengths.data[i];
	}
	block->target = block->end + displacement;
}

uint64_t block_address(const struct block *block, uint32_t instruction)
{
	uint64_t address = block->start;

	for (uint32_t i = 0; i < instruction; i++)
		address += block->lengths[i];
	return address;
}

static const char *line_of(const struct block *block, uint32_t instruction)
{
	const char *line = block->listing;

	if (instruction == block->instructions)
		return line + block->listing_length;
	while (instruction--)
		line = strchr(line, '\n') + 1;
	return line;
}

struct bytes block_listing(const struct block *block, uint32_t first, uint32_t end)
{
	const char *start = line_of(block, first);

	return (struct bytes){ (const uint8_t *)start, line_of(block, end) - start };
}
