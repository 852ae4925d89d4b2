#include "decoder/format/event_notes.h"
#include "decoder/format/json/code.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"
#include "decoder/format/report/json.h"

static void print_counts(struct json *json, const struct branch_counts *counts, const char *name)
{
	json_unsigned(json, name, counts->count);
	if (counts->judged) {
		json_unsigned(json, "mispredicted", counts->mispredicted);
		json_unsigned(json, "predicted", counts->judged - counts->mispredicted);
	}
	if (counts->timed) {
		json_unsigned(json, "timed", counts->timed);
		json_double(json, "mean_cycles", branch_mean_cycles(counts), 2);
	}
}

static void print_end(struct json *json, const char *name, const struct sort_order *order,
		      const struct row_key *end)
{
	json_begin_object(json, name);
	report_print_key(json, end, SORT_DSO);
	if (sort_order_has(order, SORT_SYMBOL))
		report_print_key(json, end, SORT_SYMBOL);
	if (sort_order_has(order, SORT_SRCLINE))
		report_print_key(json, end, SORT_SRCLINE);
	report_print_identity(json, end);
	json_end_object(json);
}

static void print_row(struct json *json, const struct sort_order *order,
		      const struct branch_row *row, bool is_single)
{
	json_begin_object(json, NULL);
	for (unsigned i = 0; i < order->count; i++)
		if (!sort_key_is_of_code(order->keys[i]))
			report_print_key(json, &row->from, order->keys[i]);
	if (is_single) {
		code_print_instruction(json, "from", row->instruction);
		code_print_instruction(json, "to", row->target);
	} else {
		print_end(json, "from", order, &row->from);
		print_end(json, "to", order, &row->to);
	}
	print_counts(json, &row->counts, "count");
	json_end_object(json);
}

static void print_event(struct writer *out, struct json *json, const struct branch_profile *profile,
			const struct branch_event *event, const struct format_options *format)
{
	size_t shown =
		ROWS_SHOWN(&event->rows, counts.count, event->total.count, format, UINT64_MAX);
	size_t singles =
		ROWS_SHOWN(&event->singles, counts.count, event->total.count, format, UINT64_MAX);

	json_begin_object(json, NULL);
	json_string(json, "name", event->recorded->name);
	json_string(json, "unit", "branches");
	event_print_notes_json(json, profile->quality.query, event->recorded);
	json_unsigned(json, "samples", event->samples);
	print_counts(json, &event->total, "total");
	json_unsigned(json, "wrong_path", event->wrong_path);
	json_unsigned(json, "rows_left_out", event->rows.count - shown);
	json_begin_array(json, "rows");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
		print_row(json, &profile->order, &event->rows.items[i], false);
	json_end_array(json);
	json_unsigned(json, "branches_left_out", event->singles.count - singles);
	json_begin_array(json, "branches");
	for (size_t i = 0; i < singles && writer_flush_if_full(out); i++)
		print_row(json, &profile->order, &event->singles.items[i], true);
	json_end_array(json);
	json_end_object(json);
}

void branches_print_json(struct writer *out, const struct branch_profile *profile,
			 const struct format_options *format)
{
	struct json json = json_begin_result(&out->text, BRANCHES_SCHEMA,
					     session_name(profile->quality.query->session));

	quality_print_json(&json, &profile->quality);
	json_begin_array(&json, "events");
	vector_for_each(event, &profile->events)
		print_event(out, &json, profile, event, format);
	json_end_array(&json);
	json_end_object(&json);
}
