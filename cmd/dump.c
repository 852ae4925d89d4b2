/* ptdecode dump: the records of a recording and the packets of its trace, as they are stored. */
#include <stdio.h>

#include "cmd/command.h"
#include "cmd/dump/packets.h"
#include "cmd/dump/records.h"
#include "cmd/options/groups.h"
#include "cmd/output/message.h"
#include "decoder/analysis/info/aux_seams.h"
#include "decoder/analysis/info/trace_setup.h"
#include "decoder/format/human.h"
#include "decoder/format/privacy.h"
#include "perfdata/reader.h"

enum { RAW_PART_SIZE = 1 << 20 };

struct dump_settings {
	struct input_options input;
	struct filter filter;
	struct format_options format;
	bool hex, no_packets, no_pad, no_timing;
};

DEFINE_U64_MAP(carry_map, struct packet_carry);

struct dump {
	const struct dump_settings *settings;
	struct packet_printer printer;
	const struct perf_file *file;
	bool lists_packets;
	struct aux_seams seams;
	struct carry_map carries; /* by queue */
	struct read_totals totals;
};

static void add_header(struct dump *dump)
{
	struct json json = json_into(&dump->printer.out->text);

	if (!dump->settings->format.json)
		return;
	json_begin_object(&json, NULL);
	json_string(&json, "type", "header");
	json_string(&json, "schema", "ptdecode.dump/1");
	json_string(&json, "file", input_path(&dump->settings->input));
	json_end_object(&json);
}

static bool dump_stream(struct dump *dump, FILE *input, uint8_t *buffer, struct error *err)
{
	struct stream_part part = { .bytes.data = buffer, .is_continued = true };
	struct packet_carry carry = { 0 };

	while (part.is_continued && !writer_has_failed(&dump->printer.out->writer)) {
		part.offset += part.bytes.size;
		part.bytes.size = fread(buffer, 1, RAW_PART_SIZE, input);
		part.is_continued = part.bytes.size == RAW_PART_SIZE;
		if (ferror(input))
			return error_errno(err, "cannot read");
		if (!part.offset && !part.bytes.size)
			return error_set(err, ERROR_BAD_INPUT, "is empty");
		if (!part.offset && part.bytes.size >= 8 && memcmp(buffer, "PERFILE2", 8) == 0)
			return error_set(err, ERROR_BAD_INPUT,
					 "is a perf.data file; name it without --raw-pt");
		if (!part.offset)
			add_header(dump);
		if (!dump_packets(&dump->printer, (struct trace_source){ -1, -1 }, &carry, part,
				  err))
			return false;
	}
	return dump->printer.packets ||
	       error_set(err, ERROR_BAD_INPUT,
			 "has no PSB packet, so it is no Intel PT stream or too short a one");
}

static bool dump_raw_trace(struct dump *dump, const char *path, struct error *err)
{
	bool is_stdin = strcmp(path, "-") == 0;
	FILE *input = is_stdin ? stdin : fopen(path, "re");

	if (!input)
		return error_errno(err, "%s: cannot open", path);

	uint8_t *buffer = malloc(RAW_PART_SIZE);
	bool ok = buffer ? dump_stream(dump, input, buffer, err) : error_no_memory(err);

	free(buffer);
	fclose(input);
	return ok || error_wrap(err, "%s", is_stdin ? "standard input" : path);
}

static bool dump_aux_buffer(struct dump *dump, const struct perf_auxtrace *auxtrace,
			    struct error *err)
{
	struct packet_carry *carry = carry_map_insert(&dump->carries, (uint32_t)auxtrace->idx);

	if (!carry)
		return error_no_memory(err);

	bool ok =
		dump_packets(&dump->printer, (struct trace_source){ auxtrace->idx, auxtrace->cpu },
			     carry, aux_seams_part(&dump->seams, auxtrace), err);

	perf_file_release(dump->file, auxtrace->data);
	return ok;
}

static bool dump_aux_sample(struct dump *dump, const struct perf_record *record, struct error *err)
{
	struct perf_sample sample;

	if (record->type != PERF_RECORD_SAMPLE || !record->event ||
	    !(record->event->attr.sample_type & PERF_SAMPLE_AUX) ||
	    !perf_sample_parse(record, &sample))
		return true;

	const struct perf_id *id = perf_events_find_id(&dump->file->events, record->id.id);

	return dump_packets(&dump->printer,
			    (struct trace_source){ id ? id->idx : -1, record->id.cpu },
			    &(struct packet_carry){ 0 }, (struct stream_part){ sample.aux }, err);
}

static bool dump_record(struct dump *dump, const struct perf_record *record, struct error *err)
{
	const struct dump_settings *settings = dump->settings;
	struct fields fields = fields_into(&dump->printer.out->text, settings->format.json);
	struct perf_auxtrace auxtrace;
	bool is_buffer =
		record->type == PERF_RECORD_AUXTRACE && perf_auxtrace_parse(record, &auxtrace);

	if (!filter_passes_cpu(&settings->filter, is_buffer ? auxtrace.cpu : record->id.cpu))
		return true;
	dump_add_record(&fields, &dump->totals, record, settings->hex);
	if (!dump->lists_packets)
		return true;
	if (is_buffer)
		return !auxtrace.data.size || dump_aux_buffer(dump, &auxtrace, err);
	return dump_aux_sample(dump, record, err);
}

static void report_damage(struct dump *dump, const struct perf_damage *damage)
{
	struct json json = json_into(&dump->printer.out->text);

	if (damage->kind == PERF_INTACT)
		return;
	if (dump->settings->format.json) {
		json_begin_object(&json, NULL);
		json_string(&json, "type", "damage");
		json_hex(&json, "offset", damage->offset);
		json_string(&json, "message", damage->message);
		json_end_object(&json);
	}
	writer_flush(&dump->printer.out->writer);
	message_warn(dump->printer.out, "%s: %s", dump->file->name, damage->message);
}

static bool dump_records(struct dump *dump, struct error *err)
{
	struct perf_reader *reader = perf_reader_create(dump->file, PERF_FILE_ORDER, err);
	const struct perf_record *record;
	bool ok = true;

	if (!reader)
		return false;
	add_header(dump);
	while (ok && writer_flush_if_full(&dump->printer.out->writer) &&
	       (record = perf_reader_next(reader)))
		ok = dump_record(dump, record, err) &&
		     (read_totals_note(&dump->totals, record) || error_no_memory(err));
	ok = ok && perf_reader_check(reader, err);
	report_damage(dump, &perf_reader_summary(reader)->damage);
	perf_reader_destroy(reader);
	return ok;
}

static bool dump_recording(struct dump *dump, const char *path, struct error *err)
{
	struct perf_file *file = perf_file_open(path, err);

	if (!file)
		return false;

	struct trace_setup trace = trace_setup_of(file);

	privacy_protect_listing(&dump->printer.out->writer, file, path);
	dump->file = dump->totals.file = file;
	dump->lists_packets = trace.is_intel_pt && !dump->settings->no_packets;
	if (trace.hardware && !trace.is_intel_pt && !dump->settings->no_packets)
		message_warn(dump->printer.out, "%s: the trace is from %s; only Intel PT is listed",
			     file->name, trace.hardware);

	bool ok = (!dump->lists_packets || aux_seams_init(&dump->seams, file, err)) &&
		  dump_records(dump, err);

	aux_seams_deinit(&dump->seams);
	carry_map_deinit(&dump->carries);
	read_totals_deinit(&dump->totals);
	perf_file_destroy(file);
	return ok;
}

static enum exit_status run_dump(const void *values, struct output *out, struct error *err)
{
	const struct dump_settings *settings = values;
	const char *path = input_path(&settings->input);
	struct dump dump = {
		.settings = settings,
		.printer = { out, settings->format.json, settings->no_pad, settings->no_timing },
	};

	if (settings->input.raw_pt && (settings->no_packets || settings->filter.cpus.count)) {
		error_format(err, ERROR_ARGUMENT, "--%s does not apply to a bare trace",
			     settings->no_packets ? "no-packets" : "cpu");
		return STATUS_USAGE;
	}
	if (!(settings->input.raw_pt ? dump_raw_trace : dump_recording)(&dump, path, err))
		return STATUS_NO_RESULT;
	if (dump.printer.invalid && writer_flush(&out->writer))
		message_warn(out, "%s: %s bad packet%s; the list resumes at the next PSB", path,
			     human_count(dump.printer.invalid).text,
			     human_plural(dump.printer.invalid));
	return STATUS_OK;
}

#define SETTING(field) offsetof(struct dump_settings, field)

static const struct option_row dump_rows[] = {
	{ "hex", 'x', NULL, option_set_true, SETTING(hex), "show the bytes of each record too" },
	{ "no-packets", 0, NULL, option_set_true, SETTING(no_packets), "list only the records" },
	{ "no-pad", 0, NULL, option_set_true, SETTING(no_pad), "leave out PAD packets" },
	{ "no-timing", 0, NULL, option_set_true, SETTING(no_timing),
	  "leave out TSC, TMA, MTC, CYC and CBR packets" },
	{ 0 },
};

static const struct option_group dump_group = { "Contents", dump_rows };

const struct command dump_command = {
	.name = "dump",
	.summary = "list records and Intel PT packets",
	.operands = "[FILE]",
	.examples = "  ptdecode dump --cpu 3 --no-pad perf.data\n"
		    "  ptdecode dump --raw-pt trace.pt\n"
		    "  ptdecode dump --json | jq 'select(.name == \"OVF\")'\n",
	.only_describes = true,
	.settings_size = sizeof(struct dump_settings),
	.options = {
		{ &input_group, SETTING(input), .without = "images cpu-model" },
		{ &dump_group },
		{ &filter_group, SETTING(filter),
		  .without = "pid tid comms dsos symbols event time" },
		{ &format_group, SETTING(format), .without = "top percent-limit" },
	},
	.run = run_dump,
};
