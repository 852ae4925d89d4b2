/*
 * The engine: the fast way to run walkers.
 *
 * A walker pays for every block, mostly in mispredicted branches. The engine pays once for a token,
 * which is a TNT byte and the TIP after it: it looks the token's whole effect up in a cache of
 * transitions, and applies that without a branch. Each lookup needs the result of the one before,
 * so the engine moves several walks in turn, and fetches the next entry of each while the others
 * have their go. Timing packets are passed over, and replayed afterwards. Whatever is new or
 * unusual it hands to the walker, a packet at a time, so the two can never disagree about anything
 * but the common case.
 *
 * It either writes the same paths as the walkers would, or only counts. A CYC can charge a block
 * that has already run, so on such traces it writes steps even while it counts. One thread at a
 * time.
 */
#pragma once

#include "base/progress_hook.h"
#include "decoder/pt/decode_slot.h"

enum { ENGINE_MAX_SLOTS = 8 };

struct engine;

/* Takes what the walkers add to their paths while the engine only counts. Embed it. */
struct count_sink {
	/*
	 * Consumes the slot's path from its `counted` steps on, trims it to CHARGE_HISTORY if the
	 * walker looks back and otherwise to nothing, and sets `is_counted` for what follows. All
	 * counted slots add to the same counts, so if those would have to change hands, it may stop
	 * short and return false: the slot then waits. If the engine `insists`, it must instead
	 * call engine_flush() and go on. It sets the path's `failed` if memory runs out.
	 */
	bool (*take)(struct count_sink *sink, struct engine *engine, struct decode_slot *slot,
		     bool insists);
};

struct engine {
	struct transition_cache cache;
	struct progress_hook progress; /* may be set: once it is cancelled, every path fails */
};

/* False if memory ran out; deinit it either way. */
bool engine_init(struct engine *engine, const struct transition_setup *setup);
void engine_deinit(struct engine *engine);

/* Runs each slot to its end, its stop or its path's failure. With no sink, paths are whole. */
void engine_run(struct engine *engine, struct decode_slot *slots, size_t count,
		struct count_sink *sink);

/* Brings the counts up to date. */
void engine_flush(struct engine *engine);
