/* The part of annotate's text that shows source alone. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/code/annotation.h"
#include "decoder/analysis/code/source_files.h"

/* The lines of the function that is loaded. False, with nothing printed, if it has none. */
bool annotate_print_lines(struct output *out, struct annotation *annotation,
			  struct source_files *sources);

/* The style of a count, by the largest among its like. */
enum style annotate_heat(uint64_t count, uint64_t most);
