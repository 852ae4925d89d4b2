#pragma once

#include "cmd/output/output.h"
#include "decoder/format/rows.h"

void latency_print_text(struct output *out, const struct latency *latency,
			const struct format_options *format);
