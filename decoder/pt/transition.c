#include "decoder/pt/transition.h"

#include "base/reserve.h"

enum { MOST_STEPS = 32, MOST_OPEN_CALLS = 8 };

/* A transition while it is worked out. */
struct trail {
	uint32_t block;
	unsigned bits, bit_count; /* the oldest is bit `bit_count - 1` */
	bool has_tip, returns;
	uint32_t steps[MOST_STEPS];
	unsigned step_count, instructions;
	uint32_t calls[MOST_OPEN_CALLS];
	int depth, peak;
};

static size_t table_size(const struct transition_cache *cache)
{
	return sizeof(struct transition) << (32 - cache->hash_shift);
}

bool transition_cache_init(struct transition_cache *cache, unsigned size_bits,
			   const struct block_graph *graph, struct counts *counts,
			   enum edge_kinds edge_kinds)
{
	*cache = (struct transition_cache){
		.hash_shift = 32 - size_bits,
		.graph = graph,
		.counts = counts,
		.edge_kinds = edge_kinds,
	};
	cache->entries = reserve_zeroed_huge(table_size(cache));
	return cache->entries && vector_reserve(&cache->used, BIT(size_bits));
}

void transition_cache_deinit(struct transition_cache *cache)
{
	reserve_release(cache->entries, table_size(cache));
	vector_deinit(&cache->used);
}

static ALWAYS_INLINE bool open_call(struct trail *trail)
{
	if (trail->depth == MOST_OPEN_CALLS)
		return false;
	trail->calls[trail->depth++] = trail->block;
	trail->peak = MAX(trail->peak, trail->depth);
	return true;
}

/* The TIP is spent, which ends the transition. */
static ALWAYS_INLINE bool take_tip(struct trail *trail, enum block_exit exit)
{
	if (exit == EXIT_CONDITIONAL || exit == EXIT_FAR)
		return false;
	trail->has_tip = false;
	trail->depth -= exit == EXIT_RETURN;
	return exit != EXIT_INDIRECT_CALL || open_call(trail);
}

/* Runs the block at hand. False if links cannot tell what happens. */
static ALWAYS_INLINE bool take_step(struct trail *trail, const struct block *blocks)
{
	const struct block *block = &blocks[trail->block];
	unsigned taken = block->exit != EXIT_FALL;

	if (block_needs_packet(block) && trail->bit_count)
		taken = trail->bits >> --trail->bit_count & 1;
	else if (block_needs_packet(block))
		block = NULL;
	trail->instructions += blocks[trail->block].insn_count;
	trail->steps[trail->step_count++] = step_make(trail->block, taken);
	if (!block)
		return take_tip(trail, blocks[trail->block].exit);
	if (block->exit == EXIT_CALL && !open_call(trail))
		return false;
	if (block->exit != EXIT_RETURN) {
		/* An indirect branch has no link for its target, so a deferred TIP fails here. */
		trail->block = block->exit > EXIT_RETURN ? 0 : block_next(block, taken);
		return trail->block;
	}
	trail->returns = --trail->depth < 0;
	if (!trail->returns)
		trail->block = block_next(&blocks[trail->calls[trail->depth]], false);
	return taken && trail->block;
}

static ALWAYS_INLINE bool follow(struct trail *trail, const struct block *blocks, uint32_t key)
{
	unsigned tnt = (key & 0xff) >> 1;

	trail->block = key >> 8;
	trail->bits = tnt;
	trail->bit_count = 31 - (unsigned)__builtin_clz(tnt | 1);
	trail->has_tip = key & TOKEN_HAS_TIP;
	trail->returns = false;
	trail->step_count = trail->instructions = 0;
	trail->depth = trail->peak = 0;
	do {
		if (trail->step_count == MOST_STEPS || !take_step(trail, blocks))
			return false;
	} while (!trail->returns && (trail->bit_count || trail->has_tip));
	return true;
}

static void count_steps(struct counts *counts, const struct trail *trail, uint64_t times)
{
	for (unsigned i = 0; i < trail->step_count; i++)
		counts_add_step(counts, trail->steps[i], times);
}

/* Links never change, so a transition that was followed once goes the same way again. */
static void count_reuses(const struct transition_cache *cache, const struct transition *entry)
{
	struct trail trail;

	if (entry->reuses && follow(&trail, cache->graph->blocks, entry->key))
		count_steps(cache->counts, &trail, entry->reuses);
}

static uint8_t token_left(const struct trail *trail)
{
	unsigned stop_bit = 1u << trail->bit_count;
	unsigned tnt = trail->bit_count ? (trail->bits & (stop_bit - 1)) | stop_bit : 0;

	return (uint8_t)(tnt << 1 | trail->has_tip);
}

bool transition_cache_fill(struct transition_cache *cache, uint32_t key, bool can_return)
{
	struct transition *entry = transition_cache_slot(cache, key);
	struct trail trail;

	if (!follow(&trail, cache->graph->blocks, key) || trail.depth > TRANSITION_MAX_PUSHES ||
	    trail.instructions > UINT8_MAX || (trail.returns && !can_return) ||
	    !counts_reserve(cache->counts, block_graph_size(cache->graph)))
		return false;
	if (entry->key)
		count_reuses(cache, entry);
	else
		cache->used.items[cache->used.count++] = (uint32_t)(entry - cache->entries);
	count_steps(cache->counts, &trail, 1);

	uint32_t last = step_block(trail.steps[trail.step_count - 1]);
	enum block_exit exit = cache->graph->blocks[last].exit;

	*entry = (struct transition){
		.key = key,
		.next = trail.block,
		.last = last,
		.instructions = (uint8_t)trail.instructions,
		.rest = token_left(&trail),
		.returns = trail.returns,
		.makes_edge = (exit == EXIT_INDIRECT_CALL && cache->edge_kinds >= EDGES_OF_CALLS) ||
			      (exit == EXIT_INDIRECT_JUMP &&
			       cache->edge_kinds >= EDGES_OF_CALLS_AND_JUMPS),
		.peak = (unsigned)trail.peak & 63,
		.depth_change = (int8_t)trail.depth,
	};
	for (int i = 0; i < trail.depth; i++)
		entry->pushes[i] = trail.calls[i];
	return true;
}

void transition_cache_flush(struct transition_cache *cache)
{
	vector_for_each(index, &cache->used) {
		count_reuses(cache, &cache->entries[*index]);
		cache->entries[*index].key = 0;
	}
	cache->used.count = 0;
}
