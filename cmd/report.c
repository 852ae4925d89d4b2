/* ptdecode report: where the instructions, time or samples went. */
#include "decoder/format/report/report.h"
#include "base/cleanup.h"
#include "cmd/batch/batch.h"
#include "cmd/text/text.h"
#include "decoder/format/json/results.h"
#include "decoder/format/quality/problems.h"
#include "decoder/format/report/csv.h"
#include "decoder/format/report/json.h"
#include "decoder/format/report/shard.h"

struct report_settings {
	struct recording_options recording;
	struct format_options format;
	struct sort_order order;
	bool branch_stack, csv;
	struct stack_options stacks;
};

static enum exit_status report_branches(const struct report_settings *settings,
					struct recording *recording, struct output *out,
					struct error *err)
{
	AUTO(branch_profile_deinit) struct branch_profile profile;

	if (!branch_profile_init(&profile, &recording->query, &settings->order, err))
		return STATUS_NO_RESULT;
	quality_warn(&out->writer, &profile.quality);
	if (settings->format.json)
		branches_print_json(&out->writer, &profile, &settings->format);
	else
		branches_print_text(out, &profile, &settings->format);
	return STATUS_OK;
}

static bool check_views(const struct report_settings *settings, struct error *err)
{
	if (weight_is_time(settings->order.weight) &&
	    (settings->branch_stack || settings->recording.shard.count))
		return error_set(err, ERROR_ARGUMENT,
				 "--weight %s goes with neither --branch-stack nor --shard",
				 weight_name(settings->order.weight));
	if (settings->order.own_code && (settings->branch_stack || settings->recording.shard.count))
		return error_set(
			err, ERROR_ARGUMENT,
			"--own-code takes call stacks, so it goes with neither --branch-stack nor --shard");
	if (settings->branch_stack && stack_options_want_any(&settings->stacks))
		return error_set(
			err, ERROR_ARGUMENT,
			"--branch-stack goes with none of --children, --tree, --callers and --callees");
	return true;
}

static struct csv_layout csv_layout_of(const struct report_settings *settings)
{
	return (struct csv_layout){ &settings->order, settings->stacks.children };
}

struct printing {
	const struct report_settings *settings;
	struct output *out;
};

static bool print_profile(void *context, const struct profile *profile, struct error *err)
{
	const struct printing *printing = context;
	const struct report_settings *settings = printing->settings;
	struct output *out = printing->out;

	if (settings->csv)
		report_print_csv(&out->writer, csv_layout_of(settings), profile, &settings->format);
	else if (settings->format.json)
		report_print_json(&out->writer, profile, &settings->format);
	else
		report_print_text(out, profile, &settings->format);
	return true;
}

static bool print_trees(void *context, const struct call_forest *forest, struct error *err)
{
	const struct printing *printing = context;
	const struct report_settings *settings = printing->settings;

	if (settings->format.json)
		trees_print_json(&printing->out->writer, forest, &settings->stacks,
				 &settings->order, &settings->format);
	else
		trees_print_text(printing->out, forest, &settings->stacks, &settings->order,
				 &settings->format);
	return true;
}

static enum exit_status report_file(const void *values, struct batch_item *item, struct error *err)
{
	const struct report_settings *settings = values;
	struct report report = { &item->recording->query, &settings->order, &settings->stacks,
				 &item->out->writer, &(struct printing){ settings, item->out } };

	if (settings->branch_stack)
		return report_branches(settings, item->recording, item->out, err);
	if (stack_options_want_tree(&settings->stacks))
		return status_of(report_trees(&report, print_trees, err) == OUTCOME_DONE);
	return status_of(report_profile(&report, print_profile, err) == OUTCOME_DONE);
}

static void print_failure(const void *values, struct batch_item *item, const char *message)
{
	const struct report_settings *settings = values;
	const char *schema = settings->branch_stack			  ? BRANCHES_SCHEMA
			     : stack_options_want_tree(&settings->stacks) ? TREE_SCHEMA
									  : REPORT_SCHEMA;

	if (settings->csv) {
		report_add_csv_failure(&item->out->text, csv_layout_of(settings), item->path,
				       message);
	} else if (settings->format.json) {
		struct json json = batch_begin_json_failure(item, schema, message);

		json_end_object(&json);
	}
}

static enum exit_status run_report(const void *values, struct output *out, struct error *err)
{
	const struct report_settings *settings = values;
	AUTO(text_deinit) struct text header = { 0 };

	if (settings->csv)
		report_add_csv_header(&header, csv_layout_of(settings));

	const struct batch batch = {
		.options = &settings->recording,
		.settings = settings,
		.run = report_file,
		.print_failure = print_failure,
		.header = text_string(&header),
		.separator = settings->csv || settings->format.json ? NULL : "\n",
	};

	out->text.failed |= header.failed;
	return batch_run(&batch, out, err);
}

static const struct option_row branch_rows[] = {
	{ "branch-stack", 'b', NULL, option_set_true, 0,
	  "rank the branches that the samples' LBR holds" },
	{ 0 },
};

static const struct option_group branch_group = { "Options", branch_rows };

static bool finish_settings(void *values, struct error *err)
{
	struct report_settings *settings = values;
	struct format_options *format = &settings->format;

	if (!check_views(settings, err))
		return false;
	if (!settings->stacks.recursion)
		settings->stacks.recursion = format->json ? FOLDING_OFF : FOLDING_ON;
	if (settings->csv && (format->json || settings->recording.shard.count ||
			      settings->branch_stack || stack_options_want_tree(&settings->stacks)))
		return error_set(
			err, ERROR_ARGUMENT,
			"--csv goes with none of --json, --shard, --branch-stack and a call tree");
	if (!settings->recording.shard.count)
		return true;
	if ((format->top && format->top != UINT64_MAX) || format->percent_limit > 0)
		return error_set(
			err, ERROR_ARGUMENT,
			"a shard needs all its rows; give --top and --percent-limit to 'merge'");
	if (settings->branch_stack || stack_options_want_any(&settings->stacks))
		return error_set(
			err, ERROR_ARGUMENT,
			"--shard makes flat profiles only, not those of --children, --tree or --branch-stack");
	format->json = true;
	return true;
}

#define SETTING(field) offsetof(struct report_settings, field)

static const struct option_row own_rows[] = {
	{ "weight", 0, "WHAT", option_set_ranking, SETTING(order.weight),
	  "rank by instructions, time or elapsed (with waits)" },
	{ "csv", 0, NULL, option_set_true, SETTING(csv), "print CSV, for spreadsheets" },
	/* perf has to be asked for these. */
	{ "stdio", 0, NULL, option_ignore },
	{ "show-nr-samples", 'n', NULL, option_ignore },
	{ 0 },
};

static const struct option_group own_group = { "Options", own_rows, .finish = finish_settings };

const struct command report_command = {
	.name = "report",
	.summary = "show where the instructions, time or samples went",
	.operands = "[FILE|FOLDER]...",
	.examples = "  ptdecode report\n"
		    "  ptdecode report --callers malloc\n"
		    "  ptdecode report --sort comm,dso --symfs rootfs/ server.data\n"
		    "  ptdecode report --json --symbols parse | jq '.events[0].total'\n",
	.settings_size = sizeof(struct report_settings),
	.options = {
		BATCH_OPTIONS(SETTING(recording)),
		{ &sort_group, SETTING(order) },
		{ &branch_group, SETTING(branch_stack) },
		{ &format_group, SETTING(format) },
		{ &one_view_stack_group, SETTING(stacks) },
		{ &shard_group, SETTING(recording.shard) },
		{ &own_group, 0 },
	},
	.run = run_report,
};
