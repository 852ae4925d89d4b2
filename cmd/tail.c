/* ptdecode tail: how each thread ended. */

#include "cmd/text/tail.h"

#include "base/cleanup.h"
#include "base/options/values.h"
#include "cmd/emergency.h"
#include "cmd/recording.h"
#include "decoder/format/json/tail.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/source_warnings.h"

struct tail_settings {
	struct recording_options recording;
	struct format_options format;
	uint64_t lines;
	const char *source_dir;
	bool full_stacks;
};

static enum exit_status run_tail(const void *values, struct output *out, struct error *err)
{
	const struct tail_settings *settings = values;
	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &settings->recording, out, err))
		return STATUS_NO_RESULT;

	AUTO(tail_deinit) struct tail tail;
	AUTO(source_files_deinit)
	struct source_files sources = { settings->source_dir, session_name(recording.session),
					emergency_exit_if_exhausted };

	if (!tail_init(&tail, &recording.query, settings->lines ?: TAIL_LINES_BY_DEFAULT, err) ||
	    !tail_disassemble(&tail, err) || !conclude_decoding(&out->writer, &tail.quality, err))
		return STATUS_NO_RESULT;
	if (settings->format.json)
		tail_print_json(&out->writer, &tail, &sources, settings->format.top);
	else
		tail_print_text(out, &tail, &sources, settings->format.top, settings->full_stacks);
	writer_flush(&out->writer);
	warn_of_sources(&out->writer, &sources);
	if (!tail.threads.count)
		writer_warn(&out->writer, "%s: %s%s", session_name(recording.session),
			    filter_is_empty(recording.query.filter)
				    ? "no thread ran in the trace"
				    : "no thread passes the filters",
			    span_hint(&recording.query).text);
	return STATUS_OK;
}

#define SETTING(field) offsetof(struct tail_settings, field)

static const struct option_row tail_rows[] = {
	{ "lines", 'n', "N", option_set_positive, SETTING(lines), "the last N source lines (12)" },
	{ "full-stacks", 0, NULL, option_set_true, SETTING(full_stacks),
	  "every frame, the kernel's too" },
	{ "source-dir", 0, "DIR", option_set_folder, SETTING(source_dir),
	  "look for source files under DIR" },
	{ 0 },
};

static const struct option_group tail_group = { "Options", tail_rows };

const struct command tail_command = {
	.name = "tail",
	.summary = "show how each thread ended, as after a crash or a hang",
	.operands = "[FILE]",
	.examples = "  ptdecode tail\n"
		    "  ptdecode tail --tid 4242 --lines 100 --source-dir src/\n"
		    "  ptdecode tail --json | jq '.threads[0].fault'\n",
	.settings_size = sizeof(struct tail_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &tail_group, 0 },
		{ &format_group, SETTING(format), "percent-limit" },
	},
	.run = run_tail,
};
