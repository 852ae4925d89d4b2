/* The parts of a line of perf's text. Each function adds one field, with the spaces around it. */
#pragma once

#include "decoder/format/script/printer.h"

typedef void field_printer(struct line *line);

static inline bool line_has(const struct line *line, uint64_t fields)
{
	return line->event->fields & fields;
}

/* NULL if it has none. */
static inline const struct sample_branches *branches_of(const struct sample *sample)
{
	return sample->details ? sample->details->branches : sample->trace->last_branches;
}

/* As recorded; all zero for a sample that was made from a trace. */
const struct perf_sample *line_fields(const struct line *line);
/* Adds spaces until what was added since `start` is at least so wide. */
void pad_since(struct text *text, size_t start, size_t width);

/* perf_text.c */
field_printer print_comm, print_pid, print_tid, print_cpu, print_time, print_period, print_event;
field_printer print_flags, print_ipc;

/* places.c */
field_printer print_ip, print_addr, print_indented_name, print_source_of_branch;
field_printer print_branch_addresses, print_branch_symbols, print_branch_offsets;

/* code.c */
field_printer print_insn_length, print_insn_bytes, print_disassembly;

struct instruction {
	uint8_t code[X86_MAX_INSN_LENGTH];
	size_t length; /* 0 if it is not known */
	enum x86_mode mode;
};

struct instruction instruction_of(const struct sample *sample);
/* With the name of a direct branch's target. */
void add_disassembly(struct printer *printer, const struct sample *sample, struct text *text);

/* data_source.c */
field_printer print_data_source;

/* recorded.c */
field_printer print_weight, print_instruction_latency, print_physical_address;
field_printer print_data_page_size, print_code_page_size;
field_printer print_interrupt_registers, print_user_registers, print_tracepoint;

/* "COND", "CALL" and so on; "" if the type was not recorded. */
const char *branch_type_name(const struct perf_branch *branch);

/* payloads.c */
field_printer print_payload;

/* A named part of the payload of a sample that was made from a trace. */
struct payload_part {
	const char *key;   /* in JSON; NULL ends a list */
	const char *label; /* in text */
	uint8_t high, low; /* its bits */
	bool is_hex;
};

/* Those of the power events; none for other kinds. */
const struct payload_part *payload_parts(enum traced_kind kind);
/* The names of a CFE's type and of an EVD's, or NULL. */
const char *event_type_name(unsigned type);
const char *event_datum_name(unsigned type);
