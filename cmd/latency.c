/* ptdecode latency: how long calls took, and which were slowest. */

#include "base/cleanup.h"
#include "cmd/recording.h"
#include "cmd/text/text.h"
#include "decoder/format/json/results.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/problems.h"

enum { SLOW_CALLS_BY_DEFAULT = 5, MOST_SLOW_CALLS = 1000 };

struct latency_settings {
	struct recording_options recording;
	struct format_options format;
};

static size_t slow_calls_wanted(const struct latency_settings *settings)
{
	if (!latency_is_detailed(&settings->recording.filter))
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

	AUTO(latency_deinit) struct latency latency;

	if (!latency_init(&latency, &recording.query, slow_calls_wanted(settings), err))
		return STATUS_NO_RESULT;
	quality_warn(&out->writer, &latency.quality);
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

const struct command latency_command = {
	.name = "latency",
	.summary = "show how long calls took, and which were slowest",
	.operands = "[FILE]",
	.examples = "  ptdecode latency\n"
		    "  ptdecode latency --symbols handle_request\n"
		    "  ptdecode latency --json --symbols parse | jq '.functions[0].p99_ns'\n",
	.settings_size = sizeof(struct latency_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &format_group, SETTING(format) },
	},
	.run = run_latency,
};
