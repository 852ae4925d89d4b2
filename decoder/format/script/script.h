/* A line for each sample, as perf script prints it or as JSON. */
#pragma once

#include "decoder/format/script/options.h"
#include "decoder/format/writer.h"

enum script_outcome {
	SCRIPT_WRITTEN,
	SCRIPT_UNDECODED, /* written, but with no instruction of the trace; `err` says why */
	SCRIPT_FAILED,	  /* `err` says why, unless it is the writer that has failed */
};

/* For `options->itrace.timeless`, the session must have been opened with `ignores_time`. */
enum script_outcome script_write(struct query *query, const struct script_options *options,
				 struct writer *out, struct error *err);
