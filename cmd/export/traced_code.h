/* The count of each instruction that a trace ran, whoever called it. */
#pragma once

#include "cmd/export/export.h"

/* False to stop, which is no failure. */
typedef bool instruction_visitor(void *context, const struct function *function, uint64_t offset,
				 uint64_t count);

/* Decodes the trace, and visits what passes the filters, by binary and offset. */
bool traced_code_visit(const struct export_job *job, instruction_visitor *visit, void *context,
		       struct error *err);
