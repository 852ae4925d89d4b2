#include "decoder/flow/lookahead.h"

/* Notices a cycle by Brent's method: it comes back to a landmark that moves ever more rarely. */
struct code_lookahead {
	struct block_cache *block_cache;
	struct block_address at, landmark;
	uint64_t steps;
	bool circling;
};

static bool advance(struct code_lookahead *lookahead)
{
	const struct block_graph *graph = lookahead->block_cache->graph;
	const struct block *block = &graph->blocks[lookahead->at.block];

	if (block_needs_packet(block))
		return false;

	uint64_t address = block_address_next(graph, lookahead->at, block->exit != EXIT_FALL);

	if (block_cache_search(lookahead->block_cache, address, &lookahead->at) != BLOCK_FOUND)
		return false;
	lookahead->circling = lookahead->at.block == lookahead->landmark.block &&
			      lookahead->at.bias == lookahead->landmark.bias;
	lookahead->circling |= ++lookahead->steps == MOST_DIRECT_BLOCKS;
	if (!(lookahead->steps & (lookahead->steps - 1)))
		lookahead->landmark = lookahead->at;
	return !lookahead->circling;
}

bool lookahead_reaches(struct block_cache *block_cache, struct block_address from, uint64_t address)
{
	struct code_lookahead lookahead = { block_cache, from, from };

	while (block_address_insn_index(block_cache->graph, lookahead.at, address) < 0)
		if (!advance(&lookahead))
			return false;
	return true;
}

uint64_t lookahead_find_insn(struct block_cache *block_cache, struct block_address from,
			     enum x86_insn_kind kind)
{
	const struct block_graph *graph = block_cache->graph;
	struct code_lookahead lookahead = { block_cache, from, from };

	while (graph->blocks[lookahead.at.block].last_kind != kind)
		if (!advance(&lookahead))
			return 0;
	return lookahead.at.bias + block_last_offset(&graph->infos[lookahead.at.block]);
}

uint64_t lookahead_last_target(struct block_cache *block_cache, struct block_address from)
{
	const struct block_graph *graph = block_cache->graph;
	struct code_lookahead lookahead = { block_cache, from, from };
	uint64_t target = 0;

	do {
		const struct block *block = &graph->blocks[lookahead.at.block];

		if (block_needs_packet(block))
			return 0;
		if (block->exit != EXIT_FALL)
			target = block_address_next(graph, lookahead.at, true);
	} while (advance(&lookahead));
	return lookahead.circling ? 0 : target;
}

bool lookahead_circles(struct block_cache *block_cache, struct block_address from, uint64_t *length)
{
	struct code_lookahead lookahead = { block_cache, from, from };

	while (advance(&lookahead))
		continue;
	*length = lookahead.steps;
	return lookahead.circling;
}
