#include "base/cleanup.h"
#include "cmd/text/causes.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/causes.h"

enum { BAR_WIDTH = 40, POWERS_OF_TWO = 65 };

static void add_measure(struct table *table, uint64_t value, enum latency_measure measure)
{
	table_add(table, value ? human_measure(value, measure).text : "-");
}

static void print_list(struct output *out, enum latency_measure measure,
		       const struct function_latency *functions, size_t count)
{
	static const char *const totals[] = { [MEASURE_ELAPSED] = "Total",
					      [MEASURE_CPU] = "On CPU",
					      [MEASURE_INSTRUCTIONS] = "Instructions" };
	AUTO(table_deinit) struct table table = { 0 };

	add_number_columns(&table, (const char *const[]){ "Calls", totals[measure], NULL });
	table_add_column(&table,
			 (struct table_column){ "Off CPU", true, .drop_order = DROP_AFTER_BINARY });
	add_number_columns(&table, (const char *const[]){ "p50", "p99", "Max", NULL });
	table_add_column(&table, report_key_columns[SORT_DSO]);
	table_add_column(&table, report_key_columns[SORT_SYMBOL]);
	for (const struct function_latency *each = functions; each < functions + count; each++) {
		table_add(&table, human_count(each->calls).text);
		add_measure(&table, each->total, measure);
		add_measure(&table, each->off_cpu, MEASURE_ELAPSED);
		add_measure(&table, each->p50, measure);
		add_measure(&table, each->p99, measure);
		add_measure(&table, each->max, measure);
		table_add(&table, image_short_name(each->function->image));
		report_add_key(&table, &(struct row_key){ .function = each->function },
			       SORT_SYMBOL);
	}
	text_add_char(&out->text, '\n');
	table_print(&table, out);
}

static void print_left_out(struct output *out, const struct latency *latency,
			   const struct function_latency *functions, size_t count)
{
	uint64_t across_gaps = 0, unfinished = 0;

	for (size_t i = 0; i < count; i++) {
		across_gaps += functions[i].across_gaps;
		unfinished += functions[i].unfinished;
	}
	if (across_gaps)
		text_printf(&out->text, "Left out: %s call%s across a gap\n",
			    human_count(across_gaps).text, human_plural(across_gaps));
	if (unfinished)
		text_printf(&out->text, "Left out: %s call%s not seen from start to end%s%s\n",
			    human_count(unfinished).text, human_plural(unfinished),
			    latency->quality.stacks.switches ? ", or across a switch of stacks"
							     : "",
			    latency->quality.stacks.presumptions ? ", or inferred" : "");
}

/* 0 for no time, and else one more than the power of two that `ns` is at least. */
static unsigned magnitude_of(uint64_t ns)
{
	return ns ? 64 - (unsigned)__builtin_clzll(ns) : 0;
}

/* A row for each power of two. The function has calls. */
static void print_histogram(struct output *out, enum latency_measure measure,
			    const struct function_latency *function)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };
	uint64_t calls[POWERS_OF_TWO] = { 0 }, most = 1;
	unsigned shortest = 0;

	vector_for_each(bucket, &function->buckets) {
		unsigned magnitude = magnitude_of(bucket->longest);

		calls[magnitude] += bucket->calls;
		most = MAX(most, calls[magnitude]);
		shortest = shortest ? shortest : magnitude;
	}
	add_number_columns(&table, (const char *const[]){ "From", "Calls", NULL });
	table_add_column(&table, (struct table_column){ "", .style = STYLE_CYAN });
	for (unsigned i = 0; i <= magnitude_of(function->max); i++) {
		char bar[BAR_WIDTH + 1] = { 0 };

		if (i < shortest && !calls[i])
			continue;
		memset(bar, '#', (calls[i] * BAR_WIDTH + most - 1) / most);
		table_add(&table, i ? human_measure(BIT(i - 1), measure).text : "0");
		add_count_or_dash(&table, calls[i]);
		table_add(&table, bar);
	}
	text_add_char(&out->text, '\n');
	table_print(&table, out);
}

static void print_slowest(struct output *out, const struct latency *latency,
			  const struct function_latency *function)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };
	AUTO(text_deinit) struct text window = { 0 };

	add_number_columns(&table, (const char *const[]){ "N", "Took", "Off CPU", NULL });
	table_add_column(&table, (struct table_column){ "Instructions", true });
	add_number_columns(&table, (const char *const[]){ "Cause", "TID", NULL });
	table_add_column(&table,
			 (struct table_column){ latency->allows_windows ? "--time" : "When" });
	vector_for_each(slow, &function->slowest) {
		const struct measured_call *call = &slow->call;

		table_printf(&table, "%td", slow - function->slowest.items + 1);
		add_measure(&table, call->duration, MEASURE_ELAPSED);
		add_measure(&table, call->off_cpu, MEASURE_ELAPSED);
		add_measure(&table, call->instructions, MEASURE_INSTRUCTIONS);
		if (slow->cause)
			table_printf(&table, "%td", slow->cause - function->causes.items + 1);
		else
			table_add(&table, "-");
		report_add_key(&table, &(struct row_key){ .tid = call->cpu_task.tid }, SORT_TID);
		text_clear(&window);
		human_add_window(&window, call->window_start, call->start + call->duration);
		table_add(&table, latency->has_times ? text_string(&window) : "-");
	}
	out->text.failed |= window.failed;
	text_add(&out->text, "\nThe slowest calls; --explain N shows one beside a typical call\n");
	table_print(&table, out);
}

static void print_details(struct output *out, const struct latency *latency,
			  const struct function_latency *function,
			  const struct format_options *format)
{
	print_list(out, latency->options.measure, function, 1);
	print_left_out(out, latency, function, 1);
	if (!function->calls)
		return;
	print_histogram(out, latency->options.measure, function);
	causes_print_text(out, latency, &function->causes, MAX(format->top, CAUSES_BY_DEFAULT));
	print_slowest(out, latency, function);
}

/* The summary has stated the resolution; this says what follows from it. */
static void warn_of_coarse_time(struct output *out, const struct latency *latency, size_t shown)
{
	bool has_blank = false;

	for (size_t i = 0; i < shown; i++)
		has_blank |= latency->functions.items[i].calls && !latency->functions.items[i].p50;
	if (has_blank && latency->options.measure != MEASURE_INSTRUCTIONS)
		print_footnote(
			out,
			latency->has_cyc
				? "A duration of - lies between two timing packets"
				: "A duration of - is less than a step of time; -e intel_pt/cyc/ records finer ones");
}

void latency_print_text(struct output *out, const struct latency *latency,
			const struct format_options *format)
{
	size_t count = latency->functions.count;
	size_t shown = latency_rows_shown(latency, format, ROWS_BY_DEFAULT);

	print_quality_summary(out, &latency->quality);
	if (!count)
		return;
	if (latency->options.explain) {
		explanation_print_text(out, latency, format);
	} else if (latency->options.most_slow_calls) {
		vector_for_each(function, &latency->functions)
			print_details(out, latency, function, format);
	} else {
		print_list(out, latency->options.measure, latency->functions.items, shown);
		print_left_out(out, latency, latency->functions.items, count);
	}
	warn_of_coarse_time(out, latency, shown);
	if (latency->options.most_slow_calls && !latency->has_causes)
		print_footnote(out,
			       "Causes are found for at most %d functions; give --symbols fewer",
			       MOST_FUNCTIONS_WITH_CAUSES);
	if (shown < count)
		print_footnote(
			out,
			"%s more function%s; --top all shows them, and --symbols one in detail",
			human_count(count - shown).text, human_plural(count - shown));
}
