/* The binaries that a result rests on, so that whatever is wrong with them can be said once. */
#pragma once

#include "base/map.h"
#include "decoder/samples/sample.h"

struct binary_use {
	struct image *image;
	uint64_t samples;	    /* that take their names from it */
	uint64_t uncertain_samples; /* those of them with a name that is in doubt */
	bool is_sampled;	    /* itself, and not only in the functions that it called */
	/* How often a trace went through it, modulo 2^64: counts can be taken back. */
	uint64_t runs;
	bool has_hole; /* in a list: the trace went to code that was not to be had from it */
	enum mismatch
		mismatch; /* in a list: what speaks against the names that were taken from it */
	uint64_t turn, uncertain_turn; /* private */
};

struct filter;

DEFINE_U64_MAP(binary_use_map, struct binary_use);

/* A zeroed one is empty and ready for use, by one thread. Running out of memory is remembered. */
struct binary_uses {
	struct binary_use_map by_image;
	struct binary_use *latest;
	struct binary_use discarded;
	uint64_t turn;
	bool failed;
};

struct binary_list {
	VECTOR_OF(struct binary_use);
};

void binary_uses_deinit(struct binary_uses *uses);

/* Valid until the next call. */
struct binary_use *binary_uses_look_up(struct binary_uses *uses, struct image *image);

static inline struct binary_use *binary_uses_of(struct binary_uses *uses, struct image *image)
{
	return uses->latest && uses->latest->image == image ? uses->latest
							    : binary_uses_look_up(uses, image);
}

/* NULL if it has not been noted. */
static inline struct binary_use *binary_uses_find(const struct binary_uses *uses,
						  const struct image *image)
{
	return binary_use_map_find(&uses->by_image, (uintptr_t)image);
}

/* These accept a NULL image. */

void binary_uses_note_samples(struct binary_uses *uses, struct place place, uint64_t count);

static inline void binary_uses_note_code(struct binary_uses *uses, struct image *image,
					 uint64_t runs)
{
	if (image)
		binary_uses_of(uses, image)->runs += runs;
}

/* For a sample with many addresses: each image counts it once, until the next sample begins. */

static inline void binary_uses_next_sample(struct binary_uses *uses)
{
	uses->turn++;
}

void binary_uses_note_address(struct binary_uses *uses, struct place place);
/* The other binaries on a sample's stack; with a `filter`, those that pass its --dsos. */
void binary_uses_note_callers(struct binary_uses *uses, const struct sample *sample,
			      const struct filter *filter);

void binary_uses_add(struct binary_uses *sum, const struct binary_uses *part);

/* Appends them, those with the most samples first. False if memory has run out, now or earlier. */
bool binary_uses_list(const struct binary_uses *uses, struct binary_list *list);

/* Whether what it is used for was not to be had. */
bool binary_use_is_unmet(const struct binary_use *use);

static inline bool binary_use_is_wrong(const struct binary_use *use)
{
	return use->mismatch || binary_use_is_unmet(use);
}

/* It is at hand, and may not be what ran. */
static inline bool binary_use_is_unverified(const struct binary_use *use)
{
	return !binary_use_is_unmet(use) && (use->mismatch || image_is_unverified(use->image));
}

static inline bool binary_list_is_right(const struct binary_list *list)
{
	vector_for_each(use, list)
		if (binary_use_is_wrong(use))
			return false;
	return true;
}

static inline void binary_list_deinit(struct binary_list *list)
{
	vector_deinit(list);
}
