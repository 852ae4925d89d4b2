/* Why a function that was asked for by name is not in a result. */
#pragma once

#include "decoder/query/query.h"

/* It did not run, the name is an alias, or there is no such name and some others come close. */
void explain_missing_function(const struct query *query, const char *name, struct error *why);
