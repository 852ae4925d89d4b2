/* The columns and lines that the tables of several commands share. */
#pragma once

#include "cmd/output/table.h"
#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/format/report/json.h"

enum { ROWS_BY_DEFAULT = 20 };
/* For a column's drop_order. */
enum { DROP_FIRST = 1, DROP_BINARY, DROP_AFTER_BINARY, DROP_LAST };

/* NULL ends the titles. */
void add_number_columns(struct table *table, const char *const *titles);

/* The columns that come before the keys. */
void report_add_count_columns(struct table *table, const char *self, bool is_traced,
			      bool has_times);

/* "-" for 0. */
void add_count_or_dash(struct table *table, uint64_t count);
/* What follows a name in a tree, such as " (signal)". `of_caller` if callees come before callers.
 */
const char *link_note(enum frame_link link, bool of_caller);

/* A row's keys, for every table that has them. */
extern const struct table_column report_key_columns[SORT_KEY_COUNT];
void report_add_key(struct table *table, const struct row_key *row, enum sort_key key);

/* The lines above a result. */
void print_quality_summary(struct output *out, const struct quality *quality);
/* A dim line. */
void print_footnote(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* The one under a table that says what its `hidden` rows come to, unless there are none. */
void rows_print_rest(struct output *out, const struct format_options *format, size_t hidden,
		     uint64_t rest, uint64_t total);
/* Likewise under a tree. */
void nodes_print_rest(struct output *out, size_t hidden);
