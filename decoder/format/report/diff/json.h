/* A comparison as JSON. */
#pragma once

#include "decoder/format/report/diff/comparison.h"
#include "decoder/format/report/diff/folders.h"

/* How much of a comparison is shown. */
struct diff_view {
	uint64_t top; /* as in struct format_options */
	bool has_tree;
};

void diff_print_json(struct writer *out, const struct comparison *comparison,
		     const struct diff_view *view);
/* The line for files of two folders that were not compared.  */
void diff_print_json_omission(struct writer *out, const struct file_pair *pair, const char *error,
			      bool passes);
