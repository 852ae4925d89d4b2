/* How each thread ended, as people read it. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/code/source_files.h"
#include "decoder/analysis/tail/tail.h"

/* `top` counts groups of threads, and is as in struct format_options. */
void tail_print_text(struct output *out, const struct tail *tail, struct source_files *sources,
		     uint64_t top, bool full_stacks);
