/* The functions of a code profile that can be annotated, and the choice among them. */
#pragma once

#include "decoder/analysis/code/profile.h"

struct subject {
	const struct image_profile *code;
	const struct function *function;
	uint64_t weight; /* as code_profile_weight() has it */
};

struct subjects {
	VECTOR_OF(struct subject);
};

/* Every function that has counts, the hottest first. False if memory ran out. */
bool subjects_find(struct subjects *subjects, const struct code_profile *profile);
/* Brings them into that order again. */
void subjects_sort(struct subjects *subjects);

/*
 * Keeps the first `top` of those with at least `percent_limit` of the weight, and never none. If
 * both are 0, it keeps those that the filter names, or else the hottest.
 */
void subjects_choose(struct subjects *subjects, const struct filter *filter, uint64_t top,
		     double percent_limit);
void subjects_deinit(struct subjects *subjects);
