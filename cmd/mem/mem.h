#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/memory/profile.h"
#include "decoder/format/rows.h"

void mem_print_text(struct output *out, const struct memory_profile *profile,
		    const struct format_options *format);
