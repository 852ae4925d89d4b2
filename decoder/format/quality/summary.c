#include "decoder/format/quality/summary.h"

#include "base/format/human.h"
#include "decoder/format/display.h"
#include "decoder/format/quality/sample_problems.h"

static const char *traced_code(const struct trace_settings *settings)
{
	if (settings->traces_kernel && settings->traces_user)
		return "kernel and user code";
	return settings->traces_kernel ? "kernel code" : "user code";
}

static void add_trace(struct text *text, const struct trace *trace)
{
	const struct trace_settings *settings = &trace->settings;
	size_t queues = trace->queues.count;

	if (!trace->file) {
		text_add(text, "a bare Intel PT stream");
		return;
	}
	text_printf(text, "Intel PT %s of %s %s %zu %s%s",
		    settings->snapshots	   ? "snapshots"
		    : settings->in_samples ? "samples"
					   : "trace",
		    traced_code(settings), settings->per_cpu ? "on" : "in", queues,
		    settings->per_cpu ? "CPU" : "thread", human_plural(queues));
	if (!settings->has_branches)
		text_add(text, " (events alone, no branches)");
}

static void add_recorded(struct text *text, const struct query *query)
{
	const struct perf_file *file = session_file(query->session);
	const struct trace *trace = session_trace(query->session);
	uint64_t samples = session_records(query->session)->by_type[PERF_RECORD_SAMPLE];
	struct time_window span = session_time_span(query->session);

	display_add(text, session_name(query->session));
	text_add(text, ": ");
	if (trace)
		add_trace(text, trace);
	if (samples || !trace)
		text_printf(text, "%s%s sample%s", trace ? " and " : "", human_count(samples).text,
			    human_plural(samples));
	if (span.last > span.first)
		text_printf(text, ", %s", human_duration(span.last - span.first).text);
	if (file && file->features.hostname) {
		text_add(text, ", on ");
		display_add(text, file->features.hostname);
	}
	if (session_records(query->session)->damage.kind != PERF_INTACT)
		text_add(text, " (partial file)");
}

static void add_gaps(struct text *text, const struct trace_counts *counts)
{
	uint64_t total = trace_counts_gaps(counts);
	const char *separator = " (";

	if (!total) {
		text_add(text, "no gaps");
		return;
	}
	text_printf(text, "%s gap%s", human_count(total).text, human_plural(total));
	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++) {
		if (!counts->gaps[cause])
			continue;
		text_printf(text, "%s%s %s", separator, human_count(counts->gaps[cause]).text,
			    gap_cause_name(cause));
		separator = ", ";
	}
	text_add_char(text, ')');
}

static void add_resolution(struct text *text, const struct trace_settings *settings)
{
	if (!settings->has_tsc || !settings->conversion.multiplier)
		text_add(text, "no times");
	else if (settings->has_cyc)
		text_add(text, "time from cycle counts");
	else if (trace_settings_resolution_ns(settings))
		text_printf(text, "time in steps of %s",
			    human_duration(trace_settings_resolution_ns(settings)).text);
	else
		text_add(text, "time only at each PSB");
}

static void print_decoded(struct writer *out, const struct quality *quality)
{
	const struct trace_counts *counts = &quality->trace.total.counts;

	writer_style(out, quality_is_complete(quality) ? STYLE_GREEN : STYLE_YELLOW);
	text_printf(
		&out->text, "Decoded %s of %s, ",
		counts->trace_bytes
			? human_percent(quality_decoded_bytes(counts), counts->trace_bytes).text
			: "none",
		human_bytes(counts->trace_bytes ? counts->trace_bytes : counts->bytes_before_sync)
			.text);
	add_gaps(&out->text, counts);
	writer_style(out, STYLE_PLAIN);
	text_printf(&out->text, ": %s instructions, ",
		    human_count(trace_counts_instructions(counts)).text);
	add_resolution(&out->text, &session_trace(quality->query->session)->settings);
	text_add_char(&out->text, '\n');
}

static void print_untimed(struct text *text, const struct quality *quality)
{
	const struct trace_settings *settings = &session_trace(quality->query->session)->settings;
	const struct trace_counts *counts = &quality->trace.total.counts;
	uint64_t ns = tsc_duration_ns(&settings->conversion, counts->untimed_ticks);
	uint64_t all = trace_counts_instructions(counts);

	if (ns && trace_settings_has_only_tsc(settings))
		text_printf(
			text,
			"Times are too low: %s, in which %s of the instructions ran, went to no "
			"function, as tracing stopped or the CPU slept in between and there are no "
			"MTC packets\n",
			human_duration(ns).text,
			human_percent(MIN(counts->untimed_instructions, all), all).text);
}

/* In kernel code, the way that tasks were told apart decides whose instructions they are. */
static void print_attribution(struct text *text, const struct quality *quality)
{
	const struct trace *trace = session_trace(quality->query->session);
	const struct trace_counts *total = &quality->trace.total.counts;

	if (!trace->settings.traces_kernel || !trace->settings.per_cpu ||
	    !trace_counts_instructions(total))
		return;
	if (trace->sync != SYNC_IS_POSSIBLE) {
		text_printf(text, "Every CPU: tasks attributed by time, as %s\n",
			    sync_verdict_explanation(trace->sync));
		return;
	}
	for (size_t i = 0; i < quality->trace.queues.count; i++) {
		const struct trace_counts *counts = &quality->trace.queues.items[i];
		uint64_t all = trace_counts_instructions(counts);

		if (counts->instructions_by_time)
			text_printf(text,
				    "CPU %d: %s attributed by sync_switch and %s by time, as %s\n",
				    trace->queues.items[i].cpu,
				    human_percent(counts->instructions_by_sync, all).text,
				    human_percent(counts->instructions_by_time, all).text,
				    sync_verdict_explanation(trace_queue_verdict(trace, counts)));
	}
	for (size_t i = 0; i < quality->trace.queues.count; i++)
		if (!quality->trace.queues.items[i].instructions_by_time) {
			text_printf(text, "Every %sCPU: all attributed by sync_switch\n",
				    total->instructions_by_time ? "other " : "");
			return;
		}
}

static void print_stack_repairs(struct text *text, const struct quality *quality)
{
	bool has_begun = false;

	for (const struct quality_count *row = stack_repair_counts; row->key; row++) {
		uint64_t count = quality_count_of(quality, row);

		if (!count || !row->fate)
			continue;
		text_printf(text, "%s%s %s%s", has_begun ? ", " : "Stacks: ", row->fate,
			    count == 1 ? "once" : human_count(count).text,
			    count == 1 ? "" : " times");
		has_begun = true;
	}
	if (has_begun)
		text_add_char(text, '\n');
}

static void add_sample_counts(struct text *text, const struct quality *quality)
{
	const char *separator = "";

	for (const struct quality_count *row = sample_counts; row->key; row++) {
		uint64_t count = quality_count_of(quality, row);

		if (!count)
			continue;
		text_printf(text, "%s%s %s%s %s", separator, human_count(count).text, row->noun,
			    human_plural(count), row->fate);
		separator = ", ";
	}
}

static void add_stacks(struct text *text, const struct stack_quality *stacks)
{
	uint64_t added = stack_quality_added_frames(stacks);

	text_printf(text, "; %s of stacks cut short",
		    human_percent(stack_quality_cut_short(stacks), stacks->count).text);
	if (added)
		text_printf(text, ", %s frame%s stitched or inferred", human_count(added).text,
			    human_plural(added));
}

static void print_samples(struct writer *out, const struct quality *quality)
{
	bool is_clean = !quality_has_sample_counts(quality);

	if (is_clean && !quality->samples.records)
		return;
	writer_style(out, is_clean ? STYLE_GREEN : STYLE_YELLOW);
	if (is_clean)
		text_add(&out->text, "No samples lost");
	add_sample_counts(&out->text, quality);
	writer_style(out, STYLE_PLAIN);
	if (quality->sampled_stacks.count)
		add_stacks(&out->text, &quality->sampled_stacks);
	text_add_char(&out->text, '\n');
}

void quality_print_summary(struct writer *out, const struct quality *quality)
{
	add_recorded(&out->text, quality->query);
	text_add_char(&out->text, '\n');
	if (quality->trace.queues.count) {
		print_decoded(out, quality);
		print_untimed(&out->text, quality);
		print_attribution(&out->text, quality);
		print_stack_repairs(&out->text, quality);
	}
	print_samples(out, quality);
}
