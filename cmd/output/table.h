/*
 * Rows in aligned columns. Cells are added from left to right, row after row, and are made
 * harmless on the way, so names from a recording need no care. On a terminal the columns that
 * allow it are shortened until the rows fit; anywhere else nothing is ever cut. In a column of
 * symbols, a cell may begin with the guides of a tree, two columns for each level.
 *
 * Running out of memory is remembered, and makes the output fail when the table is printed.
 */
#pragma once

#include "base/vector.h"
#include "cmd/output/output.h"
#include "decoder/format/display.h"

struct table_column {
	const char *title; /* a table without any has no heading */
	bool align_right;
	enum shortening shortening;
	enum style style;
	/*
	 * If names have too little room, the columns with 1 are left out, then 2, and so on. One of
	 * other names gives way only to symbols, as it may be all that tells the rows apart.
	 */
	unsigned drop_order;
	size_t least_width; /* for a table that holds only some of the rows */
};

struct table_cell {
	size_t start; /* in the table's strings */
	enum style style;
};

struct table {
	unsigned indent;
	VECTOR(struct table_column) columns;
	VECTOR(struct table_cell) cells;
	struct text strings, guides;
};

/* A zeroed table has no columns and is ready for use. All columns come before the first cell. */
void table_add_column(struct table *table, struct table_column column);
void table_deinit(struct table *table);

/* NULL gives an empty cell. */
void table_add(struct table *table, const char *string);
void table_printf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Gives the cell last added another style than its column's. */
void table_style_last(struct table *table, enum style style);

/*
 * The guides of the next row of a tree, whose rows come in preorder. `is_last` among its siblings.
 * Depth 0 has none. They last until the next call.
 */
const char *table_next_guides(struct table *table, size_t depth, bool is_last);

void table_print(const struct table *table, struct output *out);
