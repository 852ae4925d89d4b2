/* The two ways in which `report` prints a profile. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "decoder/analysis/profile.h"

/* How many of an event's rows are within --top and --percent-limit. `top` is the default. */
size_t report_rows_shown(const struct profile_event *event, const struct format_options *format,
			 uint64_t top);

void report_print_text(struct output *out, const struct profile *profile,
		       const struct format_options *format);
void report_print_json(struct output *out, const struct profile *profile,
		       const struct format_options *format);
