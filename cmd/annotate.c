/* ptdecode annotate: a function's source and instructions, with their counts. */

#include "base/cleanup.h"
#include "cmd/recording.h"
#include "cmd/text/text.h"
#include "decoder/format/json/results.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/inlined.h"

struct annotate_settings {
	struct recording_options recording;
	struct format_options format;
	struct source_options source;
	bool inlines;
};

static bool annotate(const struct annotate_settings *settings, const struct code_profile *profile,
		     struct output *out, struct error *err)
{
	AUTO(subjects_deinit) struct subjects subjects = { 0 };
	AUTO(annotation_deinit) struct annotation annotation;
	const struct query *query = profile->quality.query;

	if (!annotation_init(&annotation, profile, err) ||
	    !annotation_find_subjects(&annotation, &subjects, err) ||
	    !conclude_decoding(&out->writer, &profile->quality, err) ||
	    !conclude_subjects(&out->writer, &subjects, query, err))
		return false;
	if (!profile->options.keeps_all_functions)
		warn_of_inlined_copies(&out->writer, &profile->quality, NULL, "add --inline");
	subjects_choose(&subjects, query->filter, settings->format.top,
			settings->format.percent_limit);
	if (settings->format.json)
		annotate_print_json(&out->writer, &annotation, &subjects, settings->source.alone);
	else
		annotate_print_text(out, &annotation, &subjects, &settings->source);
	return !annotation.failed || error_no_memory(err);
}

static enum exit_status run_annotate(const void *values, struct output *out, struct error *err)
{
	const struct annotate_settings *settings = values;
	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &settings->recording, out, err))
		return STATUS_NO_RESULT;

	AUTO(code_profile_deinit) struct code_profile profile;

	return status_of(code_profile_init_for_subjects(&profile, &recording.query,
							settings->inlines, err) &&
			 annotate(settings, &profile, out, err));
}

static bool check_options(void *values, struct error *err)
{
	const struct annotate_settings *settings = values;

	return !settings->source.hidden || !settings->source.alone ||
	       error_set(err, ERROR_ARGUMENT, "give either --no-source or --source-only, not both");
}

#define SETTING(field) offsetof(struct annotate_settings, field)

static const struct option_row annotate_rows[] = {
	{ "source-dir", 0, "DIR", option_set_folder, SETTING(source.folder),
	  "look for source files under DIR" },
	{ "no-source", 0, NULL, option_set_true, SETTING(source.hidden),
	  "show the instructions alone" },
	{ "source-only", 0, NULL, option_set_true, SETTING(source.alone),
	  "show the source alone, with the counts of each line" },
	{ "inline", 0, NULL, option_set_true, SETTING(inlines),
	  "show inlined copies even if there is a symbol" },
	{ 0 },
};

static const struct option_group annotate_group = { "Options", annotate_rows,
						    .finish = check_options };

const struct command annotate_command = {
	.name = "annotate",
	.summary = "show a function's source and instructions with their counts",
	.operands = "[FILE]",
	.examples = "  ptdecode annotate\n"
		    "  ptdecode annotate --symbols parse --source-dir src/ server.data\n"
		    "  ptdecode annotate --symbols parse --source-only\n"
		    "  ptdecode annotate --dsos libc.so.6 --top 3\n",
	.settings_size = sizeof(struct annotate_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &annotate_group },
		{ &format_group, SETTING(format) },
	},
	.run = run_annotate,
};
