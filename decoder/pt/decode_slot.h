/*
 * A decode slot is one walk as the engine sees it: a walker, and the tokens ahead of that walker.
 *
 * While the slot is on the *fast path*, the engine moves it by transitions, and the walker's
 * position is out of date. Otherwise the walker reads the packets itself.
 */
#pragma once

#include "decoder/pt/transition.h"
#include "decoder/pt/walker.h"

/* The place of a TIP's target that was not in the block cache's cache. No transition starts there.
 */
enum { PLACE_UNLOCATED = 1 };

/*
 * A token that has a TIP, or a timing packet after it, has a snapshot. That tells the fast path
 * where the TIP leads, and keeps what was true after the token, so that no timing packet and no
 * edge need stop it: they are dealt with afterwards. All other tokens share one.
 */
struct token_snapshot {
	uint64_t target_bias;
	uint32_t target_place;

	uint32_t key, instructions; /* as in struct fast_path */
	uint32_t last_step;
	uint32_t path_length;
};

/* All that the fast path needs for a step, in one cache line. */
struct fast_path {
	struct transition *entry; /* that the key would be in */
	uint32_t key;		  /* where it is, and what is left of its token */
	uint32_t instructions;	  /* since it was entered */
	uint64_t bias;
	size_t token;
	/* The part of the return stack that was made under this view. */
	ptrdiff_t depth;
	uint32_t *calls;
	uint64_t *call_biases;
	uint32_t depth_limit;
	uint32_t weight; /* of a use: 1, or 0 if the slot is not counted */
};

struct decode_slot {
	_Alignas(64) struct fast_path fast; /* private */

	struct walker *walker;
	size_t number;	 /* for the sink to tell the slots apart by */
	bool is_counted; /* the sink's to set */
	/* The run ends with the first packet that starts here or later. The caller may lower it. */
	const uint8_t *stop;

	/* The rest is private. These are the next of each for the walker. */
	size_t token, tip, timing;
	bool is_begun;			/* the walker's position is past the token's TNT packet */
	bool writes_path, writes_steps; /* the second without the first is only to look back */
	struct counts *counts;		/* NULL unless the fast path counts */
	/* The fast path ends before this timing packet, as found for this deadline. See
	 * engine_time.h.
	 */
	size_t urgent_timing;
	uint64_t deadline;
	uint8_t hidden_token; /* the one after that packet, in whose place the fast path finds 0 */
	uint64_t instructions_before_fast_path;
	uint64_t targets_view; /* the one that the targets were looked up under */

	uint16_t snapshot_offsets[MOST_TOKENS]; /* by token, in bytes */
	struct tokens tokens; /* off the fast path, the next token holds only what is left of it */
	/* The shared one, and one for each TIP and for each token with a timing packet after it. */
	_Alignas(32) struct token_snapshot snapshots[1 + MOST_TIPS + MOST_TOKENS / 2];
};

/* The walker has been started or resumed. The slot borrows it. */
void decode_slot_init(struct decode_slot *slot, struct walker *walker, size_t number);

static inline struct token_snapshot *decode_slot_snapshot(struct decode_slot *slot, size_t token)
{
	return (void *)((char *)slot->snapshots + slot->snapshot_offsets[token]);
}

/* Whether a timing packet that the walker has not read lies before the token. */
static inline bool decode_slot_has_timing_before(const struct decode_slot *slot, size_t token)
{
	return slot->timing < slot->tokens.timing_count &&
	       slot->tokens.timings[slot->timing].next_token <= token;
}

/*
 * Enters the fast path, if the walker is in a state that allows it and has a token ahead. A slot
 * that is counted adds its edges and its time to `counts`.
 */
bool decode_slot_enter_fast_path(struct decode_slot *slot, bool writes_path, struct counts *counts);
/* Brings the walker's time and position up to date, and stays on the fast path. False if that is
 * not easy. */
bool decode_slot_tell_position(struct decode_slot *slot);
/* Leaves the fast path, and brings the walker up to date. */
void decode_slot_leave_fast_path(struct decode_slot *slot);
/* Lets the walker take its next packet, or what is left of it, or a row of timing packets. */
void decode_slot_walk(struct decode_slot *slot);
