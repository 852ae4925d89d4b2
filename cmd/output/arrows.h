/* The margin in which a line leads from each short jump of a listing to its target. */
#pragma once

#include "base/text.h"
#include "base/vector.h"

enum { ARROW_COLUMNS = 6 };

struct arrow_row {
	size_t jumps_to; /* a row, or SIZE_MAX */
	bool is_target;
	uint8_t columns[ARROW_COLUMNS]; /* from the innermost: the ways that a line leaves each */
};

/* Zeroed, it is ready for use. */
struct arrows {
	VECTOR(struct arrow_row) rows; /* one for each instruction */
	unsigned columns_used;
};

/* Begin, set `jumps_to` and `is_target` where they apply, and lay out. False if memory ran out. */
bool arrows_begin(struct arrows *arrows, size_t rows);
bool arrows_lay_out(struct arrows *arrows);
void arrows_deinit(struct arrows *arrows);

/* Both add as many columns as arrows_width() says: for an instruction, or for a line above it. */
void arrows_add_at(const struct arrows *arrows, size_t row, struct text *text);
void arrows_add_above(const struct arrows *arrows, size_t row, struct text *text);

static inline size_t arrows_width(const struct arrows *arrows)
{
	return arrows->columns_used + 1;
}
