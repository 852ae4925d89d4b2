/* Adds up saved reports: the shards of one recording, or whole runs. */
#pragma once

#include "decoder/format/report/saved/report.h"
#include "decoder/format/rows.h"
#include "decoder/format/writer.h"

struct merged_report {
	const struct saved_report *report; /* the first of the parts, which has become the sum */
	size_t shards;			   /* how many there were, or 0 if the parts were runs */
	bool is_empty;			   /* it counts nothing, and no filter is to blame */
};

/* Takes at least one report, and takes them apart. It warns of what the sum lacks. */
bool merge_reports(struct saved_reports *reports, struct merged_report *sum, struct writer *out,
		   struct error *err);

struct visible_rows {
	size_t shown, hidden;
};

/* Under --top and --percent-limit. `top` is the default. */
struct visible_rows visible_rows_of(const struct json_object *event,
				    const struct format_options *format, uint64_t top);

/* Takes the hidden rows out of the sum. */
void merge_print_json(struct writer *out, const struct merged_report *sum,
		      const struct format_options *format);
