/*
 * A profile at the level of instructions: for each binary, which code ran how often, where its
 * branches went and where samples fell. It is the same for any number of workers.
 *
 * It keeps the compact form in which things were counted. listing.h turns that into the
 * instructions of a function, and ranges.h into what profile-guided optimisers read.
 */
#pragma once

#include "decoder/query/quality.h"

/* What the counts of execution come from. */
enum code_flow {
	CODE_FLOW_NONE,
	CODE_FLOW_TRACED, /* Intel PT: they are exact */
	CODE_FLOW_LBR,	  /* the latest branches at each sample: they are proportions */
};

/* A block of the trace's graph. Blocks overlap. */
struct code_block {
	const struct block_info *info;
	const struct block *block;
	uint64_t offset, count, taken;
	uint64_t ticks; /* of its last instruction, if the profile is timed */
};

/* Code that ran straight through, from the instruction at `first` to that at `last`. */
struct code_range {
	uint64_t first, last, count;
	uint64_t from_outside; /* how many of those began with a return, or in another function */
};

struct code_ranges {
	VECTOR_OF(struct code_range);
};

/* A branch that was taken. A trace yields no returns and no far branches. */
struct code_branch {
	uint64_t from, to;
	struct image *other; /* where its other end lies; NULL if nothing was mapped there */
	uint64_t count, mispredicted;
};

struct code_branches {
	VECTOR_OF(struct code_branch);
};

struct code_hit {
	uint64_t offset;
	size_t event; /* an index into code_profile.events */
	uint64_t samples, period;
};

/* All places are offsets, and each list is sorted by its first members. */
struct image_profile {
	struct image *image;
	VECTOR(struct code_block) blocks; /* CODE_FLOW_TRACED */
	struct code_ranges ranges;	  /* CODE_FLOW_LBR */
	struct code_branches branches;	  /* from this image to anywhere */
	struct code_branches arrivals;	  /* from other images; `from` is 0 and `other` NULL */
	VECTOR(struct code_hit) hits;
};

static inline void code_hit_add(struct code_hit *sum, struct code_hit more)
{
	sum->samples += more.samples;
	sum->period = add_saturating(sum->period, more.period);
}

struct code_event {
	const struct perf_event *event;
	uint64_t samples, period; /* of all that passes the filters */
};

DEFINE_U64_MAP(image_index, size_t);
DEFINE_U64_MAP(call_counts, uint64_t);

struct code_options {
	bool is_timed;
	bool keeps_all_functions; /* the filter on symbols does not apply */
};

/* It points into the session. */
struct code_profile {
	enum code_flow flow;
	struct code_options options;
	VECTOR(struct image_profile) images; /* by name */
	VECTOR(struct code_event) events;    /* as in the file, even those without samples */
	uint64_t instructions;		     /* that were traced and pass the filters */
	uint64_t impossible_ranges;	     /* between LBR entries; they are left out */
	struct quality quality;
	struct image_index index; /* private */
	struct call_counts calls; /* private */
};

/*
 * Of what passes the session's filter; a branch does if either of its ends does. Where there is a
 * trace, the LBR is not used. Call code_profile_deinit() even after a failure.
 */
bool code_profile_init(struct code_profile *profile, struct query *query,
		       struct code_options options, struct error *err);
void code_profile_deinit(struct code_profile *profile);

/* Drops the hits of all but one of `events`. */
void code_profile_keep_event(struct code_profile *profile, size_t event);

/* How often a trace shows the function to be called. */
uint64_t code_profile_calls(const struct code_profile *profile, const struct function *function);

/* How hot the code from offset `start` up to `end` is: in traced instructions, or in samples. */
uint64_t code_profile_weight(const struct code_profile *profile, const struct image_profile *code,
			     uint64_t start, uint64_t end);

/* The index of the first item in one of the lists above whose `member` is at least `offset`. */
#define FIRST_AT(list, member, offset) \
	PARTITION_POINT(i_, (list)->count, (list)->items[i_].member < (offset))
