#include "base/options/values.h"
#include "decoder/analysis/latency/latency.h"

static const char *const measure_names[] = {
	[MEASURE_ELAPSED] = "elapsed",
	[MEASURE_CPU] = "cpu",
	[MEASURE_INSTRUCTIONS] = "instructions",
};

const char *latency_measure_name(enum latency_measure measure)
{
	return measure_names[measure];
}

static bool set_measure(void *field, const char *value, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(measure_names); i++) {
		if (strcmp(value, measure_names[i]) == 0) {
			*(enum latency_measure *)field = (enum latency_measure)i;
			return true;
		}
	}
	return error_set(err, ERROR_ARGUMENT,
			 "'%s' is no measure; use elapsed, cpu or instructions", value);
}

static bool set_rank(void *field, const char *value, struct error *err)
{
	if (!option_set_positive(field, value, err))
		return false;
	return *(uint64_t *)field <= MOST_SLOW_CALLS ||
	       error_set(err, ERROR_ARGUMENT,
			 "only the %d slowest calls are ranked; narrow them with --time or --tid",
			 MOST_SLOW_CALLS);
}

#define OPTION(field) offsetof(struct latency_options, field)

static const struct option_row rows[] = {
	{ "by", 0, "MEASURE", set_measure, OPTION(measure),
	  "rank calls by elapsed (default), cpu or instructions" },
	{ "explain", 0, "N", set_rank, OPTION(explain),
	  "show the Nth slowest call beside a typical one" },
	{ 0 },
};

const struct option_group latency_group = { "Options", rows };
