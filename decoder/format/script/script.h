/* A line for each sample, as perf script prints it or as JSON. */
#pragma once

#include "decoder/format/outcome.h"
#include "decoder/format/script/options.h"
#include "decoder/format/writer.h"

/* For `options->itrace.timeless`, the session must have been opened with `ignores_time`. */
enum outcome script_write(struct query *query, const struct script_options *options,
			  struct writer *out, struct error *err);
