/* The views of `report` that need call stacks. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "decoder/analysis/calltree/options.h"

/* As text or as JSON, by `format`. */
void report_print_trees(struct output *out, const struct call_forest *forest,
			const struct stack_options *options, const struct sort_order *order,
			const struct format_options *format);
