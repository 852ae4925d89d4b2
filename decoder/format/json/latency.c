#include "base/cleanup.h"
#include "decoder/format/human.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"
#include "decoder/format/report/json.h"

static void print_function_key(struct json *json, const struct function *function)
{
	struct row_key key = { .image = function ? function->image : NULL, .function = function };

	report_print_key(json, &key, SORT_DSO);
	report_print_key(json, &key, SORT_SYMBOL);
	report_print_identity(json, &key);
}

static void print_part(struct json *json, const struct latency_part *part)
{
	static const char *const kinds[] = {
		[PART_OF_SELF] = "self",
		[PART_OF_CALLEE] = "callee",
		[PART_UNTRACED] = "untraced",
		[PART_OFF_CPU] = "off_cpu",
	};

	json_begin_object(json, NULL);
	json_string(json, "kind", kinds[part->kind]);
	if (part->kind == PART_OF_CALLEE)
		print_function_key(json, part->callee);
	json_unsigned(json, "ns", part->ns);
	json_unsigned(json, "median_ns", part->median_ns);
	json_end_object(json);
}

static void print_slow_call(struct json *json, const struct slow_call *call)
{
	struct row_key cpu_task = { .pid = call->cpu_task.pid,
				    call->cpu_task.tid,
				    call->cpu_task.comm };
	AUTO(text_deinit) struct text window = { 0 };

	human_add_window(&window, call->window_start, call->start + call->duration);
	json_begin_object(json, NULL);
	json_time(json, "start", call->start);
	json_string(json, "window", text_string(&window));
	json->text->failed |= window.failed;
	json_unsigned(json, "ns", call->duration);
	json_unsigned(json, "off_cpu_ns", call->off_cpu);
	for (enum sort_key key = SORT_COMM; key <= SORT_TID; key++)
		report_print_key(json, &cpu_task, key);
	json_begin_array(json, "parts");
	vector_for_each(part, &call->parts)
		print_part(json, part);
	json_end_array(json);
	json_end_object(json);
}

static void print_details(struct json *json, const struct function_latency *function)
{
	json_begin_array(json, "histogram");
	vector_for_each(bucket, &function->buckets) {
		json_begin_object(json, NULL);
		json_unsigned(json, "ns", bucket->longest);
		json_unsigned(json, "calls", bucket->calls);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "slowest");
	vector_for_each(call, &function->slowest)
		print_slow_call(json, call);
	json_end_array(json);
}

static void print_function(struct json *json, const struct function_latency *function,
			   bool in_detail)
{
	json_begin_object(json, NULL);
	print_function_key(json, function->function);
	json_unsigned(json, "calls", function->calls);
	json_unsigned(json, "across_gaps", function->across_gaps);
	json_unsigned(json, "unfinished", function->unfinished);
	if (function->calls) {
		json_unsigned(json, "total_ns", function->total);
		json_unsigned(json, "off_cpu_ns", function->off_cpu);
		json_unsigned(json, "p50_ns", function->p50);
		json_unsigned(json, "p90_ns", function->p90);
		json_unsigned(json, "p99_ns", function->p99);
		json_unsigned(json, "max_ns", function->max);
	}
	if (in_detail)
		print_details(json, function);
	json_end_object(json);
}

void latency_print_json(struct writer *out, const struct latency *latency,
			const struct format_options *format)
{
	const struct query *query = latency->quality.query;
	size_t shown = latency_rows_shown(latency, format, UINT64_MAX);
	struct json json =
		json_begin_result(&out->text, "ptdecode.latency/1", session_name(query->session));

	quality_print_json(&json, &latency->quality);
	json_unsigned(&json, "functions_left_out", latency->functions.count - shown);
	json_begin_array(&json, "functions");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
		print_function(&json, &latency->functions.items[i],
			       latency_is_detailed(query->filter));
	json_end_array(&json);
	json_end_object(&json);
}
