/*
 * The tally engine: a shortcut for the walker when only counts are wanted.
 *
 * The walker pays for every block, mostly in mispredicted branches. The engine pays once for a TNT
 * byte and its TIP: it looks their whole effect up in a cache of transitions, and bumps a count.
 * Whatever is new or unusual it hands to the walker, a packet at a time, so the two can never
 * disagree about anything but the common case. One thread at a time.
 */
#pragma once

#include "decoder/pt/packet_scan.h"
#include "decoder/pt/transition.h"
#include "decoder/pt/walker.h"

enum { ENGINE_CACHE_BITS = 16 };

struct tally_engine {
	struct walker_shortcut shortcut;
	/*
	 * Set by the owner. It must count and clear the walker's path, and call
	 * tally_engine_flush() before the counts change hands.
	 */
	void (*count_path)(struct tally_engine *engine, struct path *path);
	struct transition_cache cache;
	uint64_t uses_left; /* before a count in the cache could overflow */
	uint16_t starts[SCAN_MAX_PACKETS];
	uint64_t edges[SCAN_MAX_PACKETS + 1];
};

/* It borrows the graph and the counts. False if memory ran out; deinit it either way. */
bool tally_engine_init(struct tally_engine *engine, unsigned cache_bits,
		       const struct block_graph *graph, struct counts *counts,
		       enum edge_kinds edge_kinds);
void tally_engine_deinit(struct tally_engine *engine);

/* Brings the counts up to date. */
void tally_engine_flush(struct tally_engine *engine);
