#include "decoder/pt/charge.h"

#include "base/map.h"

/* Longer runs are rare, but an endless loop is one. */
enum { LONGEST_RUN = 1024 };

struct run_size {
	unsigned instructions, weight;
};

/* A core takes about one branch in a cycle, in which it could retire four other instructions. */
static unsigned weight_of(const struct block *block)
{
	return block->insn_count + (block->exit == EXIT_FALL ? 0u : 4u);
}

/* The next in its run, or 0. A link may be missing, depending on other threads. */
static uint32_t block_after(struct block_graph *graph, uint32_t id)
{
	const struct block *block = &graph->blocks[id];
	const struct block_info *info = &graph->infos[id];
	bool taken = block->exit != EXIT_FALL;

	if (block_needs_packet(block))
		return 0;
	if ((id = block_next(block, taken)))
		return id;

	struct block_key key = { info->region, block_next_offset(info, taken), info->mode };

	return key.offset >= key.region->start && block_graph_get(graph, key, &id) == BLOCK_FOUND
		       ? id
		       : 0;
}

/* As far as it stays in its region. */
static struct run_size size_of_run(struct block_graph *graph, uint32_t block)
{
	struct run_size size = { 0 };

	for (; block && size.instructions < LONGEST_RUN; block = block_after(graph, block)) {
		size.instructions += graph->blocks[block].insn_count;
		size.weight += weight_of(&graph->blocks[block]);
	}
	return size;
}

/* `point` is below the weight of the run. */
static uint32_t find_ahead(struct block_graph *graph, uint32_t block, unsigned point)
{
	for (; block && point >= weight_of(&graph->blocks[block]);
	     block = block_after(graph, block))
		point -= weight_of(&graph->blocks[block]);
	return block;
}

/* The last instruction that has retired is at the distance 1. */
static uint32_t find_behind(const struct block_graph *graph, const struct path *path,
			    unsigned distance)
{
	for (size_t i = path->steps.count; i--;) {
		uint32_t step = path->steps.items[i], block = step_block(step_itself(step));
		unsigned count = step_instructions(step) ? step_instructions(step)
							 : graph->blocks[block].insn_count;

		if (distance <= count)
			return block;
		distance -= count;
	}
	return 0;
}

static unsigned instructions_behind(struct block_graph *graph,
				    const struct charge_interval *interval)
{
	if (!interval->earlier)
		return 0;

	uint64_t dated =
		MIN(size_of_run(graph, interval->earlier).instructions, interval->instructions);

	return (unsigned)MIN(interval->instructions - dated, CHARGE_HISTORY);
}

/* One of `count`, for a lot of 16 bits. */
static unsigned pick(uint64_t lot, unsigned count)
{
	return (uint16_t)lot * count >> 16;
}

void charge_draw(struct block_graph *graph, const struct path *path, enum charge_detail detail,
		 const struct charge_interval *interval, struct mark_time *time)
{
	struct run_size ahead = size_of_run(graph, interval->at_hand);
	unsigned behind = instructions_behind(graph, interval);
	uint64_t lots = hash_combine(interval->seed, ahead.weight);
	unsigned place = pick(lots, behind + ahead.instructions);
	uint32_t block = place < behind ? find_behind(graph, path, behind - place)
					: find_ahead(graph, interval->at_hand,
						     pick(lots >> 16, ahead.weight));

	time->has_run = block && place < behind;
	time->block = block ? block : interval->at_hand;
	if (detail != CHARGE_INSTRUCTIONS)
		return;

	unsigned whole = graph->blocks[time->block].insn_count, head = pick(lots >> 32, whole) + 1;

	if (head < whole && block_graph_get_head(graph, time->block, head, &block) == BLOCK_FOUND)
		time->block = block;
}
