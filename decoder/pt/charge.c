#include "decoder/pt/charge.h"

#include "base/map.h"
#include "decoder/pt/packet.h"

/* Longer runs are rare, but an endless loop is one. */
enum { LONGEST_RUN = 1024 };

/* A core takes as long to start a REP or a PAUSE as to retire so many other instructions. */
enum { SHORTEST_WAIT = 32 };

/* The block that is likeliest to have waited, of those that can. */
struct waiter {
	uint32_t block, rank;
};

struct run_size {
	unsigned instructions, weight;
	struct waiter waiter;
};

/* One that sleeps comes first, and equals draw lots. */
static void consider_waiter(struct waiter *best, const struct block_graph *graph, uint32_t id,
			    uint64_t seed)
{
	uint32_t rank = (uint32_t)graph->blocks[id].wait << 16 |
			(uint16_t)hash_combine(seed, graph->infos[id].offset);

	if (rank > best->rank)
		*best = (struct waiter){ id, rank };
}

/* A core takes about one branch in a cycle, in which it could retire four other instructions. */
static ALWAYS_INLINE unsigned weight_of(const struct block *block)
{
	return block->is_stub ? 0 : block->insn_count + (block->exit == EXIT_FALL ? 0u : 4u);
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

/* As far as it stays in its region, and is traced. */
static ALWAYS_INLINE struct run_size size_of_run(struct block_graph *graph, uint32_t block,
						 const struct charge_interval *interval)
{
	struct code_view *view = interval->filters;
	struct run_size size = { 0 };

	for (; block && size.instructions < LONGEST_RUN; block = block_after(graph, block)) {
		if (unlikely(view) && size.instructions &&
		    view->is_filtered_out(view, interval->bias + graph->infos[block].offset))
			break;
		size.instructions += graph->blocks[block].insn_count;
		size.weight += weight_of(&graph->blocks[block]);
		if (unlikely(graph->blocks[block].wait))
			consider_waiter(&size.waiter, graph, block, interval->seed);
	}
	return size;
}

uint32_t charge_find_sleep(struct block_graph *graph, uint32_t block)
{
	struct run_size run = size_of_run(graph, block, &(struct charge_interval){ 0 });

	return graph->blocks[run.waiter.block].wait == X86_SLEEP ? run.waiter.block : 0;
}

/* `point` is below the weight of the run. */
static uint32_t find_ahead(struct block_graph *graph, uint32_t block, unsigned point)
{
	for (; block && point >= weight_of(&graph->blocks[block]);
	     block = block_after(graph, block))
		point -= weight_of(&graph->blocks[block]);
	return block;
}

static unsigned instructions_of_step(const struct block_graph *graph, uint32_t step)
{
	return step_instructions(step) ?: graph->blocks[step_block(step_itself(step))].insn_count;
}

/* The last instruction that has retired is at the distance 1. A stub is not found. */
static uint32_t find_behind(const struct block_graph *graph, const struct path *path,
			    unsigned distance)
{
	for (size_t i = path->steps.count; i--;) {
		uint32_t step = path->steps.items[i], block = step_block(step_itself(step));
		unsigned count = instructions_of_step(graph, step);

		if (distance <= count)
			return graph->blocks[block].is_stub ? 0 : block;
		distance -= count;
	}
	return 0;
}

static struct waiter waiter_behind(const struct block_graph *graph, const struct path *path,
				   unsigned instructions, uint64_t seed)
{
	struct waiter waiter = { 0 };

	for (size_t i = path->steps.count; instructions && i--;) {
		uint32_t step = path->steps.items[i], block = step_block(step_itself(step));

		if (unlikely(graph->blocks[block].wait))
			consider_waiter(&waiter, graph, block, seed);
		instructions -= MIN(instructions, instructions_of_step(graph, step));
	}
	return waiter;
}

static unsigned instructions_behind(struct block_graph *graph,
				    const struct charge_interval *interval)
{
	if (!interval->earlier)
		return 0;

	uint64_t dated = MIN(size_of_run(graph, interval->earlier, interval).instructions,
			     interval->instructions);

	return (unsigned)MIN(interval->instructions - dated, CHARGE_HISTORY);
}

/* One of `count`, for a lot of 16 bits. */
static unsigned pick(uint64_t lot, unsigned count)
{
	return (uint16_t)lot * count >> 16;
}

/* What remains of an interval after a tick for each instruction. */
static uint64_t excess_of(const struct charge_interval *interval, const struct run_size *ahead)
{
	return interval->ticks - MIN(interval->ticks, interval->instructions + ahead->instructions);
}

/* A waiter has the excess for its weight in the lot, and the other instructions one each. */
static NO_INLINE bool draw_waiter(const struct block_graph *graph, const struct path *path,
				  const struct charge_interval *interval, struct run_size ahead,
				  unsigned behind, struct mark_time *time)
{
	uint64_t excess = excess_of(interval, &ahead);
	struct waiter before = waiter_behind(graph, path, behind, interval->seed);
	bool has_run = before.rank > ahead.waiter.rank;
	uint32_t block = has_run ? before.block : ahead.waiter.block;
	/* Nothing but a wait explains a whole interval in one run, or a long one with a sleep. */
	bool is_sure =
		excess && (!interval->instructions || graph->blocks[block].wait == X86_SLEEP);
	unsigned others = is_sure ? 0 : behind + ahead.instructions;

	/* Only a CYC tells how long so few instructions took. */
	if (time->packet != PACKET_CYC)
		excess = MAX(excess, SHORTEST_WAIT);
	if (!block || hash_u64(interval->seed) % add_saturating(excess, others) < others)
		return false;
	time->block = block;
	time->has_run = has_run;
	return true;
}

static void draw(struct block_graph *graph, const struct path *path, enum charge_detail detail,
		 const struct charge_interval *interval, struct mark_time *time)
{
	struct run_size ahead = size_of_run(graph, interval->at_hand, interval);
	unsigned behind = instructions_behind(graph, interval);

	if (unlikely(ahead.waiter.block ||
		     (behind && excess_of(interval, &ahead) >= SHORTEST_WAIT)) &&
	    draw_waiter(graph, path, interval, ahead, behind, time))
		return;
	if (detail == CHARGE_WAITS)
		return;

	uint64_t lots = hash_combine(interval->seed, ahead.weight);
	unsigned place = pick(lots, behind + ahead.instructions);
	uint32_t block = place < behind ? find_behind(graph, path, behind - place) : 0;

	time->has_run = block;
	if (!block && ahead.weight)
		block = find_ahead(graph, interval->at_hand, pick(lots >> 16, ahead.weight));
	time->block = block ? block : interval->at_hand;
	if (detail != CHARGE_INSTRUCTIONS)
		return;

	unsigned whole = graph->blocks[time->block].insn_count, head = pick(lots >> 32, whole) + 1;

	if (head < whole && block_graph_get_head(graph, time->block, head, &block) == BLOCK_FOUND)
		time->block = block;
}

uint64_t charge_draw(struct block_graph *graph, const struct path *path, enum charge_detail detail,
		     const struct charge_interval *interval, struct mark_time *time)
{
	uint64_t all = interval->uncharged + time->charged;
	/* Most runs are one block, which then needs no lot. */
	bool is_alone = block_needs_packet(&graph->blocks[interval->at_hand]) &&
			!interval->earlier && detail != CHARGE_INSTRUCTIONS;

	time->stays = interval->at_hand && is_alone;
	if (interval->at_hand && !is_alone)
		draw(graph, path, detail, interval, time);
	if (detail == CHARGE_WAITS)
		return 0;

	const struct block *block = &graph->blocks[time->block];

	if (unlikely(block->is_stub)) {
		time->charged = 0;
		time->ticks -= MIN(time->ticks, all); /* or it would pass here in a timeline */
	} else if (unlikely(block->wait == X86_SLEEP) && time->packet == PACKET_TSC) {
		time->charged -= MIN(time->charged, interval->instructions);
	} else {
		time->charged = all;
	}
	return all - time->charged;
}
