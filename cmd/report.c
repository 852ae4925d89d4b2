/* ptdecode report: where the instructions, time or samples went. */
#include "cmd/report/report.h"

#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/quality/quality.h"
#include "cmd/recording.h"
#include "cmd/report/shard.h"
#include "cmd/report/tree.h"
#include "decoder/analysis/stacks/children.h"

struct report_settings {
	struct recording_options recording;
	struct format_options format;
	struct sort_order order;
	bool branch_stack;
	struct stack_options stacks;
};

size_t report_rows_shown(const struct profile_event *event, const struct format_options *format,
			 uint64_t top)
{
	if (event->total.inclusive)
		return ROWS_SHOWN(&event->rows, counts.inclusive, event->total.inclusive, format,
				  top);
	return ROWS_SHOWN(&event->rows, counts.self, event->total.self, format, top);
}

static bool has_rows(const struct profile *profile)
{
	vector_for_each(event, &profile->events)
		if (event->rows.count)
			return true;
	return false;
}

static void warn_if_no_lines(const struct output *out, const struct profile *profile)
{
	if (!sort_order_has(&profile->order, SORT_SRCLINE) || !has_rows(profile))
		return;
	vector_for_each(event, &profile->events)
		vector_for_each(row, &event->rows)
			if (row->key.line)
				return;
	message_warn(out,
		     "%s: none of the code has source lines; build it with -g, "
		     "or supply its debug file with --binary",
		     session_name(profile->quality.session));
}

static enum exit_status judge(const struct quality *quality, bool has_result,
			      const struct output *out)
{
	const struct session *session = quality->session;
	const struct trace *trace = session_trace(session);
	struct error why;

	if (quality_trace_failed(quality)) {
		quality_explain_failure(quality, &why);
		message_print("%s", why.message);
		return STATUS_NO_RESULT;
	}
	if (has_result || session_options(session)->shard.count)
		return STATUS_OK;
	if (!filter_is_empty(session_filter(session))) {
		message_warn(out, "%s: nothing passes the filters", session_name(session));
		return STATUS_OK;
	}
	message_print(
		"%s: %s", session_name(session),
		trace && !trace->settings.has_branches
			? "the trace has no branches; 'ptdecode script' shows its events"
			: "no instructions or samples were recorded; 'ptdecode info' shows what was");
	return STATUS_NO_RESULT;
}

static enum exit_status report_branches(const struct report_settings *settings,
					struct recording *recording, struct output *out,
					struct error *err)
{
	AUTO(branch_profile_deinit) struct branch_profile profile;

	if (!branch_profile_init(&profile, recording->session, &settings->order, err))
		return STATUS_NO_RESULT;
	recording_work_done(recording);
	quality_warn(out, &profile.quality);
	report_print_branches(out, &profile, &settings->format);
	return STATUS_OK;
}

static enum exit_status report_trees(const struct report_settings *settings,
				     struct recording *recording, struct output *out,
				     struct error *err)
{
	AUTO(call_forest_deinit) struct call_forest forest;
	bool has_nodes = false;

	if (!report_make_trees(&forest, recording->session, &settings->stacks, &settings->order,
			       err))
		return STATUS_NO_RESULT;
	recording_work_done(recording);
	quality_warn(out, &forest.quality);
	report_print_trees(out, &forest, &settings->stacks, &settings->order, &settings->format);
	output_flush(out);
	vector_for_each(tree, &forest.trees)
		has_nodes |= tree->nodes.count > 0;
	return judge(&forest.quality, has_nodes, out);
}

static bool check_views(const struct report_settings *settings, struct error *err)
{
	bool uses_source = sort_order_uses_source(&settings->order);

	if (settings->branch_stack && uses_source)
		return error_set(err,
				 "--branch-stack goes with neither --inline nor --sort srcline; "
				 "'ptdecode annotate' shows branches by line");
	if ((settings->stacks.children || stack_options_want_tree(&settings->stacks)) &&
	    (settings->branch_stack || uses_source))
		return error_set(
			err,
			"--children, --tree, --callers and --callees go with none of --branch-stack, --inline and --sort srcline");
	return true;
}

static enum exit_status run_report(const void *values, struct output *out, struct error *err)
{
	const struct report_settings *settings = values;
	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &settings->recording, out, err))
		return STATUS_NO_RESULT;
	if (settings->branch_stack)
		return report_branches(settings, &recording, out, err);
	if (stack_options_want_tree(&settings->stacks))
		return report_trees(settings, &recording, out, err);

	AUTO(profile_deinit) struct profile profile;

	if (!(settings->stacks.children ? profile_init_with_children : profile_init)(
		    &profile, recording.session, &settings->order, err))
		return STATUS_NO_RESULT;
	recording_work_done(&recording);
	quality_warn(out, &profile.quality);
	warn_if_no_lines(out, &profile);
	if (settings->format.json)
		report_print_json(out, &profile, &settings->format);
	else
		report_print_text(out, &profile, &settings->format);
	output_flush(out);
	return judge(&profile.quality, has_rows(&profile), out);
}

static bool add_sort_keys(void *order, const char *list, struct error *err)
{
	return sort_order_add_list(order, list, err);
}

static bool default_order(void *values, struct error *err)
{
	struct sort_order *order = values;

	return order->count || sort_order_add_list(order, "dso,symbol", err);
}

static const struct option_row sort_rows[] = {
	{ "sort", 's', "KEYS", add_sort_keys, 0,
	  "group by comm, pid, tid, cpu, dso, symbol, srcline" },
	{ "inline", 0, NULL, option_set_true, offsetof(struct sort_order, inlines),
	  "give inlined functions rows of their own" },
	{ 0 },
};

static const struct option_group sort_group = { "Output", sort_rows, .finish = default_order };

static const struct option_row branch_rows[] = {
	{ "branch-stack", 'b', NULL, option_set_true, 0,
	  "tabulate the branches that the samples' LBR holds" },
	{ 0 },
};

static const struct option_group branch_group = { "Output", branch_rows };

static bool finish_settings(void *values, struct error *err)
{
	struct report_settings *settings = values;
	struct format_options *format = &settings->format;

	if (!check_views(settings, err))
		return false;
	if (!settings->recording.shard.count)
		return true;
	if ((format->top && format->top != UINT64_MAX) || format->percent_limit > 0)
		return error_set(
			err,
			"a shard needs all its rows; give --top and --percent-limit to 'merge'");
	if (settings->branch_stack || settings->stacks.children ||
	    stack_options_want_tree(&settings->stacks))
		return error_set(
			err,
			"--shard makes flat profiles only, not those of --children, --tree or --branch-stack");
	format->json = true;
	return true;
}

static const struct option_group conflict_group = { "Output", no_option_rows,
						    .finish = finish_settings };

#define SETTING(field) offsetof(struct report_settings, field)

const struct command report_command = {
	.name = "report",
	.summary = "show where the instructions, time or samples went",
	.operands = "[FILE]",
	.examples = "  ptdecode report\n"
		    "  ptdecode report --callers malloc\n"
		    "  ptdecode report --sort comm,dso --symfs rootfs/ server.data\n"
		    "  ptdecode report --json --symbols parse | jq '.events[0].total'\n",
	.settings_size = sizeof(struct report_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &sort_group, SETTING(order) },
		{ &branch_group, SETTING(branch_stack) },
		{ &format_group, SETTING(format) },
		{ &stack_group, SETTING(stacks) },
		{ &shard_group, SETTING(recording.shard) },
		{ &conflict_group, 0 },
	},
	.run = run_report,
};
