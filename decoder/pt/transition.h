/*
 * A transition is what one short TNT, and a TIP after it, do from one block: which blocks run,
 * where that ends, and what is left on the return stack. A fixed cache remembers transitions and
 * counts their uses, so that the blocks in one are counted once for all uses, when it is evicted.
 */
#pragma once

#include "decoder/pt/block.h"
#include "decoder/pt/counts.h"

enum { TRANSITION_MAX_PUSHES = 3 };

/*
 * The packets of a transition, in a byte: the short TNT, or 0 for none, with the low bit set if a
 * TIP follows.
 */
enum { TOKEN_HAS_TIP = 1 };

static inline uint32_t transition_key(uint32_t block, unsigned token)
{
	return block << 8 | token;
}

struct transition {
	uint32_t key; /* 0 if the entry is free */
	uint32_t reuses;
	uint32_t next; /* the block that it leads to, unless a TIP or the return stack says */
	uint32_t last; /* the last block that runs */
	/* Calls and returns that pair up have cancelled. */
	uint32_t pushes[TRANSITION_MAX_PUSHES];
	uint8_t instructions;
	/* It ends in a compressed return to a call from before it, with this token left. */
	uint8_t rest;
	bool returns : 1;
	bool makes_edge : 1; /* its TIP is the target of an edge that is wanted */
	uint8_t peak : 6;    /* the most calls that were open at once */
	int8_t depth_change;
};

struct transition_cache {
	struct transition *entries;
	unsigned hash_shift;
	VECTOR(uint32_t) used; /* the indexes of the entries that are not free */
	const struct block_graph *graph;
	struct counts *counts;
	enum edge_kinds edge_kinds;
};

/* It has 2^`size_bits` entries, and borrows the graph and the counts. False if memory ran out. */
bool transition_cache_init(struct transition_cache *cache, unsigned size_bits,
			   const struct block_graph *graph, struct counts *counts,
			   enum edge_kinds edge_kinds);
void transition_cache_deinit(struct transition_cache *cache);

/* The one entry that can hold a key. */
static inline struct transition *transition_cache_slot(const struct transition_cache *cache,
						       uint32_t key)
{
	return &cache->entries[(uint64_t)(key * 0x9e3779b1u) >> cache->hash_shift];
}

/*
 * Works out the transition for `key`, puts it in its slot and counts its first use. False, with
 * nothing counted, if it takes more than links can tell: then it is the walker's. A compressed
 * return to a call from before the transition is such a case unless `can_return`.
 */
bool transition_cache_fill(struct transition_cache *cache, uint32_t key, bool can_return);

/* Moves all uses into the counts, and empties the cache. */
void transition_cache_flush(struct transition_cache *cache);
