/* The generator is a short-lived tool: it stops at its first failure and leaves freeing to exit. */
#pragma once

#include "base/compiler.h"

_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1, 2);

/* For the result of something that fails only when memory runs out. */
#define ALLOCATED(result)                       \
	({                                      \
		__auto_type result_ = (result); \
		if (!result_)                   \
			fatal("out of memory"); \
		result_;                        \
	})

void *allocate_zeroed(size_t count, size_t item_size);
#define NEW(type) ((type *)allocate_zeroed(1, sizeof(type)))

/* A new string. */
char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);
