/* The addresses at which a recorded process would enter a function, as for a breakpoint. */
#pragma once

#include "decoder/query/query.h"

/* Finds the name as a filter would. Fails if there is no entry, or more than `most`. */
bool query_find_entries(const struct query *query, const char *name, uint64_t *addresses,
			size_t most, size_t *count, struct error *err);
