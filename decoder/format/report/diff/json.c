#include "decoder/format/report/diff/json.h"

static void print_change(struct json *json, const uint64_t counts[SIDE_COUNT], bool fails)
{
	json_unsigned(json, "old", counts[OLD]);
	json_unsigned(json, "new", counts[NEW]);
	json_key(json, "change");
	text_add(json->text, counts[NEW] < counts[OLD] ? "-" : "");
	text_add_decimal(json->text, distance_between(counts), 0, ' ');
	json_double(json, "change_percent", counts[OLD] ? percent_change(counts) : __builtin_inf(),
		    4);
	json_bool(json, "failed", fails);
}

static void print_row(struct json *json, const struct sort_order *order,
		      const struct diff_event *event, const struct diff_row *row)
{
	json_begin_object(json, NULL);
	for (unsigned i = 0; i < order->count; i++)
		json_string(json, sort_key_name(order->keys[i]),
			    diff_key_part(&row->key, order->keys[i]));
	print_change(json, row->self, row->fails);
	if (row->moved)
		json_unsigned(json, "moved", row->moved);
	if (event->is_traced) {
		json_unsigned(json, "old_calls", row->calls[OLD]);
		json_unsigned(json, "new_calls", row->calls[NEW]);
	}
	json_end_object(json);
}

static void print_side(struct json *json, const char *key, const struct saved_report *report)
{
	json_begin_object(json, key);
	json_string(json, "file", report->name);
	json_bool(json, "complete", json_is_true_at(saved_report_quality(report), "complete"));
	json_end_object(json);
}

static void print_gate(struct json *json, const char *key, const struct gate *gate)
{
	if (gate->is_set)
		json_double(json, key, gate_percent(gate), 7);
}

void diff_print_json(struct writer *out, const struct comparison *comparison, uint64_t top)
{
	struct json json = json_into(&out->text);

	json_begin_object(&json, NULL);
	json_string(&json, "schema", "ptdecode.diff/1");
	print_side(&json, "old", comparison->sides[OLD].report);
	print_side(&json, "new", comparison->sides[NEW].report);
	print_gate(&json, "fail_above", &comparison->rules->total);
	print_gate(&json, "fail_symbol_above", &comparison->rules->symbol);
	json_bool(&json, "passed", !comparison_fails(comparison));
	json_begin_array(&json, "notes");
	vector_for_each(note, &comparison->notes)
		json_string(&json, NULL, *note);
	json_end_array(&json);
	json_begin_array(&json, "events");
	vector_for_each(event, &comparison->events) {
		size_t shown = top ? MIN(top, event->rows.count) : event->rows.count;

		json_begin_object(&json, NULL);
		json_string(&json, "name", event->name);
		json_string(&json, "unit", event->unit);
		print_change(&json, event->total, event->fails);
		if (event->moved)
			json_unsigned(&json, "moved", event->moved);
		json_bool(&json, "with_callees", event->counts_callees);
		if (event->gates_whole) {
			json_begin_object(&json, "whole");
			print_change(&json, event->whole, event->whole_fails);
			json_end_object(&json);
		}
		json_unsigned(&json, "rows_left_out", event->rows.count - shown);
		json_begin_array(&json, "rows");
		for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
			print_row(&json, &comparison->rules->order, event, &event->rows.items[i]);
		json_end_array(&json);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}
