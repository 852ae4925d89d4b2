/* The options that mean the same in every command that has them, and that the library lacks. */
#pragma once

#include "decoder/query/options.h"

/* As search_group, for a program: it may change its environment, and end when memory runs out. */
extern const struct option_group binaries_group;

struct format_options {
	bool json;
	uint64_t top; /* 0 if not given; UINT64_MAX for all rows */
	double percent_limit;
};

extern const struct option_group format_group;
