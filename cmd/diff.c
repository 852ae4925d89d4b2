/* ptdecode diff: two recordings or saved reports, or two folders of them, compared. */
#include <fnmatch.h>
#include <malloc.h>

#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/output/overwrite_guard.h"
#include "cmd/recording.h"
#include "cmd/text/diff.h"
#include "decoder/format/report/diff/flamegraph.h"
#include "decoder/format/report/diff/folders.h"
#include "decoder/format/report/diff/selection.h"

struct diff_settings {
	struct recording_options recording;
	struct format_options format;
	struct diff_rules rules;
	bool markdown, flamegraph, tree;
};

/* A recording stays open, since what is asked of it depends on the other. */
struct opened_sides {
	const char *paths[SIDE_COUNT];
	struct saved_file files[SIDE_COUNT];
	struct recording_options options[SIDE_COUNT];
	struct recording recordings[SIDE_COUNT];
	struct diff_side sides[SIDE_COUNT];
	unsigned count;
};

static void opened_sides_deinit(struct opened_sides *opened)
{
	for (unsigned side = opened->count; side--;) {
		diff_side_deinit(&opened->sides[side]);
		recording_deinit(&opened->recordings[side]);
		saved_file_deinit(&opened->files[side]);
	}
}

static bool open_side(const struct diff_settings *settings, struct opened_sides *opened,
		      const char *path, struct output *out, struct error *err)
{
	const struct filter *filter = &settings->recording.filter;
	const struct diff_rules *rules = &settings->rules;
	unsigned side = opened->count++;
	struct saved_file *file = &opened->files[side];
	struct recording *recording = &opened->recordings[side];
	struct recording_options *options = &opened->options[side];

	if (!saved_file_init(file, path, err))
		return false;
	if (file->holds_json)
		return diff_side_init_saved(&opened->sides[side], file, filter, &rules->order,
					    &out->writer, err);
	*options = settings->recording;
	if (file->is_consumed)
		options->contents = file->contents.bytes;
	opened->paths[side] = file->is_consumed ? file->name : path;
	options->input.files = (struct string_list){ &opened->paths[side], 1 };
	return recording_init(recording, options, out, err) &&
	       diff_side_init_decoded(
		       &opened->sides[side], &recording->query, &rules->order,
		       diff_detail_needed(rules, filter, side == NEW ? &opened->sides[OLD] : NULL),
		       &out->writer, err);
}

static bool wants_flamegraph(const struct diff_settings *settings, const struct output *out)
{
	return settings->flamegraph ||
	       (!settings->markdown && !settings->format.json && out->path &&
		!fnmatch("*.htm?(l)", out->path, FNM_EXTMATCH | FNM_CASEFOLD));
}

static bool print_comparison(const struct diff_settings *settings,
			     const struct comparison *comparison, struct output *out,
			     struct error *err)
{
	struct diff_view view = { settings->format.top, settings->tree };

	if (wants_flamegraph(settings, out))
		return diff_write_flamegraph(&out->writer, comparison, err);
	if (settings->format.json)
		diff_print_json(&out->writer, comparison, &view);
	else
		(settings->markdown ? diff_print_markdown : diff_print_text)(out, comparison,
									     &view);
	return true;
}

static enum exit_status conclude(const struct comparison *comparison, struct output *out)
{
	const char *name = comparison->sides[NEW].report->name;
	enum verdict_of_gate verdict = comparison_verdict(comparison);

	if (verdict == GATE_PASSES)
		return STATUS_OK;
	writer_flush(&out->writer);
	if (verdict == GATE_FAILS)
		message_print("%s grew by more than the gates allow", name);
	else
		message_print(
			"the samples cannot tell whether %s grew by more than the gates allow; "
			"record more of them, or see --noise",
			name);
	return verdict == GATE_FAILS || out->is_strict ? STATUS_GATE_FAILED : STATUS_OK;
}

/* `summary` is NULL unless it is one of many. */
static enum exit_status compare(const struct diff_settings *settings, const struct file_pair *pair,
				struct diff_summary *summary, struct output *out, struct error *err)
{
	AUTO(opened_sides_deinit) struct opened_sides opened = { 0 };
	AUTO(comparison_deinit) struct comparison comparison = { 0 };

	if (!open_side(settings, &opened, pair->paths[OLD], out, err) ||
	    !open_side(settings, &opened, pair->paths[NEW], out, err) ||
	    !diff_sides_share_selection(opened.sides, &out->writer, err) ||
	    !comparison_init(&comparison, opened.sides, &settings->rules, err) ||
	    !print_comparison(settings, &comparison, out, err))
		return STATUS_NO_RESULT;
	if (summary) {
		diff_summary_add(summary, pair->name, &comparison);
		text_add(&out->text, settings->format.json ? "" : "\n");
	}
	return conclude(&comparison, out);
}

/* A baseline without a new run would pass its gates for ever. */
static enum exit_status report_unpaired(const struct diff_settings *settings,
					const struct file_pair *pair, struct diff_summary *summary,
					struct output *out, struct error *err)
{
	unsigned side = pair->paths[NEW] ? NEW : OLD;
	const char *other = settings->recording.input.files.items[!side];

	summary->unpaired++;
	diff_summary_add_remark(summary, pair->name,
				side == OLD ? "only in the old folder" : "only in the new folder");
	if (side == OLD && diff_rules_have_gate(&settings->rules) && !settings->rules.allows_gaps)
		return status_of(error_set(err, ERROR_NO_DATA,
					   "%s has no partner in %s, so its gates mean nothing; "
					   "remove it, or give --allow-gaps",
					   pair->paths[side], other));
	error_format(err, ERROR_NO_DATA, "%s has no partner in %s", pair->paths[side], other);
	writer_warn(&out->writer, "%s", err->message);
	out->writer.is_incomplete = true;
	return STATUS_OK;
}

static void summary_deinit(struct diff_summary *summary)
{
	table_deinit(&summary->table);
}

static enum exit_status compare_folders(const struct diff_settings *settings,
					const struct folder_pairs *pairs, struct output *out)
{
	AUTO(summary_deinit) struct diff_summary summary = { 0 };
	enum exit_status worst = STATUS_OK;

	vector_for_each(pair, pairs) {
		bool is_whole = pair->paths[OLD] && pair->paths[NEW];
		struct error err;
		enum exit_status status =
			(is_whole ? compare : report_unpaired)(settings, pair, &summary, out, &err);

		if (settings->format.json && (status == STATUS_NO_RESULT || !is_whole))
			diff_print_json_omission(&out->writer, pair, error_text(&err).text,
						 status == STATUS_OK);
		if (!writer_flush(&out->writer))
			break;
		if (status == STATUS_NO_RESULT)
			message_print("%s", error_text(&err).text);
		if (status == STATUS_NO_RESULT && is_whole) {
			summary.failures++;
			diff_summary_add_remark(&summary, pair->name, error_text(&err).text);
		}
		if (status != STATUS_OK && worst != STATUS_NO_RESULT)
			worst = status;
	}
	if (!settings->format.json)
		diff_summary_print(&summary, out, diff_rules_have_gate(&settings->rules),
				   settings->markdown);
	return worst;
}

static enum exit_status run_diff(const void *values, struct output *out, struct error *err)
{
	const struct diff_settings *settings = values;
	const char *const *paths = settings->recording.input.files.items;
	struct file_pair given = { .paths = { paths[OLD], paths[NEW] } };
	AUTO(folder_pairs_deinit) struct folder_pairs pairs;
	bool has_pair = false;

	/* json-c frees a saved tree in millions of small pieces, which fast bins only slow down. */
	mallopt(M_MXFAST, 0);
	if (!folder_pairs_init(&pairs, paths))
		return status_of(error_no_memory(err));
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		if (!spare_input(out->path, paths[side], err))
			return STATUS_USAGE;
		vector_for_each(pair, &pairs) {
			has_pair |= pair->paths[OLD] && pair->paths[NEW];
			if (!spare_input(out->path, pair->paths[side], err))
				return STATUS_USAGE;
		}
	}
	if (settings->rules.is_flat && wants_flamegraph(settings, out)) {
		error_format(err, ERROR_ARGUMENT,
			     "a flame graph needs call paths; leave out --flat");
		return STATUS_USAGE;
	}
	if (!pairs.count)
		return compare(settings, &given, NULL, out, err);
	if (wants_flamegraph(settings, out)) {
		error_format(err, ERROR_ARGUMENT, "a flame graph shows one pair; name two files");
		return STATUS_USAGE;
	}
	if (!has_pair)
		return status_of(error_set(
			err, ERROR_NO_DATA,
			"no file in %s has the name of one in %s; give the two of a pair the same name, or name two files",
			paths[OLD], paths[NEW]));
	return compare_folders(settings, &pairs, out);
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
		return error_set(
			err, ERROR_ARGUMENT,
			"give two recordings, saved reports or folders, the old one first");
	if (string_equal(files->items[OLD], "-") && string_equal(files->items[NEW], "-"))
		return error_set(err, ERROR_ARGUMENT, "only one of the two can be standard input");
	if (settings->markdown && settings->format.json)
		return error_set(err, ERROR_ARGUMENT, "give either --json or --markdown, not both");
	if (settings->flamegraph && (settings->markdown || settings->format.json))
		return error_set(err, ERROR_ARGUMENT,
				 "--flamegraph writes a page, not JSON or Markdown");
	if (settings->tree && (settings->markdown || settings->rules.is_flat))
		return error_set(err, ERROR_ARGUMENT,
				 "--tree goes with neither --markdown nor --flat");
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
	{ "fail-above", 0, "P", gate_set, SETTING(rules.total),
	  "exit with 3 if the total grew by more than P%" },
	{ "fail-symbol-above", 0, "P", gate_set, SETTING(rules.symbol),
	  "the same for any row above --percent-limit" },
	{ "noise", 0, "P", gate_set, SETTING(rules.noise),
	  "sampled times differ by P% anyway (default: 20)" },
	{ "allow-gaps", 0, NULL, option_set_true, SETTING(rules.allows_gaps),
	  "compare even what is incomplete" },
	{ 0 },
};

static const struct option_row output_rows[] = {
	{ "sort", 's', "KEYS", add_keys, SETTING(rules.order), "match rows by comm, dso, symbol" },
	{ "tree", 0, NULL, option_set_true, SETTING(tree), "show the call paths that changed" },
	{ "flat", 0, NULL, option_set_true, SETTING(rules.is_flat),
	  "compare only functions, which is quicker" },
	{ "flamegraph", 0, NULL, option_set_true, SETTING(flamegraph),
	  "write a flame graph, as -o FILE.html does" },
	{ "markdown", 0, NULL, option_set_true, SETTING(markdown), "print Markdown" },
	{ 0 },
};

static const struct option_group gate_group = { "Gates", gate_rows, add_side, finish_settings,
						deinit_settings };
static const struct option_group output_group = { "Options", output_rows };

const struct command diff_command = {
	.name = "diff",
	.summary = "say what changed between two runs",
	.operands = "OLD NEW",
	.examples = "  ptdecode diff before.data after.data\n"
		    "  ptdecode diff -o changes.html before.data after.data\n"
		    "  ptdecode diff --fail-above 2% baselines/ tonight/\n"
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
