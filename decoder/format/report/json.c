#include "decoder/format/report/json.h"

#include "base/cleanup.h"
#include "decoder/format/event_notes.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/report/shard.h"
#include "decoder/format/spelling.h"
#include "decoder/image/symbols/label.h"

const char *report_symbol_name(const struct row_key *row)
{
	return row->function ? function_name(row->function) : "[unknown]";
}

const char *report_label(const struct row_key *row)
{
	return function_label(row->function);
}

static void print_id(struct json *json, enum sort_key key, int32_t id)
{
	if (id < 0)
		json_null(json, sort_key_name(key));
	else
		json_signed(json, sort_key_name(key), id);
}

static void print_line(struct json *json, const struct source_frame *line)
{
	AUTO(text_deinit) struct text place = { 0 };

	if (line)
		text_printf(&place, "%s:%u", line->file, line->line);
	json_string(json, "srcline", line ? text_string(&place) : "[unknown]");
	json->text->failed |= place.failed;
}

void report_print_key(struct json *json, const struct row_key *row, enum sort_key key)
{
	switch (key) {
	case SORT_COMM:
		json_string(json, "comm", row->comm);
		break;
	case SORT_PID:
		print_id(json, key, row->pid);
		break;
	case SORT_TID:
		print_id(json, key, row->tid);
		break;
	case SORT_CPU:
		print_id(json, key, row->cpu);
		break;
	case SORT_DSO:
		json_string(json, "dso", row->image ? image_name(row->image) : "[unknown]");
		break;
	case SORT_SRCLINE:
		print_line(json, row->line);
		break;
	default:
		json_string(json, "symbol", report_symbol_name(row));
		json_flag(json, "inlined", function_is_inlined(row->function));
	}
}

void report_print_identity(struct json *json, const struct row_key *key)
{
	if (key->image && *image_origin(key->image)->build_id)
		json_string(json, "build_id", image_origin(key->image)->build_id);
	if (key->image && key->function && !function_is_inlined(key->function))
		json_hex(json, "offset", key->function->entry);
}

void report_print_distinctions(struct json *json, const struct row_key *key)
{
	const struct function *function = key->function;

	if (function && !string_equal(function_label(function), function_name(function)))
		json_string(json, "label", function_label(function));
	if (function && !string_equal(function_linkage_name(function), function_name(function))) {
		json_string(json, "linkage_name", function_linkage_name(function));
	} else if (function && function->kind == FUNCTION_UNNAMED && !key->image) {
		json_string(json, "dso", image_name(function->image));
		report_print_identity(json, &(struct row_key){ .image = function->image });
	}
}

const char *report_time_member(enum weight weight, enum time_member member)
{
	static const char *const names[][2] = {
		[TIME_OF_ALL] = { "total_ns", "total_elapsed_ns" },
		[TIME_OF_SELF] = { "self_ns", "self_elapsed_ns" },
		[TIME_INCLUSIVE] = { "inclusive_ns", "inclusive_elapsed_ns" },
	};

	return names[member][weight == WEIGHT_ELAPSED];
}

static void print_counts(struct json *json, const struct profile_event *event,
			 const struct row_counts *counts, const char *self, enum time_member time)
{
	json_unsigned(json, self, counts->self);
	if (event->is_traced)
		json_unsigned(json, "calls", counts->calls);
	else
		json_unsigned(json, "samples", counts->samples);
	if (event->conversion)
		json_unsigned(json, report_time_member(event->weight, time),
			      tsc_duration_ns(event->conversion, counts->ticks));
}

static void print_inclusive(struct json *json, const struct profile_event *event,
			    const struct row_counts *counts)
{
	if (!profile_event_has_inclusive(event))
		return;
	json_unsigned(json, "inclusive", counts->inclusive);
	if (event->conversion)
		json_unsigned(json, report_time_member(event->weight, TIME_INCLUSIVE),
			      tsc_duration_ns(event->conversion, counts->inclusive_ticks));
}

static void print_row(struct json *json, const struct profile_event *event,
		      const struct sort_order *order, const struct profile_row *row)
{
	json_begin_object(json, NULL);
	for (unsigned i = 0; i < order->count; i++)
		report_print_key(json, &row->key, order->keys[i]);
	report_print_identity(json, &row->key);
	report_print_distinctions(json, &row->key);
	print_counts(json, event, &row->counts, "self", TIME_OF_SELF);
	print_inclusive(json, event, &row->counts);
	if (profile_event_has_inclusive(event))
		json_unsigned(json, "inferred", row->counts.inferred);
	if (event->keeps_ticks)
		json_unsigned(json, "self_ticks", row->counts.ticks);
	json_end_object(json);
}

static void print_event(struct writer *out, struct json *json, const struct profile *profile,
			const struct profile_event *event, const struct format_options *format)
{
	size_t shown = report_rows_shown(event, format, UINT64_MAX);

	json_begin_object(json, NULL);
	json_string(json, "name", event->name);
	json_string(json, "unit", event->is_traced ? "instructions" : "events");
	if (event->recorded) {
		event_print_notes_json(json, profile->quality.query, event->recorded);
		json_bool(json, "has_periods", !event->lacks_periods);
	}
	json_flag(json, "counts_ns", event_counts_time(event->recorded, event->lacks_periods));
	print_counts(json, event, &event->total, "total", TIME_OF_ALL);
	print_inclusive(json, event, &event->total);
	if (event->keeps_ticks) {
		json_unsigned(json, "total_ticks", event->total.ticks);
		json_unsigned(json, "tick_multiplier", event->conversion->multiplier);
		json_unsigned(json, "tick_shift", event->conversion->shift);
	}
	json_unsigned(json, "rows_left_out", event->rows.count - shown);
	json_begin_array(json, "rows");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
		print_row(json, event, &profile->order, &event->rows.items[i]);
	json_end_array(json);
	json_end_object(json);
}

void report_print_settings(struct json *json, const struct sort_order *order,
			   const struct filter *filter)
{
	AUTO(text_deinit) struct text text = { 0 };

	json_begin_array(json, "sort");
	for (unsigned i = 0; i < order->count; i++)
		json_string(json, NULL, sort_key_name(order->keys[i]));
	json_end_array(json);
	json_flag(json, "inline", order->inlines);
	json_flag(json, "own_code", order->own_code);
	if (weight_is_time(order->weight))
		json_string(json, "weight", weight_name(order->weight));
	filter_spell(filter, &text);
	json_optional_string(json, "filters", text.length ? text_string(&text) : NULL);
	json->text->failed |= text.failed;
}

void report_print_json(struct writer *out, const struct profile *profile,
		       const struct format_options *format)
{
	struct json json = json_begin_result(&out->text, REPORT_SCHEMA,
					     session_name(profile->quality.query->session));

	report_print_settings(&json, &profile->order, profile->quality.query->filter);
	report_print_shard(&json, profile);
	quality_print_json(&json, &profile->quality);
	json_begin_array(&json, "events");
	vector_for_each(event, &profile->events)
		print_event(out, &json, profile, event, format);
	json_end_array(&json);
	json_end_object(&json);
}
