/*
 * From an address to its block, through a cache. Each walker has a locator, and those of one thread
 * share a cache, which outlives them. Its entries are tagged with the view that they were found
 * under, so that they survive a switch to another task and back.
 */
#pragma once

#include "decoder/pt/spot.h"

enum { LOCATOR_SLOTS = 1 << 14, LOCATOR_VIEWS = 1 << 8 };

/* Zeroed, it is empty and ready for use. */
struct locator_cache {
	struct locator_slot {
		uint64_t address, view_id, bias;
		uint32_t block;
	} slots[LOCATOR_SLOTS];
	struct locator_view {
		struct code_view_key key;
		enum x86_mode mode;
		uint64_t id;
	} views[LOCATOR_VIEWS];
	uint64_t last_view_id;
};

/* Set the first two, which it borrows, and then call locator_set_view(). */
struct locator {
	struct block_graph *graph;
	struct locator_cache *cache;
	struct code_view *view;
	enum x86_mode mode;
	uint64_t view_id; /* stands for the view's key and the mode; never 0 */
};

void locator_set_view(struct locator *locator, struct code_view *view, struct code_view_key key,
		      enum x86_mode mode);

/* Asks the view, and remembers the answer unless the address is watched. */
enum block_result locator_search(struct locator *locator, uint64_t address, struct spot *spot);

static inline bool locator_is_watched(const struct locator *locator, uint64_t address)
{
	return address &&
	       (address == locator->view->watched[0] || address == locator->view->watched[1]);
}

static inline struct locator_slot *locator_slot_of(const struct locator *locator, uint64_t address)
{
	uint64_t mixed = (address + locator->view_id) * 0x9e3779b97f4a7c15;

	return &locator->cache->slots[mixed >> (64 - __builtin_ctz(LOCATOR_SLOTS))];
}

/* The cached answer, or NULL. */
static inline const struct locator_slot *locator_peek(const struct locator *locator,
						      uint64_t address)
{
	const struct locator_slot *slot = locator_slot_of(locator, address);

	return slot->address == address && slot->view_id == locator->view_id ? slot : NULL;
}
