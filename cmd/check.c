/* ptdecode check: whether recordings can be trusted. */
#include <fnmatch.h>

#include "base/cleanup.h"
#include "cmd/batch/batch.h"
#include "cmd/output/overwrite_guard.h"
#include "cmd/text/text.h"
#include "decoder/format/check/junit.h"
#include "decoder/format/display.h"
#include "decoder/format/json/results.h"

/* The settings start zeroed, and these limits do not. */
struct optional_percent {
	bool is_set;
	double value;
};

struct check_settings {
	struct recording_options recording;
	struct format_options format;
	struct optional_percent min_decoded, max_cut_stacks;
	uint64_t max_gaps;
	const char *junit;
};

static enum exit_status check_file(const void *values, struct batch_item *item, struct error *err)
{
	const struct check_settings *settings = values;
	const struct limits limits = {
		settings->min_decoded.is_set ? settings->min_decoded.value
					     : USUAL_LIMITS.min_decoded,
		settings->max_cut_stacks.is_set ? settings->max_cut_stacks.value
						: USUAL_LIMITS.max_cut_stacks,
		settings->max_gaps,
	};
	AUTO(verdict_deinit) struct verdict verdict;

	if (!verdict_init(&verdict, &item->recording->query, &limits, item->out->is_strict, err))
		return STATUS_NO_RESULT;
	if (settings->format.json)
		verdict_print_json(&item->out->writer, &verdict);
	else
		verdict_print_text(item->out, &verdict);
	if (item->aside)
		junit_add_verdict(item->aside, &verdict);
	return verdict.passed ? STATUS_OK : STATUS_GATE_FAILED;
}

static void print_failure(const void *values, struct batch_item *item, const char *message)
{
	const struct check_settings *settings = values;

	if (settings->format.json) {
		struct json json = batch_begin_json_failure(item, CHECK_SCHEMA, message);

		json_bool(&json, "passed", false);
		json_end_object(&json);
	} else {
		text_add(&item->out->text, "ERROR ");
		display_add(&item->out->text, item->path);
		text_add_char(&item->out->text, '\n');
	}
	if (item->aside)
		junit_add_failure(item->aside, item->path, message);
}

static void print_sums(struct output *out, const size_t *by_status)
{
	size_t passed = by_status[STATUS_OK], failed = by_status[STATUS_GATE_FAILED];
	size_t unreadable = by_status[STATUS_NO_RESULT];

	if (passed + failed + unreadable > 1)
		text_printf(&out->text, "\n%zu files: %zu passed, %zu failed, %zu unreadable\n",
			    passed + failed + unreadable, passed, failed, unreadable);
}

static enum exit_status run_check(const void *values, struct output *out, struct error *err)
{
	const struct check_settings *settings = values;
	AUTO(text_deinit) struct text suites = { 0 };
	const struct batch batch = {
		.options = &settings->recording,
		.settings = settings,
		.run = check_file,
		.print_failure = print_failure,
		.separator = settings->format.json ? NULL : "\n",
		.print_sums = settings->format.json ? NULL : print_sums,
		.is_always_a_batch = true,
		.aside = settings->junit ? &suites : NULL,
	};
	enum exit_status status = batch_run(&batch, out, err);
	struct output xml;

	if (!settings->junit || err->message[0] || writer_has_failed(&out->writer))
		return status;
	if (output_init(&xml, &(struct output_options){ settings->junit, .no_pager = true }, err)) {
		text_printf(&xml.text, JUNIT_HEAD "%s" JUNIT_TAIL, text_string(&suites));
		xml.text.failed |= suites.failed;
		if (output_finish(&xml, err))
			return status;
	}
	return STATUS_NO_RESULT;
}

static bool set_percent(void *field, const char *value, struct error *err)
{
	struct optional_percent *percent = field;

	percent->is_set = true;
	return option_set_percent(&percent->value, value, err);
}

/* As in `--junit *.data`, where its value was forgotten. */
static bool set_junit(void *field, const char *value, struct error *err)
{
	if (fnmatch("*.tar.zst", value, 0) == 0)
		return error_set(err, ERROR_ARGUMENT,
				 "%s is the name of a bundle; name another file", value);
	return spare_recording(value, err) && option_set_string(field, value, err);
}

static bool finish_settings(void *values, struct error *err)
{
	const struct check_settings *settings = values;

	return !settings->format.json || !settings->junit || !string_equal(settings->junit, "-") ||
	       error_set(err, ERROR_ARGUMENT, "--junit - would mix XML into the JSON; name a file");
}

#define SETTING(field) offsetof(struct check_settings, field)

static const struct option_row gate_rows[] = {
	{ "min-decoded", 0, "P", set_percent, SETTING(min_decoded),
	  "fail if under P% of the trace decodes (default 99)" },
	{ "max-gaps", 0, "N", option_set_number, SETTING(max_gaps),
	  "fail above N overflows and losses (default 0)" },
	{ "max-cut-stacks", 0, "P", set_percent, SETTING(max_cut_stacks),
	  "fail if over P% of the stacks are cut short" },
	{ "junit", 0, "FILE", set_junit, SETTING(junit), "also write the verdicts as JUnit XML" },
	{ 0 },
};

static const struct option_group gate_group = { "Gates", gate_rows, .finish = finish_settings };

const struct command check_command = {
	.name = "check",
	.summary = "say whether recordings can be trusted",
	.operands = "[FILE|FOLDER]...",
	.examples = "  ptdecode check\n"
		    "  ptdecode check --max-gaps 5 --junit check.xml traces/\n",
	.settings_size = sizeof(struct check_settings),
	.options = {
		BATCH_OPTIONS(SETTING(recording)),
		{ &gate_group, 0 },
		{ &format_group, SETTING(format), "top percent-limit" },
	},
	.run = run_check,
};
