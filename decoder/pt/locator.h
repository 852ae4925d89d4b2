/*
 * From an address to its block, through a cache. Each worker has one and keeps it from chunk to
 * chunk. Entries are tagged with the view that they were found under, so that they survive a switch
 * to another task and back.
 */
#pragma once

#include "decoder/pt/spot.h"

enum { LOCATOR_SLOTS = 1 << 13, LOCATOR_VIEWS = 1 << 8 };

struct locator {
	struct block_graph *graph;
	struct code_view *view;
	enum x86_mode mode;
	uint32_t view_id; /* stands for the view's key and the mode; never 0 */
	uint32_t last_view_id;
	struct locator_view {
		struct code_view_key key;
		enum x86_mode mode;
		uint32_t id;
	} views[LOCATOR_VIEWS];
	struct locator_slot {
		uint64_t address, bias;
		uint32_t block, view_id;
	} slots[LOCATOR_SLOTS];
};

/* NULL if memory ran out. Release it with free(). */
struct locator *locator_create(struct block_graph *graph);

void locator_set_view(struct locator *locator, struct code_view *view, struct code_view_key key,
		      enum x86_mode mode);

/* Asks the view, and remembers the answer unless the address is watched. */
enum block_result locator_search(struct locator *locator, uint64_t address, struct spot *spot);

static inline bool locator_is_watched(const struct locator *locator, uint64_t address)
{
	return address &&
	       (address == locator->view->watched[0] || address == locator->view->watched[1]);
}

static inline struct locator_slot *locator_slot_of(struct locator *locator, uint64_t address)
{
	uint64_t mixed = (address + locator->view_id) * 0x9e3779b97f4a7c15;

	return &locator->slots[mixed >> (64 - __builtin_ctz(LOCATOR_SLOTS))];
}

/* The cached answer, or NULL. */
static inline const struct locator_slot *locator_peek(struct locator *locator, uint64_t address)
{
	const struct locator_slot *slot = locator_slot_of(locator, address);

	return slot->address == address && slot->view_id == locator->view_id ? slot : NULL;
}
