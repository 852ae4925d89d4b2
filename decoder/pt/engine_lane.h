/*
 * A lane is one walk as the engine sees it: a walker, and the tokens ahead of that walker.
 *
 * While the lane is *cruising*, the engine moves it by transitions, and the walker's position is
 * out of date. Otherwise the walker reads the packets itself.
 */
#pragma once

#include "decoder/pt/transition.h"
#include "decoder/pt/walker.h"

/* The place of a TIP's target that was not in the locator's cache. No transition starts there. */
enum { PLACE_UNLOCATED = 1 };

struct tip_target {
	uint64_t bias;
	uint32_t place;
	uint32_t from; /* the last step of the latest transition up to this TIP */
};

struct engine_lane {
	struct walker *walker;
	size_t number;	 /* for the drain to tell the lanes apart by */
	bool is_counted; /* the drain's to set */
	/* The run ends with the first packet that starts here or later. The caller may lower it. */
	const uint8_t *stop;

	/* The rest is private. These four are valid while it cruises. */
	struct transition *entry; /* that the key would be in */
	uint32_t key;		  /* where it is, and what is left of its token */
	uint32_t last;		  /* the last step that the walker does not know of, or 0 */
	uint64_t bias;

	/* The next of each. */
	uint8_t *token;
	struct tip_target *target;
	const uint8_t *const *timing;

	bool is_begun; /* the walker's position is past the token's TNT packet */
	/* What was next when the walker's position in the packets was last right. */
	const uint8_t *token_at_walker;
	const struct tip_target *target_at_walker;
	const struct tip_target *first_edge; /* of those that the engine has yet to count */
	uint64_t targets_view;		     /* the one that the targets were looked up under */
	struct tokens tokens;
	struct tip_target targets[MOST_TIPS + 1];
};

/* The walker has been started or resumed. The lane borrows it. */
void engine_lane_init(struct engine_lane *lane, struct walker *walker, size_t number);

/* Starts to cruise, if the walker is in a state that allows it and has a token ahead. */
bool engine_lane_start_cruise(struct engine_lane *lane);
/* Brings the walker's position up to date in mid-cruise. False if that is not easy. */
bool engine_lane_tell_position(struct engine_lane *lane);

/* Overwrites the token with what is left of it, as the three functions below need. */
static inline void engine_lane_save_token(struct engine_lane *lane)
{
	*lane->token = (uint8_t)lane->key;
}

/* Gives the walker the timing packets that come next. True if it did, and the cruise goes on. */
bool engine_lane_pass_time(struct engine_lane *lane);
/* Ends the cruise, and brings the walker up to date. */
void engine_lane_end_cruise(struct engine_lane *lane);
/* Lets the walker take its next packet, or what the engine has left of it. */
void engine_lane_walk(struct engine_lane *lane);
