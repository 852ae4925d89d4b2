/* How each thread ended, as one line of JSON. */
#pragma once

#include "decoder/analysis/code/source_files.h"
#include "decoder/analysis/tail/tail.h"
#include "decoder/format/writer.h"

/* `top` counts groups of threads; 0 is all. */
void tail_print_json(struct writer *out, const struct tail *tail, struct source_files *sources,
		     uint64_t top);
