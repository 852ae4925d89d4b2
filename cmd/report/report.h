/* The tables of `report`, and the columns that other commands share with them. */
#pragma once

#include "cmd/output/table.h"
#include "decoder/analysis/profile/branches.h"
#include "decoder/format/report/json.h"
#include "decoder/format/tree_view.h"

void report_print_text(struct output *out, const struct profile *profile,
		       const struct format_options *format);
void branches_print_text(struct output *out, const struct branch_profile *profile,
			 const struct format_options *format);
void trees_print_text(struct output *out, const struct call_forest *forest,
		      const struct stack_options *options, const struct sort_order *order,
		      const struct format_options *format);

/* The columns that come before the keys. */
void report_add_count_columns(struct table *table, const char *self, bool is_traced,
			      bool has_times);
/* A cell for a time, unless `conversion` is NULL. */
void report_add_ticks(struct table *table, const struct tsc_conversion *conversion, uint64_t ticks);

/* A row's keys, for every table that has them. */
extern const struct table_column report_key_columns[SORT_KEY_COUNT];

void report_add_key(struct table *table, const struct row_key *row, enum sort_key key);
