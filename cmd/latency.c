/* ptdecode latency: how long calls took, and why the slow ones were slow. */

#include "decoder/analysis/latency/latency.h"
#include "base/cleanup.h"
#include "cmd/recording.h"
#include "cmd/text/text.h"
#include "decoder/format/json/results.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/inlined.h"
#include "decoder/format/quality/problems.h"

enum { SLOW_CALLS_BY_DEFAULT = 5 };

struct latency_settings {
	struct recording_options recording;
	struct format_options format;
	struct latency_options latency;
};

/* With --symbols, each function is shown in detail, and --top counts its slowest calls. */
static size_t slow_calls_wanted(const struct latency_settings *settings)
{
	if (name_set_is_empty(&settings->recording.filter.symbols))
		return 0;
	return settings->format.top ? MIN(settings->format.top, MOST_SLOW_CALLS)
				    : SLOW_CALLS_BY_DEFAULT;
}

static enum exit_status run_latency(const void *values, struct output *out, struct error *err)
{
	const struct latency_settings *settings = values;
	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &settings->recording, out, err))
		return STATUS_NO_RESULT;

	struct latency_options options = settings->latency;
	AUTO(latency_deinit) struct latency latency;

	options.most_slow_calls = slow_calls_wanted(settings);
	if (!latency_init(&latency, &recording.query, &options, err))
		return err->code == ERROR_ARGUMENT ? STATUS_USAGE : STATUS_NO_RESULT;
	quality_warn(&out->writer, &latency.quality);
	if (!latency.options.inlines)
		warn_of_inlined_copies(&out->writer, &latency.quality, NULL, "add --inline");
	if (quality_trace_failed(&latency.quality)) {
		quality_explain_failure(&latency.quality, err);
		return STATUS_NO_RESULT;
	}
	if (settings->format.json)
		latency_print_json(&out->writer, &latency, &settings->format);
	else
		latency_print_text(out, &latency, &settings->format);
	writer_flush(&out->writer);
	warn_if_no_calls(&out->writer, &latency);
	return STATUS_OK;
}

#define SETTING(field) offsetof(struct latency_settings, field)

static const struct option_row latency_rows[] = {
	{ "inline", 0, NULL, option_set_true, SETTING(latency.inlines), "time inlined calls too" },
	{ 0 },
};

static const struct option_group inline_group = { "Options", latency_rows };

const struct command latency_command = {
	.name = "latency",
	.summary = "show how long calls took, and why the slow ones were slow",
	.operands = "[FILE]",
	.examples = "  ptdecode latency\n"
		    "  ptdecode latency --symbols handle_request\n"
		    "  ptdecode latency --symbols handle_request --by cpu --explain 1\n"
		    "  ptdecode latency --json --symbols parse | jq '.functions[0].p99_ns'\n",
	.settings_size = sizeof(struct latency_settings),
	.options = {
		{ &latency_group, SETTING(latency) },
		{ &inline_group, 0 },
		RECORDING_OPTIONS(SETTING(recording)),
		{ &format_group, SETTING(format) },
	},
	.run = run_latency,
};
