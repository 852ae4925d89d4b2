/* What fills a code profile. Its lists may be left in any order, and with repeats. */
#pragma once

#include "decoder/analysis/code/profile.h"

bool code_profile_add_trace(struct code_profile *profile, struct query *query, struct error *err);
bool code_profile_add_samples(struct code_profile *profile, struct query *query, struct error *err);

/* Valid until the next call of this or the next function. NULL or false if memory ran out. */
struct image_profile *code_profile_of(struct code_profile *profile, struct image *image);
/* Files a branch of `source`, which may be NULL, under both of its ends. */
bool code_profile_add_branch(struct code_profile *profile, struct image *source,
			     struct code_branch branch);

/* Whether --dsos and --symbols let a place pass. `image` may be NULL. */
bool code_passes(const struct code_profile *profile, struct image *image, uint64_t offset);
