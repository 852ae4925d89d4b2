#include "decoder/format/report/report.h"

#include "base/cleanup.h"
#include "decoder/analysis/calltree/children.h"
#include "decoder/format/quality/elapsed.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/inlined.h"
#include "decoder/format/quality/problems.h"
#include "decoder/query/samples.h"

/* Such a binary has a warning of its own. */
static bool has_unread_sources(const struct binary_uses *binaries)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	map_for_each(use, &binaries->by_image)
		if (image_explain_source(use->value.image, &why))
			return true;
	return false;
}

static void warn_if_no_lines(struct writer *out, const struct profile *profile)
{
	if (!sort_order_has(&profile->order, SORT_SRCLINE) || !profile_has_rows(profile) ||
	    has_unread_sources(&profile->quality.binaries))
		return;
	vector_for_each(event, &profile->events)
		vector_for_each(row, &event->rows)
			if (row->key.line)
				return;
	writer_warn(out,
		    "%s: none of the code has source lines; build it with -g, "
		    "or supply its debug file with --binary",
		    session_name(profile->quality.query->session));
}

static void warn_if_no_stacks(struct writer *out, const struct quality *quality)
{
	if (quality->samples.samples && !quality->has_stacks && !query_has_stacks(quality->query))
		writer_warn(out,
			    "%s: the samples have no call stacks, so no function has callers; "
			    "record with -g or --call-graph dwarf",
			    session_name(quality->query->session));
}

static bool check_weight(const struct report *report, struct error *err)
{
	const struct session *session = report->query->session;
	const struct perf_file *file = session_file(session);

	if (report->order->weight != WEIGHT_TIME ||
	    (query_wanted_trace(report->query) &&
	     trace_settings_clock(&session_trace(session)->settings)))
		return true;
	for (size_t i = 0; file && i < file->events.count; i++)
		if (perf_event_is_clock(&file->events.items[i]))
			return true;
	return error_set(
		err, ERROR_NO_DATA,
		"%s: no time was measured; record with -e intel_pt/cyc/u or -e cpu-clock, or leave out --weight",
		session_name(session));
}

static enum outcome conclude(struct writer *out, const struct quality *quality, bool has_result,
			     struct error *err)
{
	if (quality_trace_failed(quality)) {
		quality_explain_failure(quality, err);
		return OUTCOME_UNDECODED;
	}
	return has_result || conclude_empty_report(out, quality->query, err) ? OUTCOME_DONE
									     : OUTCOME_FAILED;
}

static void warn_if_inlined(const struct report *report, const struct quality *quality)
{
	const struct stack_options *stacks = report->stacks;
	const char *focus = stacks->callers ?: stacks->callees;

	if (!report->order->inlines)
		warn_of_inlined_copies(report->out, quality,
				       focus == stacks->meant_name ? NULL : focus, "add --inline");
}

enum outcome report_profile(const struct report *report, show_profile_fn *show, struct error *err)
{
	bool has_children = report->stacks->children;
	bool is_elapsed = report->order->weight == WEIGHT_ELAPSED;
	AUTO(profile_deinit) struct profile profile = { 0 };

	if (!check_weight(report, err) ||
	    !(has_children ? profile_init_with_children
	      : is_elapsed || report->order->own_code || report->query->stretch.end
		      ? profile_init_from_stacks
		      : profile_init)(&profile, report->query, report->order, err))
		return OUTCOME_FAILED;
	quality_warn(report->out, &profile.quality);
	warn_if_inlined(report, &profile.quality);
	warn_if_no_lines(report->out, &profile);
	if (is_elapsed)
		warn_of_elapsed_time(report->out, report->query);
	if (has_children)
		warn_if_no_stacks(report->out, &profile.quality);
	if (!show(report->context, &profile, err))
		return OUTCOME_FAILED;
	return conclude(report->out, &profile.quality, profile_has_rows(&profile), err);
}

enum outcome report_trees(const struct report *report, show_trees_fn *show, struct error *err)
{
	AUTO(call_forest_deinit) struct call_forest forest = { 0 };
	bool has_nodes = false;

	if (!check_weight(report, err) ||
	    !call_forest_init(&forest, report->query, &(struct call_tree_options){ *report->order },
			      err))
		return OUTCOME_FAILED;
	quality_warn(report->out, &forest.quality);
	warn_if_inlined(report, &forest.quality);
	warn_if_no_stacks(report->out, &forest.quality);
	if (report->order->weight == WEIGHT_ELAPSED)
		warn_of_elapsed_time(report->out, report->query);
	if (!call_forest_focus(&forest, report->stacks, err) ||
	    !show(report->context, &forest, err))
		return OUTCOME_FAILED;
	vector_for_each(tree, &forest.trees)
		has_nodes |= tree->nodes.count > 0;
	return conclude(report->out, &forest.quality, has_nodes, err);
}
