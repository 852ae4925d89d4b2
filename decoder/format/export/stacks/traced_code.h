/* The count and the time of each instruction that a trace ran, whoever called it. */
#pragma once

#include "decoder/analysis/calltree/call_tree.h"
#include "decoder/format/export/job.h"

/* False to stop, which is no failure. */
typedef bool instruction_visitor(void *context, const struct function *function, uint64_t offset,
				 struct call_cost cost);

/* Decodes the trace, and visits what passes the filters, by binary and offset. */
bool traced_code_visit(const struct export_job *job, instruction_visitor *visit, void *context,
		       struct error *err);
