#include "decoder/analysis/profile/weight.h"

#include <string.h>

const char *weight_name(enum weight weight)
{
	static const char *const names[WEIGHT_COUNT] = { "",	    "instructions", "time",
							 "elapsed", "events",	    "samples" };

	return names[weight];
}

bool option_set_weight(void *field, const char *value, struct error *err)
{
	for (enum weight weight = WEIGHT_INSTRUCTIONS; weight < WEIGHT_COUNT; weight++)
		if (strcmp(value, weight_name(weight)) == 0) {
			*(enum weight *)field = weight;
			return true;
		}
	return error_set(err, ERROR_ARGUMENT,
			 "unknown weight '%s'; use instructions, time, elapsed, events or samples",
			 value);
}
