/* The parts of `latency` that say why calls were slow. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/latency/latency.h"
#include "decoder/format/rows.h"

enum { CAUSES_BY_DEFAULT = 6 };

/* The first `most`, numbered from 1, and what would tell more. */
void causes_print_text(struct output *out, const struct latency *latency,
		       const struct causes *causes, size_t most);
void cause_print_text(struct output *out, const struct causes *causes, const struct cause *cause);
void explanation_print_text(struct output *out, const struct latency *latency,
			    const struct format_options *format);
