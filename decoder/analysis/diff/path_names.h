/* Numbers the functions of two sides, so that those which are the same function share a number. */
#pragma once

#include "base/arena.h"
#include "decoder/analysis/diff/costs.h"

struct name_facts {
	bool runs[SIDE_COUNT];
	const char *symbol;
	struct shared_label label;
	uint32_t callee, level; /* for paths_parts.h */
};

/* The key of a function without a name begins with '[' if it stands for several. */
DEFINE_STRING_MAP(name_table, struct name_facts);

struct path_names {
	struct name_table table; /* an entry's index is its number */
	VECTOR(uint32_t) of_function[SIDE_COUNT];
	struct name_table binaries, builds; /* by stable name, and by build-id */
	struct name_table overloaded;	    /* by symbol */
	struct arena *strings;
};

/* False if memory ran out. Call path_names_deinit() even then. */
bool path_names_init(struct path_names *names, const struct event_costs *const costs[SIDE_COUNT],
		     struct arena *strings);
void path_names_deinit(struct path_names *names);

/* Whether both sides ran the very build that this function is of. */
bool path_names_have_one_build(const struct path_names *names,
			       const struct cost_function *function);
