/*
 * A transition is what one token does from one place: which blocks run, where that ends, and what
 * is left on the return stack. A bounded cache remembers transitions and counts their uses, so that
 * the blocks in one are counted once for all uses, when it is evicted. One thread at a time.
 */
#pragma once

#include "decoder/flow/block.h"
#include "decoder/flow/counts.h"
#include "decoder/pt/token.h"

enum { TRANSITION_MAX_PUSHES = 3, TRANSITION_MAX_STEPS = 9 };

/*
 * A place is the start of a block, or the point after the call that ends one: a return then need
 * not look up which block lies there. The latter is the call's step, as the return stack has it.
 */
static inline uint32_t place_of_block(uint32_t block)
{
	return step_make(block, false);
}

static inline bool place_is_after_call(uint32_t place)
{
	return step_taken(place);
}

enum { KEY_TOKEN_BITS = 8 };

static inline uint32_t transition_key(uint32_t place, uint32_t token)
{
	return place << KEY_TOKEN_BITS | token;
}

/* The block at a key's place; 0 if that is after a call, and not linked. */
static inline uint32_t transition_key_block(const struct block *blocks, uint32_t key)
{
	uint32_t place = key >> KEY_TOKEN_BITS, block = step_block(place);
	uint32_t after_call = block_next(&blocks[block], false);

	return place_is_after_call(place) ? after_call : block;
}

/* Set in the last step if its TIP is the target of an edge that is wanted. */
#define STEP_MAKES_EDGE UINT32_C(0x80000000)

enum { TAKES_TIP = 0x80 };

/* One fills a cache line. */
struct transition {
	uint32_t key; /* 0 if the entry is free */
	uint32_t uses;
	/* The calls that stay open, and after them the place that links lead to. */
	uint32_t places[TRANSITION_MAX_PUSHES + 1];
	uint8_t instructions;
	uint8_t rest; /* of its token */
	int8_t depth_change;
	uint8_t shape; /* how many steps, and TAKES_TIP */
	/* The last item is the last step, however few there are. */
	uint32_t steps[TRANSITION_MAX_STEPS];
};

static inline unsigned transition_step_count(const struct transition *transition)
{
	return transition->shape & (TAKES_TIP - 1);
}

static inline uint32_t transition_last_step(const struct transition *transition)
{
	return transition->steps[TRANSITION_MAX_STEPS - 1];
}

/* Steps that wait to be added to the counts, which lie in main memory for wide code. */
enum { STEP_QUEUE_SIZE = 512 };

struct step_queue {
	size_t count;
	uint32_t steps[STEP_QUEUE_SIZE + TRANSITION_MAX_STEPS];
	uint32_t times[STEP_QUEUE_SIZE + TRANSITION_MAX_STEPS];
};

/* A cache borrows all this. */
struct transition_setup {
	const struct block_graph *graph;
	unsigned most_bits;    /* of an entry's index */
	struct counts *counts; /* NULL if no use is ever counted */
	enum edge_kinds edge_kinds;
	bool thins_steps; /* as for a thinned path; they cannot be counted then */
	bool keeps_steps; /* then they are only tagged */
};

/* It starts small, and grows for as long as it has to evict much. */
struct transition_cache {
	struct transition *entries;
	size_t offset_mask;    /* for the offset of an entry, in bytes */
	size_t evictions;      /* since it last grew */
	VECTOR(uint32_t) used; /* the indexes of the entries that are not free */
	struct transition_setup setup;
	struct step_queue queue;
};

/* False if memory ran out; deinit it either way. */
bool transition_cache_init(struct transition_cache *cache, const struct transition_setup *setup);
void transition_cache_deinit(struct transition_cache *cache);

/* The one entry that can hold a key, until the cache grows. */
static inline struct transition *transition_cache_slot(const struct transition_cache *cache,
						       uint32_t key)
{
	/* All of the key stirs the middle bits of the product. */
	size_t offset = key * UINT64_C(0x61c88647) >> 20 & cache->offset_mask;

	return (struct transition *)(void *)((char *)cache->entries + offset);
}

/*
 * Works out the transition for `key`, and puts it in the cache with no uses. NULL if it takes more
 * than links can tell: then it is the walker's.
 */
struct transition *transition_cache_fill(struct transition_cache *cache, uint32_t key);

/* For an entry whose uses have just wrapped round to 0. */
void transition_cache_carry(struct transition_cache *cache, struct transition *entry);
/* Moves all uses into the counts, and empties the cache. */
void transition_cache_flush(struct transition_cache *cache);
