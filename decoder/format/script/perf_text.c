/* The frame of a line of perf's text, and its simplest fields. */
#include <inttypes.h>

#include "decoder/format/display.h"
#include "decoder/format/script/parts.h"

enum { NS_PER_SECOND = 1000 * 1000 * 1000 };

void pad_since(struct text *text, size_t start, size_t width)
{
	if (text->length - start < width)
		text_repeat(text, ' ', width - (text->length - start));
}

static void add_id(struct text *text, int32_t id)
{
	if (id < 0)
		text_printf(text, "%5d", id);
	else
		text_add_decimal(text, (uint64_t)id, 5, ' ');
}

void print_comm(struct line *line)
{
	enum { WIDTH = 16 };
	struct task_name storage;
	const char *name = task_name(line->sample->task, &storage);

	if (!line->event->has_stacks || !line_has(line, FIELD(IP)))
		text_repeat(line->text, ' ', WIDTH - strnlen(name, WIDTH));
	display_add(line->text, name);
	text_add_char(line->text, ' ');
}

void print_pid(struct line *line)
{
	add_id(line->text, line->sample->task->pid);
	text_add_char(line->text, line_has(line, FIELD(TID)) ? '/' : ' ');
}

void print_tid(struct line *line)
{
	size_t start = line->text->length;

	if (line_has(line, FIELD(PID)))
		text_add_signed(line->text, line->sample->task->tid);
	else
		add_id(line->text, line->sample->task->tid);
	pad_since(line->text, start, 5);
	text_add_char(line->text, ' ');
}

void print_cpu(struct line *line)
{
	text_add_char(line->text, '[');
	if (line->sample->cpu < 0)
		text_add(line->text, "-01");
	else
		text_add_decimal(line->text, (uint64_t)line->sample->cpu, 3, '0');
	text_add(line->text, "] ");
}

void print_time(struct line *line)
{
	uint64_t time = line->sample->time;

	text_add_decimal(line->text, time / NS_PER_SECOND, 5, ' ');
	text_add_char(line->text, '.');
	if (line->printer->style->options.nanoseconds)
		text_add_decimal(line->text, time % NS_PER_SECOND, 9, '0');
	else
		text_add_decimal(line->text, time % NS_PER_SECOND / 1000, 6, '0');
	text_add(line->text, ": ");
}

void print_period(struct line *line)
{
	const struct sample *sample = line->sample;

	text_add_decimal(line->text, sample->period, 10, ' ');
	text_add_char(line->text, ' ');
}

void print_event(struct line *line)
{
	text_add(line->text, line->event->label);
}

static const char *name_of_flags(unsigned flags)
{
	static const struct {
		unsigned flags;
		const char *name;
	} names[] = {
		{ FLAG_CONDITIONAL, "jcc" },
		{ FLAG_CALL, "call" },
		{ FLAG_RETURN, "return" },
		{ 0, "jmp" },
		{ FLAG_TRACE_BEGIN, "tr strt" },
		{ FLAG_TRACE_END, "tr end" },
		{ FLAG_CALL | FLAG_SYSCALL, "syscall" },
		{ FLAG_RETURN | FLAG_SYSCALL, "sysret" },
		{ FLAG_CALL | FLAG_INTERRUPT, "int" },
		{ FLAG_CALL | FLAG_INTERRUPT | FLAG_ASYNC, "hw int" },
		{ FLAG_RETURN | FLAG_INTERRUPT, "iret" },
		{ FLAG_ASYNC, "async" },
		{ FLAG_ABORT, "tx abrt" },
		{ FLAG_CALL | FLAG_VM_ENTRY, "vmentry" },
		{ FLAG_CALL | FLAG_VM_EXIT, "vmexit" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if ((names[i].flags | FLAG_BRANCH) == flags)
			return names[i].name;
	return NULL;
}

static void add_letters(struct text *text, unsigned flags)
{
	for (; flags; flags &= flags - 1)
		text_add_char(text, "bcrosyiABExghDt"[__builtin_ctz(flags)]);
}

/* False if the flags have no name. */
static bool add_flag_names(struct text *text, unsigned flags)
{
	static const unsigned edges[] = { 0, FLAG_TRACE_BEGIN, FLAG_TRACE_END };
	static const char *const prefixes[] = { "", "tr strt ", "tr end  " };

	for (size_t i = 0; i < ARRAY_SIZE(edges); i++) {
		const char *name = name_of_flags(flags & ~edges[i]);

		if (name) {
			text_add(text, prefixes[i]);
			text_add(text, name);
			return true;
		}
	}
	return false;
}

void print_flags(struct line *line)
{
	enum { WIDTH = 21 };
	struct text *text = line->text;
	unsigned flags = line->sample->trace ? line->sample->trace->flags : 0;
	unsigned states =
		flags & (FLAG_IN_TRANSACTION | FLAG_INTERRUPTS_OFF | FLAG_TOGGLES_INTERRUPTS);

	text_add(text, "  ");

	size_t start = text->length;

	if (!add_flag_names(text, flags & ~states)) {
		add_letters(text, flags);
	} else if (states) {
		pad_since(text, start, WIDTH - 2 - (size_t)__builtin_popcount(states));
		text_add_char(text, '(');
		add_letters(text, states);
		text_add_char(text, ')');
	}
	pad_since(text, start, WIDTH);
	text_add_char(text, ' ');
}

void print_ipc(struct line *line)
{
	const struct sample_trace *trace = line->sample->trace;

	if (!trace || !trace->cycles || !trace->instructions)
		return;

	uint64_t hundredths = trace->instructions * 100 / trace->cycles;

	text_add(line->text, " \t IPC: ");
	text_add_decimal(line->text, hundredths / 100, 0, ' ');
	text_add_char(line->text, '.');
	text_add_decimal(line->text, hundredths % 100, 2, '0');
	text_add(line->text, " (");
	text_add_decimal(line->text, trace->instructions, 0, ' ');
	text_add_char(line->text, '/');
	text_add_decimal(line->text, trace->cycles, 0, ' ');
	text_add(line->text, ") ");
}

static void add_cpu_task(struct line *line)
{
	for (enum field field = 0; field < FIELD_TIME; field++)
		if (line_has(line, BIT(field)))
			field_table[field].print(line);
}

static void add_time(struct line *line)
{
	if (line_has(line, FIELD(TIME)))
		print_time(line);
}

static void add_body(struct line *line)
{
	for (size_t i = 0; i < line->event->count; i++)
		field_table[line->event->order[i]].print(line);
	if (unlikely(line->printer->style->options.lists_thread_tails) &&
	    is_interrupted_instruction(line->sample))
		text_add(line->text, line->sample->ip.image
					     ? "  [did not complete: a fault or an interrupt]"
					     : "  [fault: no code is mapped here]");
	text_add_char(line->text, '\n');
}

/* perf has no error for a hole between snapshots or for a guest, and so has no line. */
static void add_gap(struct text *text, const struct sample_gap *sample_gap)
{
	static const char *const errors[GAP_CAUSE_COUNT] = {
		[GAP_BAD_PACKET] = "3: Bad packet",
		[GAP_MISSING_CODE] = "5: Failed to get instruction",
		[GAP_MISMATCH] = "6: Trace doesn't match instruction",
		[GAP_OVERFLOW] = "7: Overflow packet",
		[GAP_LOST_DATA] = "8: Lost trace data",
		[GAP_ENDLESS_LOOP] = "10: Never-ending loop",
	};
	const struct trace_gap *gap = &sample_gap->gap;
	const char *error =
		sample_gap->is_broken_ptwrite ? "11: Broken emulated ptwrite" : errors[gap->cause];

	if (!error)
		return;
	text_printf(text, " instruction trace error type 1 time %" PRIu64,
		    gap->time / NS_PER_SECOND);
	if (gap->time)
		text_printf(text, ".%09" PRIu64, gap->time % NS_PER_SECOND);
	text_printf(text, " cpu %d pid %d tid %d ip %#" PRIx64 " code %s\n", gap->cpu,
		    sample_gap->pid, gap->tid, gap->ip, error);
}

const struct dialect perf_dialect = { add_cpu_task, add_time, add_body, add_gap };
