/* Inlined functions as the subjects of an annotation: each with all its copies in an image. */
#pragma once

#include "decoder/analysis/code/listing.h"
#include "decoder/analysis/code/subjects.h"
#include "decoder/image/dwarf/inlined.h"

struct inlined_hosts {
	uint64_t weight;
	/* Those with counts that hold a copy, by offset. */
	VECTOR(const struct function *) functions;
};

DEFINE_U64_MAP(inlined_subjects, struct inlined_hosts); /* by the inlined function */

/*
 * As code_profile_init(). If --symbols has a name that selects no function with counts, or has any
 * and `inlines` is set, the profile keeps all functions, so that inlined ones can be found in them.
 */
bool code_profile_init_for_subjects(struct code_profile *profile, struct query *query, bool inlines,
				    struct error *err);
/*
 * Of subjects that the filter on symbols has not been applied to, it keeps those that pass, and
 * adds the inlined functions in all of them that do. False if memory ran out.
 */
bool subjects_add_inlined(struct inlined_subjects *inlined, struct subjects *subjects,
			  const struct code_profile *profile);
void inlined_subjects_free(struct inlined_subjects *inlined);

/* Replaces the listing with the instructions of all its copies. False if memory ran out. */
bool listing_of_inlined(struct listing *listing, const struct inlined_subjects *inlined,
			const struct subject *subject);

/* The outermost copy of an inlined function that holds the instruction at `offset`, or NULL. */
const struct inlined_call *inlined_copy_at(const struct function *function, uint64_t offset);
