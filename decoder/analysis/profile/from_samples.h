/* Folds recorded samples into the rows of a profile. */
#pragma once

#include "decoder/analysis/profile/profile.h"

/* Appends an event for each recorded one. Their rows still need profile_rows_finish(). */
bool profile_add_samples(struct profile *profile, struct query *query, struct error *err);
