/*
 * What compilers and BOLT append to the name of a function, for a copy or a part of it. The name
 * alone cannot tell these from a name in Go or in generated code, so the caller must.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Where the suffix of a part begins, such as ".cold.1", or NULL. A copy is a whole function. */
const char *suffix_find_part(const char *name);
/* The length without any suffix: that of "work" for "work.constprop.0.cold". */
size_t suffix_stem_length(const char *name);
/* For a caller that has only the name. "main.cold" in Go still passes for a part of main. */
bool suffix_is_surely_go(const char *name);
