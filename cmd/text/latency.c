#include "base/cleanup.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/format/human.h"

enum { BAR_WIDTH = 40, MOST_PARTS = 8, POWERS_OF_TWO = 65 };

static void add_duration(struct table *table, uint64_t ns)
{
	table_add(table, ns ? human_duration(ns).text : "-");
}

static void print_list(struct output *out, const struct function_latency *functions, size_t count)
{
	AUTO(table_deinit) struct table table = { 0 };

	add_number_columns(&table, (const char *const[]){ "Calls", "Total", "Off CPU", "p50", "p99",
							  "Max", NULL });
	table_add_column(&table, report_key_columns[SORT_DSO]);
	table_add_column(&table, report_key_columns[SORT_SYMBOL]);
	for (const struct function_latency *each = functions; each < functions + count; each++) {
		table_add(&table, human_count(each->calls).text);
		add_duration(&table, each->total);
		add_duration(&table, each->off_cpu);
		add_duration(&table, each->p50);
		add_duration(&table, each->p99);
		add_duration(&table, each->max);
		table_add(&table, image_short_name(each->function->image));
		table_add(&table, function_name(each->function));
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
static void print_histogram(struct output *out, const struct function_latency *function)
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
		table_add(&table, i ? human_duration(BIT(i - 1)).text : "0");
		table_add(&table, calls[i] ? human_count(calls[i]).text : "-");
		table_add(&table, bar);
	}
	text_add_char(&out->text, '\n');
	table_print(&table, out);
}

static const char *name_of(const struct latency_part *part)
{
	static const char *const names[] = {
		[PART_OF_SELF] = "(its own code)",
		[PART_OF_CALLEE] = "[unknown]",
		[PART_UNTRACED] = "(not traced)",
		[PART_OFF_CPU] = "(off the CPU)",
	};

	return part->callee ? function_name(part->callee) : names[part->kind];
}

static bool is_above_median(const struct latency_part *part)
{
	return part->ns > part->median_ns;
}

static void print_slowest(struct output *out, const struct latency *latency,
			  const struct function_latency *function)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };
	AUTO(text_deinit) struct text window = { 0 };

	add_number_columns(&table, (const char *const[]){ "Took", "Off CPU", "TID", NULL });
	table_add_column(&table,
			 (struct table_column){ latency->allows_windows ? "--time" : "When" });
	table_add_column(&table,
			 (struct table_column){ "Lost most in", .shortening = SHORTEN_SYMBOL });
	vector_for_each(call, &function->slowest) {
		const struct latency_part *worst = call->parts.items;

		add_duration(&table, call->duration);
		add_duration(&table, call->off_cpu);
		report_add_key(&table, &(struct row_key){ .tid = call->cpu_task.tid }, SORT_TID);
		text_clear(&window);
		human_add_window(&window, call->window_start, call->start + call->duration);
		table_add(&table, text_string(&window));
		table_add(&table,
			  call->parts.count && is_above_median(worst) ? name_of(worst) : "-");
	}
	out->text.failed |= window.failed;
	text_add(&out->text, "\nThe slowest calls\n");
	table_print(&table, out);
}

static void print_parts(struct output *out, const struct slow_call *call)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };

	if (!call->parts.count || !is_above_median(call->parts.items))
		return;
	add_number_columns(&table, (const char *const[]){ "More", "Slowest", "Median", NULL });
	table_add_column(&table, (struct table_column){ "In", .shortening = SHORTEN_SYMBOL });
	vector_for_each(part, &call->parts) {
		if (part == call->parts.items + MOST_PARTS || !is_above_median(part))
			break;
		table_printf(&table, "+%s", human_duration(part->ns - part->median_ns).text);
		table_style_last(&table, STYLE_BOLD);
		add_duration(&table, part->ns);
		add_duration(&table, part->median_ns);
		table_add(&table, name_of(part));
	}
	text_add(&out->text, "\nWhere the slowest call spent more than the median\n");
	table_print(&table, out);
}

static void print_details(struct output *out, const struct latency *latency,
			  const struct function_latency *function)
{
	print_list(out, function, 1);
	print_left_out(out, latency, function, 1);
	if (!function->calls)
		return;
	print_histogram(out, function);
	print_slowest(out, latency, function);
	print_parts(out, function->slowest.items);
}

/* The summary has stated the resolution; this says what follows from it. */
static void warn_of_coarse_time(struct output *out, const struct latency *latency, size_t shown)
{
	bool has_blank = false;

	for (size_t i = 0; i < shown; i++)
		has_blank |= latency->functions.items[i].calls && !latency->functions.items[i].p50;
	if (has_blank)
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
	if (latency_is_detailed(latency->quality.query->filter)) {
		vector_for_each(function, &latency->functions)
			print_details(out, latency, function);
	} else {
		print_list(out, latency->functions.items, shown);
		print_left_out(out, latency, latency->functions.items, count);
	}
	warn_of_coarse_time(out, latency, shown);
	if (shown < count)
		print_footnote(
			out,
			"%s more function%s; --top all shows them, and --symbols one in detail",
			human_count(count - shown).text, human_plural(count - shown));
}
