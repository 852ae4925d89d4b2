/* The contended cache lines of mem, each with the instructions that use it. */
#pragma once

#include "cmd/text/instructions.h"
#include "decoder/analysis/memory/profile.h"

/* `top` is as in struct format_options. The caller explains `columns` afterwards. */
void cache_lines_print_text(struct output *out, const struct memory_profile *profile, uint64_t top,
			    struct instruction_columns *columns);
