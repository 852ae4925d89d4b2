#include <stdio.h>

#include "base/cleanup.h"
#include "decoder/analysis/latency/latency.h"
#include "decoder/format/causes.h"
#include "decoder/format/json/code.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"
#include "decoder/format/report/json.h"
#include "decoder/image/dwarf/inlined.h"

static void print_function_key(struct json *json, const struct function *function)
{
	struct row_key key = { .image = function ? function->image : NULL, .function = function };

	report_print_key(json, &key, SORT_DSO);
	report_print_key(json, &key, SORT_SYMBOL);
	report_print_identity(json, &key);
}

static void print_kind(struct json *json, enum part_kind kind, const struct function *callee)
{
	static const char *const kinds[] = {
		[PART_OF_SELF] = "self",
		[PART_OF_CALLEE] = "callee",
		[PART_UNTRACED] = "untraced",
		[PART_OFF_CPU] = "off_cpu",
	};

	json_string(json, "kind", kinds[kind]);
	if (kind == PART_OF_CALLEE)
		print_function_key(json, callee);
}

static void print_part(struct json *json, const struct latency_part *part)
{
	json_begin_object(json, NULL);
	print_kind(json, part->kind, part->callee);
	json_unsigned(json, "ns", part->ns);
	json_unsigned(json, "median_ns", part->median_ns);
	json_end_object(json);
}

static void print_totals(struct json *json, const struct measured_call *call)
{
	json_unsigned(json, "ns", call->duration);
	json_unsigned(json, "off_cpu_ns", call->off_cpu);
	json_unsigned(json, "instructions", call->instructions);
}

static void print_call_members(struct json *json, const struct measured_call *call)
{
	struct row_key cpu_task = { .pid = call->cpu_task.pid,
				    call->cpu_task.tid,
				    call->cpu_task.comm };
	AUTO(text_deinit) struct text window = { 0 };

	human_add_window(&window, call->window_start, call->start + call->duration);
	json_time(json, "start", call->start);
	json_string(json, "window", text_string(&window));
	json->text->failed |= window.failed;
	print_totals(json, call);
	for (enum sort_key key = SORT_COMM; key <= SORT_TID; key++)
		report_print_key(json, &cpu_task, key);
}

static void print_call(struct json *json, const char *key, const struct measured_call *call)
{
	json_begin_object(json, key);
	print_call_members(json, call);
	json_end_object(json);
}

static void print_slow_call(struct json *json, const struct function_latency *function,
			    const struct slow_call *slow)
{
	json_begin_object(json, NULL);
	print_call_members(json, &slow->call);
	if (slow->cause)
		json_unsigned(json, "cause", (uint64_t)(slow->cause - function->causes.items));
	json_begin_array(json, "parts");
	vector_for_each(part, &slow->parts)
		print_part(json, part);
	json_end_array(json);
	json_end_object(json);
}

/* The key ends in the unit: "p50_ns" or "p50_instructions". */
static void print_measure(struct json *json, const char *stem, uint64_t value,
			  enum latency_measure measure)
{
	char key[32];

	snprintf(key, sizeof(key), "%s%s", stem,
		 measure == MEASURE_INSTRUCTIONS ? "instructions" : "ns");
	json_unsigned(json, key, value);
}

static void print_frame(struct json *json, const char *key, const struct cause_frame *frame)
{
	const struct function *real = frame->place.function;

	json_begin_object(json, key);
	json_string(json, "symbol", frame->function ? function_name(frame->function) : "[unknown]");
	json_string(json, "dso", real ? image_name(real->image) : "[unknown]");
	json_flag(json, "inlined", function_is_inlined(frame->function));
	if (real && frame->place.offset != NO_OFFSET)
		code_print_place(json, real->image, frame->place.offset);
	if (frame->file) {
		json_string(json, "file", frame->file);
		json_unsigned(json, "line", frame->line);
	}
	json_end_object(json);
}

static void print_cause(struct json *json, const struct causes *causes, const struct cause *cause)
{
	AUTO(text_deinit) struct text words = { 0 };

	cause_add_description((struct cause_writer){ &words }, cause, causes->calls);
	json_begin_object(json, NULL);
	json_string(json, "kind", cause_kind_name(cause->kind));
	json_string(json, "text", text_string(&words));
	json->text->failed |= words.failed;
	json_unsigned(json, "calls", cause->calls);
	print_measure(json, "excess_", cause->excess, causes->measure);
	print_measure(json, "max_excess_", cause->most_excess, causes->measure);
	json_bool(json, "warm_up", cause->is_warm_up);
	if (cause->calls_that_do)
		json_unsigned(json, "calls_that_do", cause->calls_that_do);
	if (cause->times > 0) {
		json_double(json, "times", cause->times, 1);
		json_double(json, "usual_times", cause->usual_times, 1);
	}
	if (cause->handler)
		json_string(json, "handler", function_name(cause->handler));
	if (cause->branch.function)
		print_frame(json, "branch", &cause->branch);
	if (cause->frames.count)
		json_unsigned(json, "subject", cause->subject);
	json_begin_array(json, "stack");
	vector_for_each(frame, &cause->frames)
		print_frame(json, NULL, frame);
	json_end_array(json);
	print_call(json, "example", &cause->slowest);
	json_end_object(json);
}

static void print_causes(struct json *json, const struct causes *causes)
{
	json_begin_object(json, "slow");
	json_string(json, "by", latency_measure_name(causes->measure));
	print_measure(json, "from_", causes->threshold, causes->measure);
	json_unsigned(json, "calls", causes->slow.count);
	json_bool(json, "has_more", causes->has_more_slow_calls);
	json_end_object(json);
	print_call(json, "typical", &causes->typical);
	json_begin_array(json, "causes");
	vector_for_each(cause, causes)
		print_cause(json, causes, cause);
	json_end_array(json);
}

static void print_details(struct json *json, enum latency_measure measure,
			  const struct function_latency *function)
{
	json_begin_array(json, "histogram");
	vector_for_each(bucket, &function->buckets) {
		json_begin_object(json, NULL);
		print_measure(json, "", bucket->longest, measure);
		json_unsigned(json, "calls", bucket->calls);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "slowest");
	vector_for_each(call, &function->slowest)
		print_slow_call(json, function, call);
	json_end_array(json);
	if (function->causes.calls)
		print_causes(json, &function->causes);
}

static void print_function(struct json *json, const struct latency *latency,
			   const struct function_latency *function)
{
	enum latency_measure measure = latency->options.measure;

	json_begin_object(json, NULL);
	print_function_key(json, function->function);
	json_unsigned(json, "calls", function->calls);
	json_unsigned(json, "across_gaps", function->across_gaps);
	json_unsigned(json, "unfinished", function->unfinished);
	if (function->calls) {
		print_measure(json, "total_", function->total, measure);
		json_unsigned(json, "off_cpu_ns", function->off_cpu);
		print_measure(json, "p50_", function->p50, measure);
		print_measure(json, "p90_", function->p90, measure);
		print_measure(json, "p99_", function->p99, measure);
		print_measure(json, "max_", function->max, measure);
	}
	if (latency->options.most_slow_calls)
		print_details(json, measure, function);
	json_end_object(json);
}

static void print_explanation(struct json *json, const struct explanation *explanation)
{
	static const char *const sides[] = { [SLOW_SIDE] = "slow", [TYPICAL_SIDE] = "typical" };

	json_begin_object(json, "explanation");
	for (size_t side = 0; side < SIDES; side++)
		print_call(json, sides[side], &explanation->calls[side]);
	json_begin_array(json, "nodes");
	vector_for_each(node, &explanation->nodes) {
		json_begin_object(json, NULL);
		json_unsigned(json, "depth", node->depth);
		print_kind(json, node->kind, node->function);
		if (node->kind == PART_OF_CALLEE)
			json_string(json, "link", frame_link_name(node->link));
		for (size_t side = 0; side < SIDES; side++) {
			json_begin_object(json, sides[side]);
			json_unsigned(json, "calls", node->calls[side]);
			print_totals(json, &node->totals[side]);
			json_end_object(json);
		}
		json_end_object(json);
	}
	json_end_array(json);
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
	json_string(&json, "by", latency_measure_name(latency->options.measure));
	json_unsigned(&json, "functions_left_out", latency->functions.count - shown);
	json_begin_array(&json, "functions");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
		print_function(&json, latency, &latency->functions.items[i]);
	json_end_array(&json);
	if (latency->explanation.nodes.count)
		print_explanation(&json, &latency->explanation);
	json_end_object(&json);
}
