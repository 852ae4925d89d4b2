/* A flat profile as JSON, which is also how reports are saved, and the parts that others share. */
#pragma once

#include "base/format/json.h"
#include "decoder/analysis/profile/profile.h"
#include "decoder/format/rows.h"
#include "decoder/format/writer.h"

#define TREE_SCHEMA "ptdecode.tree/1"
#define REPORT_SCHEMA "ptdecode.report/1"

void report_print_json(struct writer *out, const struct profile *profile,
		       const struct format_options *format);

const char *report_symbol_name(const struct row_key *row);
/* The same for people: see function_label(). */
const char *report_label(const struct row_key *row);
void report_print_key(struct json *json, const struct row_key *row, enum sort_key key);
/* "build_id" and "offset", as far as they are known. */
void report_print_identity(struct json *json, const struct row_key *key);
/* What else tells apart rows that read the same, for whoever adds up or compares reports. */
void report_print_distinctions(struct json *json, const struct row_key *key);

enum time_member { TIME_OF_ALL, TIME_OF_SELF, TIME_INCLUSIVE };

/* Such as "self_ns". Elapsed time has other names, so that nobody adds it to time in code. */
const char *report_time_member(enum weight weight, enum time_member member);
/* "sort", "inline", "weight" and "filters". */
void report_print_settings(struct json *json, const struct sort_order *order,
			   const struct filter *filter);
