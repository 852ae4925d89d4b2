/* What --symbols selects on the two sides together. */
#pragma once

#include "decoder/format/report/diff/side.h"

/*
 * A saved report knows few aliases, so it also selects what the other side does. Then this warns of
 * the names that select nothing on either.
 */
bool diff_sides_share_selection(struct diff_side sides[SIDE_COUNT], struct writer *out,
				struct error *err);
