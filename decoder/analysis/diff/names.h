/* Names without what changes from build to build. They are NULL if memory ran out. */
#pragma once

#include "base/arena.h"

/* Without the folder, a library's version or a process id. */
const char *stable_binary_name(struct arena *strings, const char *dso);
/* The function in the source: "work" for "work.constprop.0.cold", and no hash in Rust. */
const char *stable_function_name(struct arena *strings, const char *dso, const char *symbol);
/* "at" for "std::map<int, int>::at". DWARF may know no more of an inlined function. */
const char *unqualified_name(struct arena *strings, const char *name);
