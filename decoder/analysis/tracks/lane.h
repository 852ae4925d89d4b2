/*
 * What one thread did over time, as boxes at several resolutions.
 *
 * Level k has a resolution of 2^k. A box that is at least so long stays as it is. The shorter ones
 * are summed up by their row and by the cell of 2^k in which they end. So a level depends on
 * nothing but the boxes, and a lane of one window has the same sums as one of the whole recording.
 */
#pragma once

#include "base/map.h"
#include "decoder/samples/time_filter.h"

/* The first two lie in rows by their depth. Each other kind is a row of its own. */
enum box_kind {
	BOX_CALL,
	BOX_SAMPLED,
	BOX_UNTRACED = 3,
	BOX_OFF_CPU,
	BOX_GAP,
	BOX_PTWRITE,
	BOX_INTERRUPT,
	BOX_SAMPLE,
	BOX_RUN,
};

enum box_flag { BOX_INFERRED = 1, BOX_START_UNSEEN = 2, BOX_END_UNSEEN = 4 };

struct box {
	uint64_t start, end;
	/* Of a sum: of the boxes that had most time, or else were the most. */
	union {
		const struct function *function; /* NULL where no binary is known */
		uint64_t value; /* that of a PTWRITE, a gap's cause or a run's thread_number() */
	};
	uint32_t count; /* more than 1 in a sum */
	int16_t depth;
	uint8_t kind : 4, flags : 4;
	uint8_t fill; /* the percentage of its length that the boxes of a sum cover */
};

struct boxes {
	VECTOR_OF(struct box);
};

static inline void boxes_deinit(struct boxes *boxes)
{
	vector_deinit(boxes);
}

/* The boxes of one value in one row, within the cell at hand. */
struct tally {
	struct box box;
	uint64_t time;
};

struct tally_key {
	uint64_t value;
	uint32_t row;
};

static inline uint64_t tally_key_hash(struct tally_key key)
{
	return hash_u64(key.value ^ (uint64_t)key.row << 44);
}

static inline bool tally_key_equal(struct tally_key a, struct tally_key b)
{
	return a.value == b.value && a.row == b.row;
}

DEFINE_MAP(tallies, struct tally_key, struct tally, tally_key_hash, tally_key_equal);

struct row_sum {
	struct tally all;
	const struct tally *most;
};

DEFINE_U64_MAP(row_sums, struct row_sum);

/* What the lanes of a set share. Set the levels, and zero the rest. */
struct lane_setup {
	unsigned finest, coarsest;
	size_t boxes; /* in all of them */
	struct row_sums scratch;
};

void lane_setup_deinit(struct lane_setup *setup);

struct level {
	struct boxes singles; /* those that the next coarser level sums up */
	struct boxes sums;
	struct tallies tallies;
};

/* A zeroed one is empty. */
struct lane {
	VECTOR(struct level) levels; /* the coarsest first */
	uint64_t now;
};

/* The functions that return something are false if memory ran out. */

/* Boxes come in the order of their ends. */
bool lane_add(struct lane *lane, struct lane_setup *setup, const struct box *box);
/* Sums up the last cells. */
bool lane_finish(struct lane *lane, struct lane_setup *setup);
/* Call it for each lane of a set, and then raise `finest`, which must be below `coarsest`. */
bool lane_drop_finest(struct lane *lane, struct lane_setup *setup);
void lane_deinit(struct lane *lane);

/* Which boxes of a lane are wanted, of those that touch a window. */
struct box_choice {
	struct time_window window;
	unsigned level;
	bool has_sums;
	uint64_t too_long; /* boxes of this length and more are left out */
};

/* Appends them in no order. The level is one of the setup's. */
bool lane_collect(const struct lane *lane, const struct lane_setup *setup, struct box_choice choice,
		  struct boxes *boxes);

/* Whether anything that touches the window is too short for the finest level. */
bool lane_has_sums(const struct lane *lane, const struct lane_setup *setup,
		   struct time_window window);

static inline bool box_touches(const struct box *box, struct time_window window)
{
	return box->start <= window.last && box->end >= window.first;
}

/* How many bits a number has: that is the first level which sums up a box of this length. */
static inline unsigned bit_length(uint64_t number)
{
	return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}
