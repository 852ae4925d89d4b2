/* The two ways in which `latency` prints its result. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "decoder/analysis/timeline/latency.h"

/* With --symbols, each function is shown in detail, and --top counts its slowest calls. */
static inline bool latency_is_detailed(const struct filter *filter)
{
	return !name_set_is_empty(&filter->symbols);
}

/* How many of the functions are shown. `top` is the default. */
size_t latency_rows_shown(const struct latency *latency, const struct format_options *format,
			  uint64_t top);
/* The value of --time that holds the call. */
void latency_add_window(struct text *text, const struct slow_call *call);

void latency_print_text(struct output *out, const struct latency *latency,
			const struct format_options *format);
void latency_print_json(struct output *out, const struct latency *latency,
			const struct format_options *format);
