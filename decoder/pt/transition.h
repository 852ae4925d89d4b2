/*
 * A transition is what one token does from one place: which blocks run, where that ends, and what
 * is left on the return stack. A bounded cache remembers transitions and counts their uses, so that
 * the blocks in one are counted once for all uses, when it is evicted. One thread at a time.
 */
#pragma once

#include "decoder/pt/block.h"
#include "decoder/pt/counts.h"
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

static inline uint32_t transition_key(uint32_t place, uint8_t token)
{
	return place << KEY_TOKEN_BITS | token;
}

/* With neither, a transition leads where links do. */
enum landing {
	LANDS_BY_TIP = 1,
	LANDS_BY_RETURN = 2, /* a compressed one, to a call from before the transition */
};

/* Set in the last step if its TIP is the target of an edge that is wanted. */
#define STEP_MAKES_EDGE UINT32_C(0x80000000)

/* One fills a cache line. */
struct transition {
	uint32_t key; /* 0 if the entry is free */
	uint32_t uses;
	/* The calls that stay open, and in the last item the place that links lead to. */
	uint32_t places[TRANSITION_MAX_PUSHES + 1];
	uint8_t instructions;
	uint8_t rest; /* of its token */
	int8_t depth_change;
	uint8_t landing : 4, step_count : 4;
	/* The last item is the last step, however few there are. */
	uint32_t steps[TRANSITION_MAX_STEPS];
};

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
};

/* It starts small, and grows for as long as it has to evict much. */
struct transition_cache {
	struct transition *entries;
	unsigned hash_shift;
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
	return &cache->entries[(uint64_t)(key * 0x9e3779b1u) >> cache->hash_shift];
}

/*
 * Works out the transition for `key`, and puts it in the cache with no uses. NULL if it takes more
 * than links can tell: then it is the walker's.
 */
struct transition *transition_cache_fill(struct transition_cache *cache, uint32_t key);

/* Takes the uses from an entry. They reach the counts by the next flush. */
void transition_cache_count(struct transition_cache *cache, struct transition *entry);
/* Moves all uses into the counts, and empties the cache. */
void transition_cache_flush(struct transition_cache *cache);
