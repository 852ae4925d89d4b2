/* A sum of saved reports, printed as `report` would. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/format/report/merge/merge.h"

void merge_print_text(struct output *out, const struct merged_report *sum,
		      const struct format_options *format);
