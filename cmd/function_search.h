/* Why the functions that --symbols names are not in a result that is empty. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/query/function_search.h"

void warn_of_missing_symbols(const struct output *out, const struct query *query);
