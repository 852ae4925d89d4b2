/* The options that only some formats of export take. */
#pragma once

#include "base/options/parser.h"
#include "decoder/analysis/profile/weight.h"

/* Zero stands for what was not given. */
struct export_options {
	enum weight weight;
	bool per_thread;
	bool inlines, own_code; /* as in a sort order, but the second implies the first */
	uint64_t min_duration;	/* in nanoseconds */
	uint64_t max_size;	/* in bytes */
};

enum {
	TAKES_WEIGHT = 1,
	TAKES_PER_THREAD = 2,
	TAKES_MIN_DURATION = 4,
	TAKES_MAX_SIZE = 8,
	TAKES_INLINE = 16, /* and --own-code */
};

extern const struct option_group export_options_group;
