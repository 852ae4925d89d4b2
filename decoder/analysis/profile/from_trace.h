/* Folds the block counts of a trace into the rows of a profile. */
#pragma once

#include "decoder/analysis/profile/row.h"
#include "decoder/query/quality.h"

/* Appends rows, which still need profile_rows_finish(). */
bool profile_trace(struct query *query, const struct sort_order *order, struct profile_rows *rows,
		   struct quality *quality, struct error *err);
