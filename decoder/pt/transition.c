#include "decoder/pt/transition.h"

#include "base/reserve.h"

enum { FIRST_BITS = 12 };

_Static_assert(BLOCK_GRAPH_MAX_BLOCKS <= BIT(31 - KEY_TOKEN_BITS), "a key has 32 bits");

/* A transition while it is worked out. */
struct trail {
	uint32_t block;
	unsigned bits, bit_count; /* the oldest is bit `bit_count - 1` */
	bool has_tip, returns;	  /* the TIP is unspent; a bit has returned to an earlier call */
	unsigned instructions;
	unsigned step_count;
	uint32_t steps[TRANSITION_MAX_STEPS];
	uint32_t calls[TRANSITION_MAX_STEPS];
	int depth;
};

enum trail_result { TRAIL_OK, TRAIL_TOO_LONG, TRAIL_UNKNOWN };

bool transition_cache_init(struct transition_cache *cache, const struct transition_setup *setup)
{
	unsigned most_bits = setup->most_bits;

	*cache = (struct transition_cache){
		.entries = reserve_zeroed_huge(sizeof(*cache->entries) << most_bits),
		.offset_mask = (BIT(MIN(most_bits, FIRST_BITS)) - 1) * sizeof(*cache->entries),
		.setup = *setup,
	};
	return cache->entries && vector_reserve(&cache->used, BIT(most_bits));
}

void transition_cache_deinit(struct transition_cache *cache)
{
	reserve_release(cache->entries, sizeof(*cache->entries) << cache->setup.most_bits);
	vector_deinit(&cache->used);
}

/* The TIP is spent, which ends the transition. */
static ALWAYS_INLINE bool take_tip(struct trail *trail, enum block_exit exit)
{
	if (exit == EXIT_INDIRECT_CALL)
		trail->calls[trail->depth++] = trail->block;
	trail->depth -= exit == EXIT_RETURN;
	trail->has_tip = false;
	return exit != EXIT_CONDITIONAL && exit != EXIT_FAR;
}

/* Runs the block at hand. False if links cannot tell what happens. */
static ALWAYS_INLINE bool take_step(struct trail *trail, const struct block *blocks)
{
	const struct block *block = &blocks[trail->block];
	bool takes_tip = block_needs_packet(block) && !trail->bit_count;
	unsigned taken = block->exit != EXIT_FALL;

	if (block_needs_packet(block) && !takes_tip)
		taken = trail->bits >> --trail->bit_count & 1;
	trail->instructions += block->insn_count;
	trail->steps[trail->step_count++] = step_make(trail->block, taken);
	if (takes_tip)
		return take_tip(trail, block->exit);
	if (block->exit == EXIT_CALL)
		trail->calls[trail->depth++] = trail->block;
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

/* Spends all of the key's token; or, if `bits_to_leave` is not negative, all but so many bits. */
static ALWAYS_INLINE enum trail_result follow(struct trail *trail, const struct block *blocks,
					      uint32_t key, int bits_to_leave)
{
	trail->block = step_block(key >> KEY_TOKEN_BITS);
	trail->bits = (uint8_t)key >> 1;
	trail->bit_count = 31 - (unsigned)__builtin_clz(trail->bits | 1);
	trail->has_tip = key & TOKEN_HAS_TIP;
	trail->returns = false;
	trail->step_count = trail->instructions = 0;
	trail->depth = 0;
	/* An entry takes this many, whatever the depth. */
	memset(trail->calls, 0, TRANSITION_MAX_PUSHES * sizeof(*trail->calls));
	if (place_is_after_call(key >> KEY_TOKEN_BITS) &&
	    !(trail->block = block_next(&blocks[trail->block], false)))
		return TRAIL_UNKNOWN;
	do {
		if (trail->step_count == TRANSITION_MAX_STEPS)
			return TRAIL_TOO_LONG;
		if (!take_step(trail, blocks))
			return TRAIL_UNKNOWN;
	} while (!trail->returns && (trail->bit_count || trail->has_tip) &&
		 (int)trail->bit_count != bits_to_leave);
	return trail->depth > TRANSITION_MAX_PUSHES || trail->instructions > UINT8_MAX
		       ? TRAIL_TOO_LONG
		       : TRAIL_OK;
}

/* Spends as much of the token as an entry can hold, which must be a bit or the TIP at least. */
static bool follow_what_fits(struct trail *trail, const struct block *blocks, uint32_t key)
{
	int bit_count = 31 - __builtin_clz((uint8_t)key >> 1 | 1);
	enum trail_result result = TRAIL_TOO_LONG;

	for (int bits_to_leave = -1; result == TRAIL_TOO_LONG && bits_to_leave < bit_count;
	     bits_to_leave++)
		result = follow(trail, blocks, key, bits_to_leave);
	return result == TRAIL_OK;
}

static uint8_t token_left(const struct trail *trail)
{
	unsigned stop_bit = 1u << trail->bit_count;
	unsigned tnt = trail->bit_count ? (trail->bits & (stop_bit - 1)) | stop_bit : 0;

	return (uint8_t)(tnt << 1 | trail->has_tip);
}

static enum step_tag tag_of(const struct block *block, unsigned taken)
{
	if (block_stays_in_function(block, taken))
		return STEP_STAYS;
	if (block_is_call(block))
		return STEP_CALLS;
	return block->exit == EXIT_RETURN ? STEP_RETURNS : STEP_UNTAGGED;
}

static void thin(struct trail *trail, const struct block *blocks, bool keeps_steps)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < trail->step_count; i++) {
		uint32_t step = trail->steps[i], before = kept ? trail->steps[kept - 1] : 0;
		const struct block *block = &blocks[step_block(step)];
		enum step_tag tag = tag_of(block, step_taken(step));
		unsigned both = step_instructions(before) + block->insn_count;

		/* A block that waits keeps its own step, where a draw of time can find it. */
		if (!keeps_steps && tag == STEP_STAYS && step_tag(before) == tag &&
		    both < BIT(STEP_COUNT_BITS) && !block->wait &&
		    !blocks[step_block(step_itself(before))].wait)
			trail->steps[kept - 1] = step_tagged(before, tag, both);
		else
			trail->steps[kept++] =
				tag ? step_tagged(step, tag, block->insn_count) : step;
	}
	trail->step_count = kept;
}

static void write_entry(struct transition *entry, const struct transition_setup *setup,
			struct trail *trail, uint32_t key)
{
	uint32_t last = trail->steps[trail->step_count - 1];
	enum block_exit exit = setup->graph->blocks[step_block(last)].exit;
	bool takes_tip = key & TOKEN_HAS_TIP && !trail->has_tip;
	bool makes_edge =
		(exit == EXIT_INDIRECT_CALL && setup->edge_kinds >= EDGES_OF_CALLS) ||
		(exit == EXIT_INDIRECT_JUMP && setup->edge_kinds >= EDGES_OF_CALLS_AND_JUMPS);

	if (setup->thins_steps)
		thin(trail, setup->graph->blocks, setup->keeps_steps);
	entry->key = key;
	entry->uses = 0;
	for (size_t i = 0; i < TRANSITION_MAX_PUSHES; i++)
		entry->places[i] = step_make(trail->calls[i], true);
	entry->places[MAX(trail->depth, 0)] = place_of_block(trail->block);
	entry->instructions = (uint8_t)trail->instructions;
	entry->rest = token_left(trail);
	entry->depth_change = (int8_t)trail->depth;
	entry->shape = (uint8_t)(trail->step_count | (takes_tip ? TAKES_TIP : 0));
	memcpy(entry->steps, trail->steps, sizeof(entry->steps));
	entry->steps[TRANSITION_MAX_STEPS - 1] = last | (makes_edge ? STEP_MAKES_EDGE : 0);
}

static void empty_queue(struct step_queue *queue, struct counts *counts)
{
	enum { AHEAD = 24 };

	for (size_t i = 0; i < queue->count; i++) {
		uint32_t soon = queue->steps[MIN(i + AHEAD, queue->count - 1)];

		counts_prefetch(counts, step_block(step_itself(soon)));
		counts_add_step(counts, step_itself(queue->steps[i]), queue->times[i]);
	}
	queue->count = 0;
}

/* Takes the uses from an entry. They reach the counts by the next flush. */
static ALWAYS_INLINE void take_uses(struct transition_cache *cache, struct transition *entry)
{
	struct step_queue *queue = &cache->queue;
	uint32_t uses = entry->uses, *times = &queue->times[queue->count];

	if (!uses)
		return;
	entry->uses = 0;
	memcpy(&queue->steps[queue->count], entry->steps, sizeof(entry->steps));
#pragma GCC unroll 9
	for (size_t i = 0; i < TRANSITION_MAX_STEPS; i++)
		times[i] = uses;
	queue->count += transition_step_count(entry);
	if (queue->count >= STEP_QUEUE_SIZE)
		empty_queue(queue, cache->setup.counts);
}

void transition_cache_carry(struct transition_cache *cache, struct transition *entry)
{
	entry->uses = UINT32_MAX;
	take_uses(cache, entry);
	entry->uses = 1;
}

static size_t size_of(const struct transition_cache *cache)
{
	return cache->offset_mask / sizeof(*cache->entries) + 1;
}

/* Doubles the size. An entry stays where it is, or moves to the new half. */
static void grow(struct transition_cache *cache)
{
	cache->offset_mask += size_of(cache) * sizeof(*cache->entries);
	cache->evictions = 0;
	vector_for_each(index, &cache->used) {
		struct transition *old = &cache->entries[*index];
		struct transition entry = *old, *slot = transition_cache_slot(cache, entry.key);

		old->key = old->uses = 0;
		*slot = entry;
		*index = (uint32_t)(slot - cache->entries);
	}
}

struct transition *transition_cache_fill(struct transition_cache *cache, uint32_t key)
{
	const struct transition_setup *setup = &cache->setup;
	struct trail trail;

	if (!follow_what_fits(&trail, setup->graph->blocks, key) ||
	    (setup->counts && !counts_reserve(setup->counts, block_graph_size(setup->graph))))
		return NULL;
	if (unlikely(cache->evictions > size_of(cache) / 2 &&
		     size_of(cache) < BIT(setup->most_bits)))
		grow(cache);

	struct transition *entry = transition_cache_slot(cache, key);

	if (entry->key)
		cache->evictions++;
	else
		cache->used.items[cache->used.count++] = (uint32_t)(entry - cache->entries);
	take_uses(cache, entry);
	write_entry(entry, setup, &trail, key);
	return entry;
}

void transition_cache_flush(struct transition_cache *cache)
{
	enum { AHEAD = 16 };
	const uint32_t *used = cache->used.items;

	for (size_t i = 0; i < cache->used.count; i++) {
		__builtin_prefetch(&cache->entries[used[MIN(i + AHEAD, cache->used.count - 1)]]);
		take_uses(cache, &cache->entries[used[i]]);
		cache->entries[used[i]].key = 0;
	}
	cache->used.count = 0;
	empty_queue(&cache->queue, cache->setup.counts);
}
