/* The fields of perf's text, and the choice among them that -F makes. */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

/* In the order in which they are printed, but for a branch. */
enum field {
	FIELD_COMM,
	FIELD_PID,
	FIELD_TID,
	FIELD_CPU,
	FIELD_TIME,
	FIELD_PERIOD,
	FIELD_EVENT,
	FIELD_FLAGS,
	FIELD_TRACE,
	FIELD_SYNTH,
	FIELD_ADDR,
	FIELD_DATA_SRC,
	FIELD_WEIGHT,
	FIELD_INS_LAT,
	FIELD_IP,
	FIELD_IREGS,
	FIELD_UREGS,
	FIELD_BRSTACK,
	FIELD_BRSTACKSYM,
	FIELD_BRSTACKOFF,
	FIELD_INSNLEN,
	FIELD_INSN,
	FIELD_DISASM,
	FIELD_PHYS_ADDR,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_IPC,
	/* Only a branch has the first of these; the others say how to print an address. */
	FIELD_CALLINDENT,
	FIELD_SRCLINE,
	FIELD_SYM,
	FIELD_SYMOFF,
	FIELD_DSO,
	FIELD_COUNT,
};

#define FIELD(name) BIT(FIELD_##name)

enum field_trait {
	/* It is printed as 0 for an event without it, if the recording has a trace. */
	FIELD_EXCUSED_BY_TRACE = 1 << 0,
	/* It reads the sample's record, or depends on the lines before: it cannot be put off. */
	FIELD_CANNOT_WAIT = 1 << 1,
};

struct line;

struct field_row {
	const char *name;
	void (*print)(struct line *line); /* NULL if it only changes how others print */
	unsigned traits;
	uint64_t sample_type;  /* an event must have one of these bits, unless there are none */
	const char *attribute; /* perf's name for them */
};

extern const struct field_row field_table[FIELD_COUNT];

/* Each has its own set of fields. The first six are attr.type. */
enum event_type {
	TYPE_TRACEPOINT = PERF_TYPE_TRACEPOINT,
	TYPE_SYNTH = PERF_TYPE_BREAKPOINT + 1,
	TYPE_OTHER,
	TYPE_COUNT
};

enum event_type event_type_of(const struct perf_event *event);

/* What -F has said about one type of event. The sets have a bit for each field. */
struct field_choice {
	uint64_t added, removed;
	uint64_t demanded; /* it is an error if the events lack one of these */
	bool replaces_defaults, is_made;
};

/* Zeroed, it leaves perf's defaults. */
struct field_choices {
	struct field_choice by_type[TYPE_COUNT];
	bool flags; /* as in perf, one switch serves all types */
};

/* Applies a list such as "tid,ip", "+pid,-dso" or "sw:comm". */
bool field_choices_add(struct field_choices *choices, const char *list, struct error *err);
uint64_t field_choices_get(const struct field_choices *choices, enum event_type type);
