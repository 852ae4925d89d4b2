/*
 * The name of a function as people know it. function_name() is for programs: it is perf's, and
 * stays the same from one release to the next. Any thread may call this, and the strings live as
 * long as the store.
 */
#pragma once

#include "decoder/image/symbols/function.h"

/*
 * The plainest of its aliases, tidied as by name_add_tidied(). What tells it from others of that
 * name in its binary is added only if there are any: "parse(int)", "parse.isra.0", or for an
 * instance of a generic function of Rust the start of its hash, "parse#1a2b". One without a symbol
 * is "0x3c10 (after deflate)". It depends on nothing but the binary, and is "[unknown]" for NULL.
 */
const char *function_label(const struct function *function);
const char *function_label_when(const struct function *function, bool is_uncertain);
