/* The binaries that a result rests on, so that whatever is wrong with them can be said once. */
#pragma once

#include "base/map.h"
#include "decoder/image/image.h"

/* Evidence that a file is not the one that ran; see misfit.h. */
enum misfit { MISFIT_NONE, MISFIT_MAPPING, MISFIT_NEWER, MISFIT_TRACE };

struct binary_use {
	struct image *image;
	uint64_t samples; /* that take their names from it */
	/* How often a trace went through it, modulo 2^64: a tally can take runs back. */
	uint64_t runs;
	enum misfit misfit;
	uint64_t turn; /* private */
};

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

/* Both accept a NULL image. */

static inline void binary_uses_note_sample(struct binary_uses *uses, struct image *image)
{
	if (image)
		binary_uses_of(uses, image)->samples++;
}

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

static inline void binary_uses_note_address(struct binary_uses *uses, struct image *image)
{
	struct binary_use *use = image ? binary_uses_of(uses, image) : &uses->discarded;

	use->samples += use->turn != uses->turn;
	use->turn = uses->turn;
}

void binary_uses_add(struct binary_uses *sum, const struct binary_uses *part);

/* Appends them, those with the most samples first. False if memory has run out, now or earlier. */
bool binary_uses_list(const struct binary_uses *uses, struct binary_list *list);

/* Whether what it is used for was not to be had. */
bool binary_use_is_unmet(const struct binary_use *use);

static inline bool binary_use_is_wrong(const struct binary_use *use)
{
	return use->misfit || binary_use_is_unmet(use);
}
