/* The DWARF expressions that call frame information uses, as libdw has parsed them. */
#pragma once

#include <elfutils/libdw.h>

#include "decoder/samples/unwind/state.h"

struct unwind_expression {
	const Dwarf_Op *ops;
	size_t count;
};

/* False if it needs what is not known, or an operation that describes no real frame. */
bool unwind_expression_evaluate(struct unwind_expression expression,
				const struct unwind_registers *registers, uint64_t cfa,
				struct stack_copy *memory, uint64_t *result);
