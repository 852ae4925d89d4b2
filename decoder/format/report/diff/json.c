#include "decoder/format/report/diff/json.h"

#include "base/cleanup.h"
#include "decoder/format/report/diff/words.h"

#define DIFF_SCHEMA "ptdecode.diff/1"

static void print_pair(struct json *json, const char *old, const char *new,
		       const uint64_t counts[SIDE_COUNT])
{
	json_unsigned(json, old, counts[OLD]);
	json_unsigned(json, new, counts[NEW]);
}

static void print_cost(struct json *json, const struct diff_event *event,
		       const struct cost_pair *cost)
{
	print_pair(json, "old", "new", cost->count);
	if (noise_applies(&event->noise))
		print_pair(json, "old_samples", "new_samples", cost->samples);
}

static void print_judged(struct json *json, const struct diff_event *event,
			 const struct cost_pair *cost, enum verdict_of_gate verdict)
{
	const uint64_t *counts = cost->count;

	print_cost(json, event, cost);
	json_key(json, "change");
	text_add(json->text, counts[NEW] < counts[OLD] ? "-" : "");
	text_add_decimal(json->text, distance_between(counts), 0, ' ');
	json_double(json, "change_percent", counts[OLD] ? percent_change(counts) : __builtin_inf(),
		    4);
	json_bool(json, "failed", verdict == GATE_FAILS);
	if (noise_applies(&event->noise))
		json_bool(json, "unsure", verdict == GATE_IS_UNSURE);
}

static void print_row(struct json *json, const struct sort_order *order,
		      const struct diff_event *event, const struct diff_row *row)
{
	json_begin_object(json, NULL);
	for (unsigned i = 0; i < order->count; i++)
		json_string(json, sort_key_name(order->keys[i]),
			    diff_key_part(&row->key, order->keys[i]));
	print_judged(json, event, &row->self, row->verdict);
	json_bool(json, "significant", row->has_changed);
	if (row->moved)
		json_unsigned(json, "moved", row->moved);
	if (event->is_traced)
		print_pair(json, "old_calls", "new_calls", row->calls);
	json_end_object(json);
}

/* It recurses no deeper than the tree is. */
static void print_callers(struct json *json, const struct call_paths *paths, uint32_t index)
{
	if (index == ROOT_PATH)
		return;
	print_callers(json, paths, paths->nodes.items[index].parent);
	json_string(json, NULL, paths->nodes.items[index].name);
}

static void print_change(struct json *json, const struct diff_event *event,
			 const struct diff_change *change)
{
	AUTO(text_deinit) struct text sentence = { 0 };

	change_add_sentence(&sentence, change);
	json_begin_object(json, NULL);
	json_string(json, "kind", change_kind_name(change->kind));
	json_string(json, "text", text_string(&sentence));
	json_optional_string(json, "function", *change->function ? change->function : NULL);
	json_optional_string(json, "inlined", change->inlined);
	json_optional_string(json, "callee", change->callee);
	json_optional_string(json, "old_name", change->old_name);
	if (change->line) {
		json_string(json, "file", change->line->file);
		json_unsigned(json, "line", change->line->line);
		json_string(json, "line_of", change->is_old_line ? "old" : "new");
	}
	json_double(json, "change", change->amount, 0);
	if (!change_is_move(change))
		print_cost(json, event, &change->cost);
	if (!change_is_move(change) && event->is_traced)
		print_pair(json, "old_calls", "new_calls", change->calls);
	json_begin_array(json, "path");
	print_callers(json, &event->paths, change->path);
	json_end_array(json);
	json_end_object(json);
	json->text->failed |= sentence.failed;
}

static void print_changes(struct json *json, const char *key, const struct diff_event *event,
			  bool are_moves)
{
	json_begin_array(json, key);
	vector_for_each(change, &event->changes)
		if (change_is_move(change) == are_moves)
			print_change(json, event, change);
	json_end_array(json);
}

static void print_nodes(struct writer *out, struct json *json, const struct diff_event *event)
{
	json_begin_array(json, "nodes");
	for (size_t i = ROOT_PATH + 1; i < event->paths.nodes.count && writer_flush_if_full(out);
	     i++) {
		const struct call_path *path = &event->paths.nodes.items[i];

		json_begin_object(json, NULL);
		json_unsigned(json, "depth", path->depth - 1);
		json_string(json, "dso", call_path_function(path)->dso);
		json_string(json, "name", path->name);
		print_cost(json, event, &path->total);
		print_pair(json, "old_self", "new_self", path->self.count);
		if (event->is_traced)
			print_pair(json, "old_calls", "new_calls", path->calls);
		json_bool(json, "significant",
			  noise_is_exceeded(&event->changes.noise, &path->total));
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_noise(struct json *json, const struct diff_event *event)
{
	struct ratio_range range = noise_range(&event->noise, &event->total);

	json_double(json, "least_percent", (range.least - 1) * 100, 4);
	json_double(json, "most_percent", (range.most - 1) * 100, 4);
	json_double(json, "noise_percent", (event->noise.drift - 1) * 100, 4);
}

static void print_event(struct writer *out, struct json *json, const struct comparison *comparison,
			const struct diff_event *event, const struct diff_view *view)
{
	size_t shown = view->top ? MIN(view->top, event->rows.count) : event->rows.count;

	json_begin_object(json, NULL);
	json_string(json, "name", event->name);
	json_string(json, "unit", event->unit);
	print_judged(json, event, &event->total, event->verdict);
	json_bool(json, "significant", noise_is_exceeded(&event->noise, &event->total));
	if (noise_applies(&event->noise))
		print_noise(json, event);
	if (event->moved)
		json_unsigned(json, "moved", event->moved);
	json_bool(json, "with_callees", event->counts_callees);
	if (event->gates_whole) {
		json_begin_object(json, "whole");
		print_judged(json, event, &event->whole, event->whole_verdict);
		json_end_object(json);
	}
	json_optional_string(json, "hint", event->hint);
	if (event->paths.nodes.count) {
		print_changes(json, "changes", event, false);
		print_changes(json, "moves", event, true);
	}
	if (event->paths.nodes.count && view->has_tree)
		print_nodes(out, json, event);
	json_unsigned(json, "rows_left_out", event->rows.count - shown);
	json_begin_array(json, "rows");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
		print_row(json, &comparison->rules->order, event, &event->rows.items[i]);
	json_end_array(json);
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

void diff_print_json(struct writer *out, const struct comparison *comparison,
		     const struct diff_view *view)
{
	struct json json = json_into(&out->text);

	json_begin_object(&json, NULL);
	json_string(&json, "schema", DIFF_SCHEMA);
	print_side(&json, "old", comparison->sides[OLD].report);
	print_side(&json, "new", comparison->sides[NEW].report);
	print_gate(&json, "fail_above", &comparison->rules->total);
	print_gate(&json, "fail_symbol_above", &comparison->rules->symbol);
	json_bool(&json, "passed", comparison_verdict(comparison) != GATE_FAILS);
	json_bool(&json, "unsure", comparison_verdict(comparison) == GATE_IS_UNSURE);
	json_begin_array(&json, "notes");
	vector_for_each(note, &comparison->notes)
		json_string(&json, NULL, *note);
	json_end_array(&json);
	json_begin_array(&json, "events");
	vector_for_each(event, &comparison->events)
		print_event(out, &json, comparison, event, view);
	json_end_array(&json);
	json_end_object(&json);
}

void diff_print_json_omission(struct writer *out, const struct file_pair *pair, const char *error,
			      bool passes)
{
	struct json json =
		json_begin_result(&out->text, DIFF_SCHEMA, pair->paths[NEW] ?: pair->paths[OLD]);

	json_optional_string(&json, "only_in",
			     !pair->paths[NEW]	 ? "old"
			     : !pair->paths[OLD] ? "new"
						 : NULL);
	json_string(&json, "error", error);
	json_bool(&json, "passed", passes);
	json_end_object(&json);
}
