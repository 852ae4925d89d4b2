/* The other names of a function. Any thread may call this. */
#pragma once

#include "base/string.h"
#include "decoder/image/symbols/function.h"
#include "decoder/image/symbols/symbol.h"

struct aliases {
	const struct symbol *symbols;
	const uint32_t *next, *end;
	uint64_t start;
};

/* The symbols that begin where the function does, its own among them. */
struct aliases function_aliases(const struct function *function);
/* NULL after the last. */
const struct symbol *aliases_next(struct aliases *aliases);

/*
 * The length of "memcpy" in "__memcpy_avx_unaligned", where it begins two bytes in: glibc calls so
 * the variants of a function among which it chooses by the processor. 0 for any other name.
 */
size_t variant_stem_length(const char *name);

/* glibc puts this before the names by which it calls its own functions. */
#define INTERNAL_PREFIX "__GI_"

static inline const char *without_internal_prefix(const char *name)
{
	return name + (starts_with(name, INTERNAL_PREFIX) ? strlen(INTERNAL_PREFIX) : 0);
}
