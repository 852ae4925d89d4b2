/* What the DWARF of a function says was inlined into it. For one thread. */
#pragma once

#include "base/arena.h"
#include "decoder/analysis/diff/costs.h"

DEFINE_STRING_MAP(copy_counts, unsigned);
DEFINE_U64_MAP(copies_by_function, struct copy_counts);

/* A zeroed one is ready for use. Running out of memory is remembered. */
struct inlining {
	struct copies_by_function known;
	struct arena strings;
	bool failed;
};

void inlining_deinit(struct inlining *inlining);

enum { COPIES_UNKNOWN = -1 };

/* How many copies of `callee`, a stable name, lie in `caller` at any depth. That may be NULL. */
int inlining_count(struct inlining *inlining, const struct function *caller, const char *callee);
