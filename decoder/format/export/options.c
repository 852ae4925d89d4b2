#include "decoder/format/export/options.h"

#include "base/options/values.h"

const char *weight_name(enum weight weight)
{
	static const char *const names[] = { "", "instructions", "time", "events", "samples" };

	return names[weight];
}

static bool set_weight(void *field, const char *value, struct error *err)
{
	for (enum weight weight = WEIGHT_INSTRUCTIONS; weight < WEIGHT_COUNT; weight++)
		if (strcmp(value, weight_name(weight)) == 0) {
			*(enum weight *)field = weight;
			return true;
		}
	return error_set(err, ERROR_ARGUMENT,
			 "unknown weight '%s'; use instructions, time, events or samples", value);
}

#define OPTION(field) offsetof(struct export_options, field)

static const struct option_row rows[] = {
	{ "weight", 0, "WHAT", set_weight, OPTION(weight),
	  "instructions, time, events or samples" },
	{ "per-thread", 0, NULL, option_set_true, OPTION(per_thread),
	  "begin folded stacks with COMMAND/TID" },
	{ "min-duration", 0, "TIME", option_set_duration, OPTION(min_duration),
	  "leave shorter calls out of a timeline, as in 5us" },
	{ "max-size", 0, "SIZE", option_set_size, OPTION(max_size),
	  "limit a timeline (default 32M) or flame graph (9M)" },
	{ 0 },
};

const struct option_group export_options_group = { "Options", rows };
