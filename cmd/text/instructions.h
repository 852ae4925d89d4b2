/* The columns that say which instruction a row is about: its address, function and source line. */
#pragma once

#include "cmd/output/table.h"
#include "decoder/analysis/profile/instruction.h"

/* Set the first three members, and note each instruction before a table gets its columns. */
struct instruction_columns {
	const struct own_sources *own;
	bool omits_function, omits_line; /* the table has them among its keys */
	bool has_lines, has_inexact;
	bool has_long_file; /* otherwise lines are never shortened: they matter most */
	bool has_offsets;   /* in place of addresses, for lack of a binary */
	bool lacks_lines;   /* in a binary that is at hand */
};

void instruction_columns_note(struct instruction_columns *columns, struct place place,
			      bool is_inexact);
void instruction_columns_add(const struct instruction_columns *columns, struct table *table);
void instruction_columns_fill(const struct instruction_columns *columns, struct table *table,
			      struct place place, bool is_inexact);
/* One cell, as short as tells where a branch went. */
void instruction_columns_fill_target(const struct instruction_columns *columns, struct table *table,
				     struct place branch, struct place target);
/* Explains the marks in the tables so far, and says what would give more. */
void instruction_columns_explain(const struct instruction_columns *columns, struct output *out);
