/* Fitting what is no table into the line that is being written. Only a terminal has a limit. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/format/display.h"

/* How many columns are left of the line. */
size_t line_room(struct output *out);
/* Adds a name from a recording, shortened so that `reserved` columns are left after it. */
void line_add_fitted(struct output *out, const char *name, enum shortening how, size_t reserved);
/* Breaks the lines that were added from offset `start` of the text on, between words. */
void line_wrap(struct output *out, size_t start);
/*
 * Ends the line with `words`, from column `indent` on, and empties them. They are made harmless.
 * What does not fit into `columns` goes on at the same indent, and lists break between their items.
 * 0 is no limit.
 */
void line_end_wrapped(struct output *out, struct text *words, size_t indent, size_t columns,
		      enum style style);
