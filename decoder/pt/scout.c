#include "decoder/pt/scout.h"

/* Notices a cycle by Brent's method: it comes back to a landmark that moves ever more rarely. */
struct scout {
	struct locator *locator;
	struct spot at, landmark;
	uint64_t steps;
	bool circling;
};

static bool advance(struct scout *scout)
{
	const struct block_graph *graph = scout->locator->graph;
	const struct block *block = &graph->blocks[scout->at.block];

	if (block_needs_packet(block))
		return false;

	uint64_t address = spot_next_address(graph, scout->at, block->exit != EXIT_FALL);

	if (locator_search(scout->locator, address, &scout->at) != BLOCK_FOUND)
		return false;
	scout->circling =
		scout->at.block == scout->landmark.block && scout->at.bias == scout->landmark.bias;
	scout->circling |= ++scout->steps == MOST_DIRECT_BLOCKS;
	if (!(scout->steps & (scout->steps - 1)))
		scout->landmark = scout->at;
	return !scout->circling;
}

bool scout_reaches(struct locator *locator, struct spot from, uint64_t address)
{
	struct scout scout = { locator, from, from };

	while (spot_insn_index(locator->graph, scout.at, address) < 0)
		if (!advance(&scout))
			return false;
	return true;
}

uint64_t scout_find_insn(struct locator *locator, struct spot from, enum x86_insn_kind kind)
{
	const struct block_graph *graph = locator->graph;
	struct scout scout = { locator, from, from };

	while (graph->blocks[scout.at.block].last_kind != kind)
		if (!advance(&scout))
			return 0;
	return scout.at.bias + block_last_offset(&graph->infos[scout.at.block]);
}

uint64_t scout_last_target(struct locator *locator, struct spot from)
{
	const struct block_graph *graph = locator->graph;
	struct scout scout = { locator, from, from };
	uint64_t target = 0;

	do {
		const struct block *block = &graph->blocks[scout.at.block];

		if (block_needs_packet(block))
			return 0;
		if (block->exit != EXIT_FALL)
			target = spot_next_address(graph, scout.at, true);
	} while (advance(&scout));
	return scout.circling ? 0 : target;
}

bool scout_circles(struct locator *locator, struct spot from, uint64_t *length)
{
	struct scout scout = { locator, from, from };

	while (advance(&scout))
		continue;
	*length = scout.steps;
	return scout.circling;
}
