#include "decoder/format/dump/dump.h"

#include <stdio.h>

#include "base/format/human.h"
#include "decoder/analysis/info/aux_seams.h"
#include "decoder/analysis/info/trace_setup.h"
#include "decoder/format/dump/packets.h"
#include "decoder/format/dump/records.h"
#include "decoder/format/privacy.h"
#include "perfdata/reader.h"

enum { RAW_PART_SIZE = 1 << 20 };

DEFINE_U64_MAP(carry_map, struct packet_carry);

struct dump {
	const struct dump_options *options;
	const char *path;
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

	if (!dump->options->json)
		return;
	json_begin_object(&json, NULL);
	json_string(&json, "type", "header");
	json_string(&json, "schema", "ptdecode.dump/1");
	json_string(&json, "file", dump->path);
	json_end_object(&json);
}

static bool dump_stream(struct dump *dump, FILE *input, uint8_t *buffer, struct error *err)
{
	struct stream_part part = { .bytes.data = buffer, .is_continued = true };
	struct packet_carry carry = { 0 };

	while (part.is_continued && !writer_has_failed(dump->printer.out)) {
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

static bool dump_raw_trace(struct dump *dump, struct error *err)
{
	const char *path = dump->path;
	bool is_stdin = strcmp(path, "-") == 0;
	FILE *input = is_stdin ? stdin : fopen(path, "re");

	if (!input)
		return error_errno(err, "%s: cannot open", path);

	uint8_t *buffer = malloc(RAW_PART_SIZE);
	bool ok = buffer ? dump_stream(dump, input, buffer, err) : error_no_memory(err);

	free(buffer);
	if (!is_stdin)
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
	const struct dump_options *options = dump->options;
	struct fields fields = fields_into(&dump->printer.out->text, options->json);
	struct perf_auxtrace auxtrace;
	bool is_buffer =
		record->type == PERF_RECORD_AUXTRACE && perf_auxtrace_parse(record, &auxtrace);

	if (!filter_passes_cpu(options->filter, is_buffer ? auxtrace.cpu : record->id.cpu))
		return true;
	dump_add_record(&fields, &dump->totals, record, options->hex);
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
	if (dump->options->json) {
		json_begin_object(&json, NULL);
		json_string(&json, "type", "damage");
		json_hex(&json, "offset", damage->offset);
		json_string(&json, "message", damage->message);
		json_end_object(&json);
	}
	writer_flush(dump->printer.out);
	writer_warn(dump->printer.out, "%s: %s", dump->file->name, damage->message);
}

static bool dump_records(struct dump *dump, struct error *err)
{
	struct perf_reader *reader = perf_reader_create(dump->file, PERF_FILE_ORDER, err);
	const struct perf_record *record;
	bool ok = true;

	if (!reader)
		return false;
	add_header(dump);
	while (ok && writer_flush_if_full(dump->printer.out) && (record = perf_reader_next(reader)))
		ok = dump_record(dump, record, err) &&
		     (read_totals_note(&dump->totals, record) || error_no_memory(err));
	ok = ok && perf_reader_check(reader, err);
	report_damage(dump, &perf_reader_summary(reader)->damage);
	perf_reader_destroy(reader);
	return ok;
}

static bool dump_recording(struct dump *dump, struct error *err)
{
	struct perf_file *file = perf_file_open(dump->path, err);

	if (!file)
		return false;

	struct trace_setup trace = trace_setup_of(file);

	privacy_protect_listing(dump->printer.out, file, dump->path);
	dump->file = dump->totals.file = file;
	dump->lists_packets = trace.is_intel_pt && !dump->options->no_packets;
	if (trace.hardware && !trace.is_intel_pt && !dump->options->no_packets)
		writer_warn(dump->printer.out, "%s: the trace is from %s; only Intel PT is listed",
			    file->name, trace.hardware);

	bool ok = (!dump->lists_packets || aux_seams_init(&dump->seams, file, err)) &&
		  dump_records(dump, err);

	aux_seams_deinit(&dump->seams);
	carry_map_deinit(&dump->carries);
	read_totals_deinit(&dump->totals);
	perf_file_destroy(file);
	return ok;
}

bool dump_write(const char *path, const struct dump_options *options, struct writer *out,
		struct error *err)
{
	struct dump dump = { options,
			     path,
			     { out, options->json, options->no_pad, options->no_timing } };

	if (!(options->is_bare ? dump_raw_trace : dump_recording)(&dump, err))
		return false;
	if (dump.printer.invalid && writer_flush(out))
		writer_warn(out, "%s: %s bad packet%s; the list resumes at the next PSB", path,
			    human_count(dump.printer.invalid).text,
			    human_plural(dump.printer.invalid));
	return true;
}
