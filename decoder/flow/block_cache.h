/*
 * From an address to its block, through a cache. Each walker has a block cache, and those of one
 * thread share a cache, which outlives them. Its entries are tagged with the view that they were
 * found under, so that they survive a switch to another task and back.
 */
#pragma once

#include "decoder/flow/block_address.h"

enum { BLOCK_CACHE_ENTRIES = 1 << 14, BLOCK_CACHE_VIEWS = 1 << 8 };

/* Zeroed, it is empty and ready for use. */
struct block_cache_table {
	struct block_cache_entry {
		uint64_t address, view_id, bias;
		uint32_t block;
	} slots[BLOCK_CACHE_ENTRIES];
	struct block_cache_view {
		struct code_view_key key;
		enum x86_mode mode;
		uint64_t id;
	} views[BLOCK_CACHE_VIEWS];
	uint64_t last_view_id;
};

/* Set the first two, which it borrows, and then call block_cache_set_view(). */
struct block_cache {
	struct block_graph *graph;
	struct block_cache_table *cache;
	struct code_view *view;
	enum x86_mode mode;
	uint64_t view_id; /* stands for the view's key and the mode; never 0 */
};

void block_cache_set_view(struct block_cache *block_cache, struct code_view *view,
			  struct code_view_key key, enum x86_mode mode);

/* Asks the view, and remembers the answer unless the address is watched. */
enum block_result block_cache_search(struct block_cache *block_cache, uint64_t address,
				     struct block_address *where);

static inline bool block_cache_is_watched(const struct block_cache *block_cache, uint64_t address)
{
	return address && (address == block_cache->view->watched[0] ||
			   address == block_cache->view->watched[1]);
}

static inline struct block_cache_entry *block_cache_entry_of(const struct block_cache *block_cache,
							     uint64_t address)
{
	uint64_t mixed = (address + block_cache->view_id) * 0x9e3779b97f4a7c15;

	return &block_cache->cache->slots[mixed >> (64 - __builtin_ctz(BLOCK_CACHE_ENTRIES))];
}

/* The cached answer, or NULL. */
static inline const struct block_cache_entry *
block_cache_peek(const struct block_cache *block_cache, uint64_t address)
{
	const struct block_cache_entry *slot = block_cache_entry_of(block_cache, address);

	return slot->address == address && slot->view_id == block_cache->view_id ? slot : NULL;
}
