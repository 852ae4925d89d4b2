#include "decoder/format/export/options.h"

#include "base/options/values.h"

#define OPTION(field) offsetof(struct export_options, field)

static const struct option_row rows[] = {
	{ "weight", 0, "WHAT", option_set_weight, OPTION(weight),
	  "instructions, time, elapsed, events or samples" },
	{ "inline", 0, NULL, option_set_true, OPTION(inlines), "show inlined functions too" },
	{ "own-code", 0, NULL, option_set_true, OPTION(own_code),
	  "charge what libraries do to your own functions" },
	{ "per-thread", 0, NULL, option_set_true, OPTION(per_thread),
	  "begin folded stacks with COMMAND/TID" },
	{ "min-duration", 0, "TIME", option_set_duration, OPTION(min_duration),
	  "leave shorter calls out of a timeline, as in 5us" },
	{ "max-size", 0, "SIZE", option_set_size, OPTION(max_size),
	  "limit a timeline (default 32M) or flame graph (9M)" },
	{ 0 },
};

const struct option_group export_options_group = { "Options", rows };
