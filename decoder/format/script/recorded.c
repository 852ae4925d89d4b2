/* The fields that show what was recorded with a sample. */
#include "base/lines.h"
#include "decoder/format/display.h"
#include "decoder/format/script/parts.h"

enum { WIDTH = 16 };

const struct perf_sample *line_fields(const struct line *line)
{
	static const struct perf_sample none;

	return line->sample->details ? line->sample->details->fields : &none;
}

void print_weight(struct line *line)
{
	text_add_decimal(line->text, line_fields(line)->weight, WIDTH, ' ');
}

void print_instruction_latency(struct line *line)
{
	text_add_decimal(line->text, line_fields(line)->weight2, WIDTH, ' ');
}

void print_physical_address(struct line *line)
{
	text_add_hex(line->text, line_fields(line)->phys_addr, WIDTH, ' ');
}

static void add_page_size(struct text *text, uint64_t size)
{
	const char *unit = "BKMG";

	if (!size) {
		text_add(text, " N/A");
		return;
	}
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	text_add_char(text, ' ');
	text_add_decimal(text, size, 0, ' ');
	text_add_char(text, *unit);
}

void print_data_page_size(struct line *line)
{
	add_page_size(line->text, line_fields(line)->data_page_size);
}

void print_code_page_size(struct line *line)
{
	add_page_size(line->text, line_fields(line)->code_page_size);
}

const char *branch_type_name(const struct perf_branch *branch)
{
	enum { EXTENDED = 15 };
	static const char *const names[] = {
		"",	  "COND",    "UNCOND", "IND",	     "CALL",	   "IND_CALL",
		"RET",	  "SYSCALL", "SYSRET", "COND_CALL",  "COND_RET",   "ERET",
		"IRQ",	  "SERROR",  "NO_TX",  "FAULT_ALGN", "FAULT_DATA", "FAULT_INST",
		"ARCH_1", "ARCH_2",  "ARCH_3", "ARCH_4",     "ARCH_5",
	};
	size_t index = branch->type + (branch->type == EXTENDED ? (size_t)branch->new_type : 0);

	return index < ARRAY_SIZE(names) ? names[index] : "";
}

/* The name of an x86 register by its number in a sample, or NULL. */
static const char *register_name(unsigned number)
{
	static const char *const names[] = {
		"AX", "BX", "CX", "DX", "SI", "DI", "BP",  "SP",  "IP",	 "FLAGS", "CS",	 "SS",
		"DS", "ES", "FS", "GS", "R8", "R9", "R10", "R11", "R12", "R13",	  "R14", "R15",
	};

	return number < ARRAY_SIZE(names) ? names[number] : NULL;
}

static bool is_from_x86(const struct line *line)
{
	const char *arch = session_file(line->printer->style->query->session)->features.arch;

	return !arch || strstr(arch, "86");
}

static void add_registers(struct line *line, const struct perf_regs *regs)
{
	enum { FIRST_XMM = 32 };
	struct text *text = line->text;
	uint64_t value;

	if (!regs->abi)
		return;
	text_add(text, " ABI:");
	text_add_decimal(text, regs->abi, 0, ' ');
	text_add_char(text, ' ');
	for (unsigned number = 0; number < 64; number++) {
		if (!perf_regs_get(regs, number, &value))
			continue;

		const char *name = register_name(number);

		if (!is_from_x86(line) || (!name && number < FIRST_XMM)) {
			text_printf(text, "   #%u", number);
		} else if (name) {
			text_repeat(text, ' ', 5 - strlen(name));
			text_add(text, name);
		} else {
			text_printf(text, "%sXMM%u", number < FIRST_XMM + 20 ? " " : "",
				    (number - FIRST_XMM) / 2);
		}
		text_add(text, ":0x");
		text_add_hex(text, value, 0, ' ');
		text_add_char(text, ' ');
	}
}

void print_interrupt_registers(struct line *line)
{
	add_registers(line, &line_fields(line)->interrupt_regs);
}

void print_user_registers(struct line *line)
{
	add_registers(line, &line_fields(line)->user_regs);
}

/* A line of a tracepoint's format: "field:char comm[16]; offset:8; size:16; signed:1;" */
struct declaration {
	char name[64];
	unsigned offset, size, is_signed;
	bool is_string, is_array, is_pointer, is_located;
};

static bool read_declaration(struct bytes line, struct declaration *field)
{
	char copy[256] = "";

	memcpy(copy, line.data, MIN(line.size, sizeof(copy) - 1));

	char *end = strchr(copy, ';');
	const char *keys[] = { "offset:", "size:", "signed:" };
	unsigned *values[] = { &field->offset, &field->size, &field->is_signed };

	if (strncmp(copy, "field:", strlen("field:")) != 0 || !end)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *key = strstr(end, keys[i]);

		*values[i] = key ? (unsigned)strtoul(key + strlen(keys[i]), NULL, 10) : 0;
	}
	*end = '\0';
	field->is_located = strstr(copy, "__data_loc");
	field->is_pointer = strchr(copy, '*');
	field->is_array = strchr(copy, '[');
	field->is_string = field->is_array && !field->is_pointer && strstr(copy, "char");
	if (end[-1] == ']' && field->is_array)
		*strrchr(copy, '[') = '\0';

	const char *name = strrchr(copy, ' ');

	name = name ? name + 1 : copy + strlen(copy);
	memset(field->name, 0, sizeof(field->name));
	memcpy(field->name, name, strnlen(name, sizeof(field->name) - 1));
	return *name && strncmp(name, "common_", strlen("common_")) != 0;
}

static struct bytes slice(struct bytes raw, size_t offset, size_t size)
{
	struct cursor c = cursor_over(raw, false);

	cursor_skip(&c, offset);
	return cursor_bytes(&c, size);
}

static uint64_t number_in(struct bytes bytes, bool is_swapped)
{
	bool is_big_endian = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != is_swapped;
	uint64_t value = 0;

	for (size_t i = 0; i < bytes.size; i++)
		value = value << 8 | bytes.data[is_big_endian ? i : bytes.size - 1 - i];
	return value;
}

static void add_value(struct line *line, const struct declaration *field, bool is_swapped)
{
	struct bytes raw = line_fields(line)->raw, bytes = slice(raw, field->offset, field->size);
	uint64_t number = number_in(bytes, is_swapped);
	struct text *text = line->text, *string = &line->printer->scratch;

	if (field->is_located)
		bytes = slice(raw, bits_of(number, 15, 0), bits_of(number, 31, 16));
	if (field->is_string) {
		text_clear(string);
		text_add_bytes(string, bytes.data, bytes.size);
		display_add(text, text_string(string));
	} else if (field->is_array || !bytes.size || bytes.size > sizeof(number)) {
		for (size_t i = 0; i < bytes.size; i++)
			text_add_hex(text, bytes.data[i], 2, '0');
	} else if (field->is_pointer) {
		text_add(text, "0x");
		text_add_hex(text, number, 0, ' ');
	} else if (field->is_signed) {
		size_t unused = 64 - 8 * bytes.size;

		text_add_signed(text, (int64_t)(number << unused) >> unused);
	} else {
		text_add_decimal(text, number, 0, ' ');
	}
}

/* As "name=value". The format's own way of printing them is an expression in C. */
void print_tracepoint(struct line *line)
{
	const struct perf_file *file = session_file(line->printer->style->query->session);
	const struct perf_tracepoint *tracepoint = perf_file_tracepoint(file, line->sample->event);
	const char *separator = "";
	struct declaration field;
	struct bytes text;

	if (!tracepoint || !line_fields(line)->raw.size)
		return;
	for (struct lines lines = lines_over(tracepoint->format); lines_next(&lines, &text);) {
		if (!read_declaration(text, &field))
			continue;
		text_add(line->text, separator);
		display_add(line->text, field.name);
		text_add_char(line->text, '=');
		add_value(line, &field, file->swapped);
		separator = " ";
	}
}
