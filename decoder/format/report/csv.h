/* report --csv: a line for each row, with the names and values of the JSON. */
#pragma once

#include "decoder/analysis/profile/profile.h"
#include "decoder/format/rows.h"
#include "decoder/format/writer.h"

struct csv_layout {
	const struct sort_order *order;
	bool has_children;
};

void report_add_csv_header(struct text *text, struct csv_layout layout);
void report_print_csv(struct writer *out, struct csv_layout layout, const struct profile *profile,
		      const struct format_options *format);
/* The line of a file that has no result. */
void report_add_csv_failure(struct text *text, struct csv_layout layout, const char *file,
			    const char *message);
