/* The two ways in which `report` prints a profile. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/table.h"
#include "decoder/analysis/profile/branches.h"
#include "decoder/analysis/profile/profile.h"
#include "decoder/format/json/json.h"
#include "decoder/format/rows.h"

#define TREE_SCHEMA "ptdecode.tree/1"
#define REPORT_SCHEMA "ptdecode.report/1"

/* How many of an event's rows are within --top and --percent-limit. `top` is the default. */
size_t report_rows_shown(const struct profile_event *event, const struct format_options *format,
			 uint64_t top);

void report_print_text(struct output *out, const struct profile *profile,
		       const struct format_options *format);
void report_print_json(struct output *out, const struct profile *profile,
		       const struct format_options *format);

/* The same in a text, which the caller ends. */
struct text report_as_json(const struct profile *profile, const struct format_options *format);

/* Either way, by `format`. */
void report_print_branches(struct output *out, const struct branch_profile *profile,
			   const struct format_options *format);

/* The columns that come before the keys. */
void report_add_count_columns(struct table *table, const char *self, bool is_traced,
			      bool has_times);
/* A cell for a time, unless `conversion` is NULL. */
void report_add_ticks(struct table *table, const struct tsc_conversion *conversion, uint64_t ticks);

/* A row's keys, for every table that has them. */
extern const struct table_column report_key_columns[SORT_KEY_COUNT];
const char *report_symbol_name(const struct row_key *row);
void report_add_key(struct table *table, const struct row_key *row, enum sort_key key);
void report_print_key(struct json *json, const struct row_key *row, enum sort_key key);
/* "build_id" and "offset", as far as they are known. */
void report_print_identity(struct json *json, const struct row_key *key);
/* What else tells apart rows that read the same, for whoever adds up or compares reports. */
void report_print_distinctions(struct json *json, const struct row_key *key);
/* "sort", "inline" and "filters". */
void report_print_settings(struct json *json, const struct sort_order *order,
			   const struct filter *filter);
