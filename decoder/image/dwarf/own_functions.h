/* Which functions, real or inlined, are in the user's own sources. For one thread. */
#pragma once

#include "base/map.h"
#include "decoder/image/dwarf/own_sources.h"
#include "decoder/image/symbols/function.h"

DEFINE_U64_MAP(own_answers, bool);

/* Zero it and set `sources`. While that is NULL, it has all functions. */
struct own_functions {
	const struct own_sources *sources;
	struct own_answers known;
};

void own_functions_deinit(struct own_functions *own);
/* `function` may be NULL. One without debug information is judged by its binary and its name. */
bool own_functions_judge(struct own_functions *own, const struct function *function);

static inline bool own_functions_has(struct own_functions *own, const struct function *function)
{
	return !own->sources || own_functions_judge(own, function);
}
/* Whether only a standard library or a compiler would name a function so. */
bool name_is_reserved(const char *name);
