#include "cmd/options/groups.h"

#include "cmd/emergency.h"
#include "decoder/analysis/profile/weight.h"

static bool finish_binaries(void *values, struct error *err)
{
	struct binary_options *options = values;

	if (options->servers && setenv("DEBUGINFOD_URLS", options->servers, true) != 0)
		return error_no_memory(err);
	options->servers = NULL;
	options->search.on_shortage = emergency_exit_if_exhausted;
	return search_group.finish(options, err);
}

const struct option_group binaries_group = { "Binaries", binaries_rows, .finish = finish_binaries,
					     .deinit = binary_options_deinit };

bool option_set_ranking(void *field, const char *value, struct error *err)
{
	return (option_set_weight(field, value, err) && *(enum weight *)field != WEIGHT_SAMPLES) ||
	       error_set(err, ERROR_ARGUMENT,
			 "cannot rank by '%s'; use instructions, events, time or elapsed", value);
}

static bool set_top(void *field, const char *value, struct error *err)
{
	uint64_t *top = field;

	*top = 0;
	if (strcmp(value, "all") != 0 && !option_set_number(top, value, err))
		return false;
	if (*top == 0)
		*top = UINT64_MAX;
	return true;
}

#define FORMAT(field) offsetof(struct format_options, field)

static const struct option_row format_rows[] = {
	{ "json", 0, NULL, option_set_true, FORMAT(json), "print JSON" },
	{ "top", 0, "N", set_top, FORMAT(top), "print the first N rows, or 'all'" },
	{ "percent-limit", 0, "P", option_set_percent, FORMAT(percent_limit),
	  "leave out rows below P percent" },
	{ 0 },
};

const struct option_group format_group = { "Output", format_rows };
