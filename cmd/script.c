/* ptdecode script: a line for each sample, as perf script prints it or as JSON. */
#include "decoder/format/script/script.h"

#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/recording.h"

struct script_settings {
	struct recording_options recording;
	struct script_options options;
};

static enum exit_status run_script(const void *values, struct output *out, struct error *err)
{
	const struct script_settings *settings = values;
	const struct script_options *options = &settings->options;
	struct recording_options opened_with = settings->recording;

	if (options->last && opened_with.filter.time.count) {
		error_format(err, ERROR_ARGUMENT, "%s chooses the time itself; leave out --time",
			     options->itrace_option);
		return STATUS_USAGE;
	}
	opened_with.ignores_time = options->itrace.timeless;
	opened_with.shares_include_sideband = true;

	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &opened_with, out, err))
		return STATUS_NO_RESULT;

	enum outcome outcome = script_write(&recording.query, options, &out->writer, err);

	if (outcome != OUTCOME_UNDECODED)
		return status_of(outcome == OUTCOME_DONE);
	/* perf succeeds here, and so must its text. Either way the lines are kept. */
	if (options->style.json)
		message_print("%s", error_text(err).text);
	else
		writer_warn(&out->writer, "%s", error_text(err).text);
	*err = (struct error){ 0 };
	return status_of(!options->style.json);
}

#define SETTING(field) offsetof(struct script_settings, field)

const struct command script_command = {
	.name = "script",
	.summary = "print a line for each sample, as perf script does or as JSON",
	.operands = "[FILE]",
	.examples = "  ptdecode script --call-trace --time 12.5,12.6\n"
		    "  ptdecode script --itrace=i1i -F tid,ip,sym,disasm --symbols parse\n"
		    "  ptdecode script --itrace=b --json | jq -r .to.symbol\n",
	.settings_size = sizeof(struct script_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &itrace_group, SETTING(options) },
		{ &script_trace_group, SETTING(options) },
		{ &script_output_group, SETTING(options) },
	},
	.run = run_script,
};
