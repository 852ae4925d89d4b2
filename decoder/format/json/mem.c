#include "base/cleanup.h"
#include "decoder/format/event_notes.h"
#include "decoder/format/json/code.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"
#include "decoder/format/report/json.h"

static void print_data(struct json *json, const struct data_place *data)
{
	json_string(json, "data", data_place_name(data));
	if (data->variable)
		json_string(json, "data_dso", image_name(data->variable->image));
}

static void print_key(struct json *json, const struct memory_key *row, enum sort_key key)
{
	switch (key) {
	case SORT_IP:
		code_print_instruction(json, "ip", row->ip);
		break;
	case SORT_OP:
		json_string(json, "op", row->op);
		break;
	case SORT_LEVEL:
		json_string(json, "level",
			    row->has_outcome ? data_outcome_name(row->outcome).text : NULL);
		break;
	case SORT_DATA:
		print_data(json, &row->data);
		break;
	case SORT_LINE:
		if (row->has_line)
			json_hex(json, "line", row->line);
		else
			json_null(json, "line");
		if (row->has_line && row->line_process >= 0)
			json_signed(json, "line_pid", (int32_t)row->line_process);
		break;
	default:
		report_print_key(json, &row->code, key);
	}
}

static void print_counts(struct json *json, const struct memory_profile *profile,
			 const struct memory_row *row)
{
	const struct latencies *latency = &row->latency;

	json_unsigned(json, "samples", row->samples);
	json_unsigned(json, "period", row->events);
	if (row->inexact)
		json_unsigned(json, "inexact", row->inexact);
	if (profile->unrecorded[PART_DATA_SOURCE] < profile->total.samples)
		json_unsigned(json, "hitm", row->hitm);
	if (!latency->count) {
		json_null(json, "latency");
		return;
	}
	json_begin_object(json, "latency");
	json_unsigned(json, "samples", latency->count);
	json_unsigned(json, "total", latency->sum);
	json_unsigned(json, "min", latency->min);
	json_unsigned(json, "p50", latency->median);
	json_unsigned(json, "p90", latency->p90);
	json_unsigned(json, "p99", latency->p99);
	json_unsigned(json, "max", latency->max);
	json_end_object(json);
}

static void print_rows(struct writer *out, struct json *json, const struct memory_profile *profile,
		       const struct format_options *format)
{
	size_t shown =
		ROWS_SHOWN(&profile->rows, samples, profile->total.samples, format, UINT64_MAX);

	json_unsigned(json, "rows_left_out", profile->rows.count - shown);
	json_begin_array(json, "rows");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++) {
		const struct memory_row *row = &profile->rows.items[i];

		json_begin_object(json, NULL);
		for (unsigned key = 0; key < profile->order.count; key++)
			print_key(json, &row->key, profile->order.keys[key]);
		report_print_identity(json, &row->key.code);
		print_counts(json, profile, row);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_line_counts(struct json *json, const struct line_counts *counts)
{
	json_unsigned(json, "loads", counts->loads);
	json_unsigned(json, "stores", counts->stores);
	json_unsigned(json, "hitm", counts->hitm);
	if (counts->locked)
		json_unsigned(json, "locked", counts->locked);
	if (counts->inexact)
		json_unsigned(json, "inexact", counts->inexact);
	if (counts->cycles)
		json_unsigned(json, "total_latency", counts->cycles);
}

static void print_use(struct json *json, const struct line_user *user, const struct line_use *use)
{
	const struct row_key key = { user->cpu, .tid = user->tid, .image = user->ip.image,
				     instruction_function(user->ip) };
	static const enum sort_key keys[] = { SORT_TID, SORT_CPU, SORT_DSO, SORT_SYMBOL };

	json_begin_object(json, NULL);
	json_unsigned(json, "line_offset", user->offset);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		report_print_key(json, &key, keys[i]);
	print_data(json, &use->data);
	print_line_counts(json, &use->counts);
	json_end_object(json);
}

static void print_instruction(struct json *json, const struct line_instruction *instruction)
{
	const struct line_uses_entry *uses = instruction->uses;

	json_begin_object(json, NULL);
	json_unsigned(json, "line_offset", uses->key.offset);
	code_print_instruction(json, "ip", uses->key.ip);
	print_data(json, &uses->value.data);
	if (uses->value.data.variable)
		json_unsigned(json, "data_offset", uses->value.data.offset);
	print_line_counts(json, &instruction->counts);
	if (instruction->cpus)
		json_unsigned(json, "cpus", instruction->cpus);
	json_begin_array(json, "tids");
	for (size_t i = 0; i < instruction->use_count; i++)
		if (uses[i].key.tid >= 0 && (!i || uses[i].key.thread != uses[i - 1].key.thread))
			json_signed(json, NULL, uses[i].key.tid);
	json_end_array(json);
	json_end_object(json);
}

static void print_line(struct json *json, const struct contended_line *line)
{
	const struct line_uses_entry *worst = line_worst_use(line);
	AUTO(line_uses_deinit) struct line_uses uses = { 0 };

	json_begin_object(json, NULL);
	if (worst->value.address)
		json_hex(json, "line", cache_line_of(worst->value.address));
	if (worst->key.line.is_physical)
		json_hex(json, "physical_line", worst->key.line.address);
	print_data(json, &worst->value.data);
	print_line_counts(json, &line->counts);
	if (line->cpus)
		json_unsigned(json, "cpus", line->cpus);
	json_unsigned(json, "threads", line->threads);
	if (line->sharing != SHARING_UNKNOWN)
		json_string(json, "sharing",
			    line->sharing == SHARING_FALSE ? "likely_false_sharing"
							   : "true_sharing");
	json_flag(json, "also_false_sharing", line->sharing == SHARING_BOTH);
	json_begin_array(json, "instructions");
	vector_for_each(instruction, &line->instructions)
		print_instruction(json, instruction);
	json_end_array(json);
	json->text->failed |= !line_sum_by_function(line, &uses);
	json_begin_array(json, "uses");
	map_for_each(use, &uses)
		print_use(json, &use->key, &use->value);
	json_end_array(json);
	json_end_object(json);
}

static void print_events(struct json *json, const struct memory_profile *profile)
{
	json_begin_array(json, "events");
	vector_for_each(event, &profile->events) {
		if (!event->accesses && !event->other_samples)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "name", event->recorded->name);
		event_print_notes_json(json, profile->quality.query, event->recorded);
		json_unsigned(json, "samples", event->accesses);
		json_unsigned(json, "other_samples", event->other_samples);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_unrecorded(struct json *json, const struct memory_profile *profile)
{
	json_begin_object(json, "not_recorded");
	for (enum access_part part = 0; part < ACCESS_PART_COUNT; part++) {
		if (!profile->unrecorded[part])
			continue;
		json_begin_object(json, access_parts[part].key);
		json_unsigned(json, "samples", profile->unrecorded[part]);
		json_string(json, "record_with", access_parts[part].option);
		json_end_object(json);
	}
	json_end_object(json);
}

void mem_print_json(struct writer *out, const struct memory_profile *profile,
		    const struct format_options *format)
{
	size_t lines = profile->contention.lines.count;
	size_t shown = format->top ? MIN(lines, format->top) : lines;
	struct json json = json_begin_result(&out->text, "ptdecode.mem/1",
					     session_name(profile->quality.query->session));

	report_print_settings(&json, &profile->order, profile->quality.query->filter);
	quality_print_json(&json, &profile->quality);
	print_events(&json, profile);
	print_unrecorded(&json, profile);
	json_begin_object(&json, "total");
	print_counts(&json, profile, &profile->total);
	json_end_object(&json);
	print_rows(out, &json, profile, format);
	json_unsigned(&json, "lines_left_out", lines - shown);
	json_begin_array(&json, "contended_lines");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++)
		print_line(&json, &profile->contention.lines.items[i]);
	json_end_array(&json);
	json_end_object(&json);
}
