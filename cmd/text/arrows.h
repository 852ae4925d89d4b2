/* The margin in which a line leads from each short jump of a listing to its target. */
#pragma once

#include "decoder/analysis/code/listing.h"

enum { ARROW_COLUMNS = 6 };

struct arrow_row {
	uint8_t columns[ARROW_COLUMNS]; /* the innermost first: the ways in which a line leaves each
					 */
	bool is_target;
};

/* Zeroed, it is ready for use. */
struct arrows {
	VECTOR(struct arrow_row) rows; /* one for each instruction */
	unsigned columns_used;
};

/* Replaces the arrows. False if memory ran out. */
bool arrows_lay_out(struct arrows *arrows, const struct listing *listing);
void arrows_deinit(struct arrows *arrows);

/* Both add as many columns as arrows_width() says: for an instruction, or for a line above it. */
void arrows_add_at(const struct arrows *arrows, size_t row, struct text *text);
void arrows_add_above(const struct arrows *arrows, size_t row, struct text *text);

static inline size_t arrows_width(const struct arrows *arrows)
{
	return arrows->columns_used + 1;
}
