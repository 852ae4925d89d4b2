#include "decoder/format/dump/records.h"

enum { BYTES_PER_LINE = 16 };

static void add_hex_lines(struct text *text, struct bytes bytes)
{
	for (size_t start = 0; start < bytes.size; start += BYTES_PER_LINE) {
		size_t count = MIN(bytes.size - start, BYTES_PER_LINE);

		text_add(text, "    +");
		text_add_hex(text, start, 4, '0');
		text_add_char(text, ' ');
		for (size_t i = 0; i < count; i++) {
			text_add_char(text, ' ');
			text_add_hex(text, bytes.data[start + i], 2, '0');
		}
		text_repeat(text, ' ', 3 * (BYTES_PER_LINE - count) + 2);
		for (size_t i = 0; i < count; i++) {
			char c = (char)bytes.data[start + i];

			text_add_char(text, c > ' ' && c <= '~' ? c : '.');
		}
		text_add_char(text, '\n');
	}
}

static const char *cpumode_name(const struct perf_record *record)
{
	static const char *const names[PERF_MISC_CPUMODE_MASK + 1] = {
		[PERF_CPUMODE_KERNEL] = "kernel",
		[PERF_CPUMODE_USER] = "user",
		[PERF_CPUMODE_HYPERVISOR] = "hypervisor",
		[PERF_CPUMODE_GUEST_KERNEL] = "guest_kernel",
		[PERF_CPUMODE_GUEST_USER] = "guest_user",
	};

	return names[perf_record_cpumode(record)];
}

/* What the header and the sample_id say. */
static void add_common_fields(struct fields *f, const struct perf_file *file,
			      const struct perf_record *record)
{
	const struct perf_sample_id *id = &record->id;

	field_number(f, "size", record->bytes.size);
	if (!perf_record_name(record->type) || f->as_json)
		field_number(f, "number", record->type);
	if (f->as_json)
		field_hex(f, "misc", record->misc);
	field_string(f, "file", file->parts.items[record->part].name);
	if (record->transient)
		field_flag(f, "unpacked", true);
	field_string(f, "mode", cpumode_name(record));
	if (id->present & PERF_SAMPLE_TIME)
		field_time(f, "time", id->time);
	if (id->present & PERF_SAMPLE_CPU)
		field_signed(f, "cpu", id->cpu);
	if (id->present & PERF_SAMPLE_TID) {
		field_signed(f, "pid", id->pid);
		field_signed(f, "tid", id->tid);
	}
	if (id->present & PERF_SAMPLE_ID && (id->id || f->as_json))
		field_number(f, "id", id->id);
	if (id->present & PERF_SAMPLE_STREAM_ID)
		field_number(f, "stream_id", id->stream_id);
	if (record->event && (f->as_json || record->type == PERF_RECORD_SAMPLE))
		field_string(f, "event", record->event->name);
}

static const char *name_of(const struct perf_record *record)
{
	const char *name = perf_record_name(record->type);

	return name ? name : "UNKNOWN";
}

/* Without its event, a kernel record's body cannot be told from its sample_id. */
static bool add_fields_if_known(struct fields *f, const struct read_totals *totals,
				const struct perf_record *record)
{
	if (!perf_record_name(record->type))
		return true;
	if (record->type == PERF_RECORD_READ)
		return dump_add_read(f, totals, record);
	return (record->event || record->type >= PERF_RECORD_FIRST_OF_TOOL) &&
	       dump_add_body(f, record);
}

static void add_json(struct fields *f, const struct read_totals *totals,
		     const struct perf_record *record)
{
	json_begin_object(&f->json, NULL);
	field_string(f, "type", "record");
	field_hex(f, "offset", record->offset);
	field_string(f, "name", name_of(record));
	add_common_fields(f, totals->file, record);
	json_begin_object(&f->json, "fields");

	bool understood = add_fields_if_known(f, totals, record);

	json_end_object(&f->json);
	if (!understood)
		field_flag(f, "malformed", true);
	field_bytes(f, "bytes", record->bytes);
	json_end_object(&f->json);
}

static void add_text(struct fields *f, const struct read_totals *totals,
		     const struct perf_record *record, bool with_bytes)
{
	text_add_hex(f->text, record->offset, 8, '0');
	text_add(f->text, "  ");
	text_add(f->text, name_of(record));
	add_common_fields(f, totals->file, record);
	text_add(f->text, " |");

	size_t body_start = f->text->length;
	bool understood = add_fields_if_known(f, totals, record);

	field_flag(f, "malformed", !understood);
	if (f->text->length == body_start && !f->text->failed)
		f->text->length -= strlen(" |");
	text_add_char(f->text, '\n');
	if (with_bytes || !understood || !perf_record_name(record->type))
		add_hex_lines(f->text, record->bytes);
}

void dump_add_record(struct fields *f, const struct read_totals *totals,
		     const struct perf_record *record, bool with_bytes)
{
	if (f->as_json)
		add_json(f, totals, record);
	else
		add_text(f, totals, record, with_bytes);
}
