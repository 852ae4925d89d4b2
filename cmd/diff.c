/* ptdecode diff: two recordings or saved reports, compared by function. */
#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/output/overwrite_guard.h"
#include "cmd/recording.h"
#include "cmd/text/text.h"
#include "decoder/format/report/diff/json.h"

struct diff_settings {
	struct recording_options recording;
	struct format_options format;
	struct diff_rules rules;
	bool markdown;
};

static void deinit_sides(struct diff_side (*sides)[SIDE_COUNT])
{
	diff_side_deinit(&(*sides)[OLD]);
	diff_side_deinit(&(*sides)[NEW]);
}

static bool read_side(const struct diff_settings *settings, struct diff_side *sides, unsigned side,
		      struct output *out, struct error *err)
{
	const struct filter *filter = &settings->recording.filter;
	const struct diff_rules *rules = &settings->rules;
	const char *path = settings->recording.input.files.items[side];
	struct recording_options options = settings->recording;
	AUTO(saved_file_deinit) struct saved_file file;

	if (!saved_file_init(&file, path, err))
		return false;
	if (file.holds_json)
		return diff_side_init_saved(&sides[side], &file, filter, &rules->order,
					    &out->writer, err);
	if (file.is_consumed) {
		options.contents = file.contents.bytes;
		path = file.name;
	}
	options.input.files = (struct string_list){ &path, 1 };

	enum diff_detail detail =
		diff_detail_needed(rules, filter, side == NEW ? &sides[OLD] : NULL);
	AUTO(recording_deinit) struct recording recording;

	return recording_init(&recording, &options, out, err) &&
	       diff_side_init_decoded(&sides[side], &recording.query, filter, &rules->order, detail,
				      &out->writer, err);
}

static enum exit_status run_diff(const void *values, struct output *out, struct error *err)
{
	const struct diff_settings *settings = values;
	AUTO(deinit_sides) struct diff_side sides[SIDE_COUNT] = { 0 };

	vector_for_each(file, &settings->recording.input.files)
		if (!spare_input(out->path, *file, err))
			return STATUS_USAGE;
	if (!read_side(settings, sides, OLD, out, err) ||
	    !read_side(settings, sides, NEW, out, err))
		return STATUS_NO_RESULT;

	AUTO(comparison_deinit) struct comparison comparison;

	if (!comparison_init(&comparison, sides, &settings->rules, err))
		return STATUS_NO_RESULT;
	if (settings->format.json)
		diff_print_json(&out->writer, &comparison, settings->format.top);
	else if (settings->markdown)
		diff_print_markdown(out, &comparison, settings->format.top);
	else
		diff_print_text(out, &comparison, settings->format.top);
	if (!comparison_fails(&comparison))
		return STATUS_OK;
	writer_flush(&out->writer);
	message_print("%s grew by more than the gates allow", sides[NEW].report->name);
	return STATUS_GATE_FAILED;
}

static bool set_gate(void *field, const char *value, struct error *err)
{
	double percent;

	if (!option_read_percent(value, &percent) || percent > 1e9)
		return error_set(err, ERROR_ARGUMENT,
				 "'%s' is not a percentage, such as 2%% or 0.5", value);
	*(struct gate *)field = (struct gate){ true, (uint64_t)(percent * 1e7 + 0.5) };
	return true;
}

static bool add_keys(void *field, const char *list, struct error *err)
{
	struct sort_order *order = field;

	if (!sort_order_add_list(order, list, err))
		return error_set(err, ERROR_ARGUMENT,
				 "unknown key in '%s'; use comm, dso or symbol", list);
	for (unsigned i = 0; i < order->count; i++) {
		enum sort_key key = order->keys[i];

		if (key != SORT_COMM && key != SORT_DSO && key != SORT_SYMBOL)
			return error_set(err, ERROR_ARGUMENT,
					 "%s changes from run to run; use comm, dso or symbol",
					 sort_key_name(key));
	}
	return true;
}

static bool add_side(void *values, const char *path, struct error *err)
{
	struct diff_settings *settings = values;

	return option_add_string(&settings->recording.input.files, path, err);
}

static bool finish_settings(void *values, struct error *err)
{
	struct diff_settings *settings = values;
	const struct string_list *files = &settings->recording.input.files;

	if (files->count != SIDE_COUNT)
		return error_set(err, ERROR_ARGUMENT,
				 "give two recordings or saved reports, the old one first");
	if (string_equal(files->items[OLD], "-") && string_equal(files->items[NEW], "-"))
		return error_set(err, ERROR_ARGUMENT, "only one of the two can be standard input");
	if (settings->markdown && settings->format.json)
		return error_set(err, ERROR_ARGUMENT, "give either --json or --markdown, not both");
	settings->rules.percent_limit = settings->format.percent_limit;
	return settings->rules.order.count || add_keys(&settings->rules.order, "dso,symbol", err);
}

static void deinit_settings(void *values)
{
	struct diff_settings *settings = values;

	vector_deinit(&settings->recording.input.files);
}

#define SETTING(field) offsetof(struct diff_settings, field)

static const struct option_row gate_rows[] = {
	{ "fail-above", 0, "P", set_gate, SETTING(rules.total),
	  "exit with 3 if the total grew by more than P%" },
	{ "fail-symbol-above", 0, "P", set_gate, SETTING(rules.symbol),
	  "the same for any row above --percent-limit" },
	{ "allow-gaps", 0, NULL, option_set_true, SETTING(rules.allows_gaps),
	  "compare even what is incomplete" },
	{ 0 },
};

static const struct option_row output_rows[] = {
	{ "sort", 's', "KEYS", add_keys, SETTING(rules.order), "match rows by comm, dso, symbol" },
	{ "markdown", 0, NULL, option_set_true, SETTING(markdown), "print Markdown" },
	{ 0 },
};

static const struct option_group gate_group = { "Gates", gate_rows, add_side, finish_settings,
						deinit_settings };
static const struct option_group output_group = { "Options", output_rows };

const struct command diff_command = {
	.name = "diff",
	.summary = "compare two recordings or saved reports",
	.operands = "OLD NEW",
	.examples = "  ptdecode diff before.data after.data\n"
		    "  ptdecode diff --fail-above 2% --dsos server baseline.json perf.data\n"
		    "  ptdecode diff --markdown --percent-limit 1 main.json branch.json\n",
	.settings_size = sizeof(struct diff_settings),
	.options = {
		{ &gate_group, 0 },
		{ &binaries_group, SETTING(recording.binaries) },
		{ &filter_group, SETTING(recording.filter) },
		{ &work_group, SETTING(recording.work) },
		{ &output_group, 0 },
		{ &format_group, SETTING(format) },
	},
	.run = run_diff,
};
