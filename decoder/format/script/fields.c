#include "decoder/format/script/fields.h"

#include "base/options/suggest.h"
#include "decoder/format/script/parts.h"

#define RECORDED (FIELD_EXCUSED_BY_TRACE | FIELD_CANNOT_WAIT)

const struct field_row field_table[FIELD_COUNT] = {
	[FIELD_COMM] = { "comm", print_comm },
	[FIELD_PID] = { "pid", print_pid, 0, PERF_SAMPLE_TID, "TID" },
	[FIELD_TID] = { "tid", print_tid, 0, PERF_SAMPLE_TID, "TID" },
	[FIELD_CPU] = { "cpu", print_cpu, FIELD_EXCUSED_BY_TRACE, PERF_SAMPLE_CPU, "CPU" },
	[FIELD_TIME] = { "time", print_time, 0, PERF_SAMPLE_TIME, "TIME" },
	[FIELD_PERIOD] = { "period", print_period },
	[FIELD_EVENT] = { "event", print_event },
	[FIELD_FLAGS] = { "flags", print_flags },
	[FIELD_TRACE] = { "trace", print_tracepoint, FIELD_CANNOT_WAIT },
	[FIELD_SYNTH] = { "synth", print_payload },
	[FIELD_ADDR] = { "addr", print_addr, RECORDED, PERF_SAMPLE_ADDR, "ADDR" },
	[FIELD_DATA_SRC] = { "data_src", print_data_source, RECORDED, PERF_SAMPLE_DATA_SRC,
			     "DATA_SRC" },
	[FIELD_WEIGHT] = { "weight", print_weight, RECORDED,
			   PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "WEIGHT" },
	[FIELD_INS_LAT] = { "ins_lat", print_instruction_latency, FIELD_CANNOT_WAIT,
			    PERF_SAMPLE_WEIGHT_STRUCT, "WEIGHT_STRUCT" },
	[FIELD_IP] = { "ip", print_ip, 0, PERF_SAMPLE_IP, "IP" },
	[FIELD_IREGS] = { "iregs", print_interrupt_registers, RECORDED, PERF_SAMPLE_REGS_INTR,
			  "IREGS" },
	[FIELD_UREGS] = { "uregs", print_user_registers, FIELD_CANNOT_WAIT, PERF_SAMPLE_REGS_USER,
			  "UREGS" },
	[FIELD_BRSTACK] = { "brstack", print_branch_addresses },
	[FIELD_BRSTACKSYM] = { "brstacksym", print_branch_symbols },
	[FIELD_BRSTACKOFF] = { "brstackoff", print_branch_offsets },
	[FIELD_INSNLEN] = { "insnlen", print_insn_length },
	[FIELD_INSN] = { "insn", print_insn_bytes },
	[FIELD_DISASM] = { "disasm", print_disassembly },
	[FIELD_PHYS_ADDR] = { "phys_addr", print_physical_address, RECORDED, PERF_SAMPLE_PHYS_ADDR,
			      "PHYS_ADDR" },
	[FIELD_DATA_PAGE_SIZE] = { "data_page_size", print_data_page_size, FIELD_CANNOT_WAIT,
				   PERF_SAMPLE_DATA_PAGE_SIZE, "DATA_PAGE_SIZE" },
	[FIELD_CODE_PAGE_SIZE] = { "code_page_size", print_code_page_size, FIELD_CANNOT_WAIT,
				   PERF_SAMPLE_CODE_PAGE_SIZE, "CODE_PAGE_SIZE" },
	[FIELD_IPC] = { "ipc", print_ipc },
	[FIELD_CALLINDENT] = { "callindent", print_indented_name, FIELD_CANNOT_WAIT },
	[FIELD_SRCLINE] = { "srcline", print_source_of_branch },
	[FIELD_SYM] = { "sym" },
	[FIELD_SYMOFF] = { "symoff" },
	[FIELD_DSO] = { "dso" },
};

/* perf has these too. */
static const char *const unsupported[] = { "bpf-output",  "brstackinsn", "brstackinsnlen",
					   "machine_pid", "metric",	 "misc",
					   "srccode",	  "tod",	 "vcpu" };

#define WHO (FIELD(COMM) | FIELD(TID) | FIELD(CPU) | FIELD(TIME) | FIELD(EVENT))
#define WHERE (FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | FIELD(DSO))
#define USUAL (WHO | WHERE | FIELD(PERIOD))

static const struct {
	const char *prefix; /* NULL if -F cannot name the type */
	uint64_t defaults;
} types[TYPE_COUNT] = {
	[PERF_TYPE_HARDWARE] = { "hw:", USUAL },
	[PERF_TYPE_SOFTWARE] = { "sw:", USUAL },
	[PERF_TYPE_TRACEPOINT] = { "trace:", WHO | FIELD(TRACE) },
	[PERF_TYPE_HW_CACHE] = { NULL, USUAL },
	[PERF_TYPE_RAW] = { "raw:", USUAL | FIELD(ADDR) | FIELD(DATA_SRC) | FIELD(WEIGHT) |
					    FIELD(INS_LAT) | FIELD(PHYS_ADDR) |
					    FIELD(DATA_PAGE_SIZE) | FIELD(CODE_PAGE_SIZE) },
	[PERF_TYPE_BREAKPOINT] = { "break:", USUAL },
	[TYPE_SYNTH] = { "synth:", WHO | WHERE | FIELD(SYNTH) },
	[TYPE_OTHER] = { NULL, USUAL },
};

enum event_type event_type_of(const struct perf_event *event)
{
	if (event->attr.type <= PERF_TYPE_BREAKPOINT)
		return (enum event_type)event->attr.type;
	return event->attr.type == PERF_TYPE_SYNTH ? TYPE_SYNTH : TYPE_OTHER;
}

static bool is_word(const char *word, size_t length, const char *name)
{
	return strlen(name) == length && strncmp(word, name, length) == 0;
}

static bool find_field(const char *word, size_t length, enum field *field, struct error *err)
{
	struct suggestion suggestion = suggestion_for(word, length);

	for (*field = 0; *field < FIELD_COUNT; ++*field) {
		if (is_word(word, length, field_table[*field].name))
			return true;
		suggestion_consider(&suggestion, field_table[*field].name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++)
		if (is_word(word, length, unsupported[i]))
			return error_set(err, ERROR_ARGUMENT,
					 "the field '%s' is not supported; perf script has it",
					 unsupported[i]);
	if (suggestion.best)
		return error_set(err, ERROR_ARGUMENT,
				 "there is no field '%.*s'; did you mean '%s'?", (int)length, word,
				 suggestion.best);
	return error_set(err, ERROR_ARGUMENT,
			 "there is no field '%.*s'; 'man ptdecode-script' lists them", (int)length,
			 word);
}

static void choose(struct field_choice *choice, enum field field, bool removes, bool demands)
{
	choice->added &= ~BIT(field);
	choice->removed &= ~BIT(field);
	choice->demanded &= ~BIT(field);
	*(removes ? &choice->removed : &choice->added) |= BIT(field);
	choice->demanded |= demands && !removes ? BIT(field) : 0;
	choice->is_made = true;
}

/* Takes the prefix off `list`, and gives the range of types that the list is for. */
static bool take_types(const char **list, size_t *first, size_t *end, struct error *err)
{
	*first = 0;
	*end = TYPE_COUNT;
	if (!strchr(*list, ':'))
		return **list || error_set(err, ERROR_ARGUMENT, "the list of fields is empty");
	for (; *first < TYPE_COUNT; ++*first) {
		const char *prefix = types[*first].prefix;

		if (prefix && strncmp(*list, prefix, strlen(prefix)) == 0) {
			*list += strlen(prefix);
			*end = *first + 1;
			return true;
		}
	}
	return error_set(err, ERROR_ARGUMENT,
			 "'%s': the types of event are hw, sw, trace, raw, break and synth", *list);
}

bool field_choices_add(struct field_choices *choices, const char *list, struct error *err)
{
	size_t first, end;

	if (!take_types(&list, &first, &end, err))
		return false;

	bool is_relative = *list == '+' || *list == '-';

	for (size_t type = first; type < end && !is_relative; type++)
		choices->by_type[type] =
			(struct field_choice){ .replaces_defaults = true, .is_made = true };
	for (size_t length; *(list += strspn(list, ",")); list += length) {
		bool removes = *list == '-';
		enum field field;

		if ((removes || *list == '+') != is_relative)
			return error_set(err, ERROR_ARGUMENT,
					 "either all fields have a + or -, or none has");
		list += is_relative;
		length = strcspn(list, ",");
		if (!find_field(list, length, &field, err))
			return false;
		if (field == FIELD_FLAGS)
			choices->flags = !removes;
		for (size_t type = first; type < end && field != FIELD_FLAGS; type++)
			choose(&choices->by_type[type], field, removes, end - first > 1);
	}
	return true;
}

uint64_t field_choices_get(const struct field_choices *choices, enum event_type type)
{
	const struct field_choice *choice = &choices->by_type[type];
	uint64_t fields = choice->replaces_defaults ? 0 : types[type].defaults;

	fields = (fields | choice->added) & ~choice->removed;
	if (type != TYPE_TRACEPOINT)
		fields &= ~FIELD(TRACE);
	return fields | (choices->flags ? FIELD(FLAGS) : 0);
}
