#include "decoder/format/causes.h"

#include <inttypes.h>
#include <stdio.h>

#include "decoder/format/display.h"
#include "decoder/image/dwarf/inlined.h"
#include "decoder/image/symbols/label.h"

const char *cause_kind_name(enum cause_kind kind)
{
	static const char *const names[] = {
		[CAUSE_PATH] = "path",
		[CAUSE_LOOP] = "loop",
		[CAUSE_BRANCH] = "branch",
		[CAUSE_RECURSION] = "recursion",
		[CAUSE_MORE_WORK] = "more_work",
		[CAUSE_SLOWER] = "slower",
		[CAUSE_WAIT] = "wait",
		[CAUSE_SYSCALL] = "syscall",
		[CAUSE_UNTRACED] = "untraced",
		[CAUSE_FAULT] = "fault",
		[CAUSE_SIGNAL] = "signal",
		[CAUSE_INTERRUPT] = "interrupt",
		[CAUSE_PREEMPTION] = "preemption",
	};

	return names[kind];
}

struct human human_measure(uint64_t value, enum latency_measure measure)
{
	return measure == MEASURE_INSTRUCTIONS ? human_count(value) : human_duration(value);
}

static void add_recorded(struct cause_writer out, const char *name, enum shortening how)
{
	if (out.name_width)
		display_add_shortened(out.text, name, out.name_width, how);
	else
		text_add(out.text, name);
}

static void add_name(struct cause_writer out, const struct function *function)
{
	add_recorded(out, function_label(function), SHORTEN_SYMBOL);
}

static void add_function(struct cause_writer out, const struct cause_frame *frame)
{
	add_name(out, frame->function);
	if (!function_is_inlined(frame->function))
		return;
	text_add(out.text, " (inlined in ");
	add_name(out, frame->place.function);
	text_add_char(out.text, ')');
}

static void add_line(struct cause_writer out, const struct cause_frame *frame)
{
	add_recorded(out, basename(frame->file), SHORTEN_PATH);
	text_printf(out.text, ":%" PRIu32, frame->line);
}

static bool has_place(const struct cause_frame *frame)
{
	return frame->place.function && frame->place.offset != NO_OFFSET;
}

static void add_offset(struct cause_writer out, const struct cause_frame *frame)
{
	add_name(out, frame->place.function);
	if (has_place(frame) && frame->place.function->kind != FUNCTION_UNKNOWN)
		text_printf(out.text, "+0x%" PRIx64,
			    frame->place.offset - frame->place.function->entry);
}

void cause_add_place(struct cause_writer out, const struct cause_frame *frame)
{
	if (frame->file) {
		add_line(out, frame);
		text_add(out.text, " in ");
	}
	if (frame->file || !has_place(frame))
		add_function(out, frame);
	else
		add_offset(out, frame);
}

/* After "the loop", say. */
static void add_where(struct cause_writer out, const char *at, const struct cause_frame *frame)
{
	text_printf(out.text, " %s ", has_place(frame) ? at : "in");
	cause_add_place(out, frame);
}

static struct human human_times(double times)
{
	struct human human = human_count((uint64_t)(times + 0.5));

	if (times < 10 && (uint64_t)(times * 10 + 0.5) % 10)
		snprintf(human.text, sizeof(human.text), "%.1f", times);
	return human;
}

static void add_times(struct cause_writer out, const struct cause *cause)
{
	text_printf(out.text, " %s time%s, and usually %s", human_times(cause->times).text,
		    strcmp(human_times(cause->times).text, "1") ? "s" : "",
		    human_times(cause->usual_times).text);
}

static void add_entry(struct cause_writer out, const struct cause *cause)
{
	const struct cause_frame *subject = &cause->frames.items[cause->subject];

	add_function(out, subject);
	text_add(out.text,
		 function_is_inlined(subject->function) ? ", entered at " : ", called at ");
	if (subject[-1].file)
		add_line(out, subject - 1);
	else
		add_offset(out, subject - 1);
}

static void add_interruption(struct cause_writer out, const struct cause *cause)
{
	if (cause->kind == CAUSE_PREEMPTION)
		text_add(out.text, "taken off the CPU while running");
	else if (cause->kind == CAUSE_FAULT)
		text_add(out.text, cause->handler ? "a fault" : "a fault (inferred)");
	else if (cause->kind == CAUSE_SIGNAL)
		text_add(out.text, "a signal");
	else
		text_add(out.text, cause->handler ? "an interrupt" : "an interrupt or a fault");
	if (cause->handler) {
		text_add(out.text, " (");
		add_name(out, cause->handler);
		text_add_char(out.text, ')');
	}
	if (cause->frames.count)
		add_where(out, "at", &cause->frames.items[cause->subject]);
}

static void add_what(struct cause_writer out, const struct cause *cause)
{
	static const struct {
		const char *before, *at, *verb;
	} words[] = {
		[CAUSE_PATH] = { "a rare path", "to" },
		[CAUSE_LOOP] = { "the loop", "at", " turned" },
		[CAUSE_BRANCH] = { "the branch", "at", " went one way" },
		[CAUSE_RECURSION] = { "recursion", "at", ": it ran" },
		[CAUSE_MORE_WORK] = { "more instructions", "from" },
		[CAUSE_SLOWER] = { "the same instructions took longer", "from" },
		[CAUSE_WAIT] = { "waiting off the CPU", "at" },
		[CAUSE_SYSCALL] = { "a system call", "at" },
		[CAUSE_UNTRACED] = { "code that is not traced, reached", "at" },
	};

	if (cause->kind == CAUSE_PATH && cause->enters_subject) {
		add_entry(out, cause);
		return;
	}
	if (cause->kind >= CAUSE_FAULT) {
		add_interruption(out, cause);
		return;
	}
	text_add(out.text, words[cause->kind].before);
	add_where(out, words[cause->kind].at, &cause->frames.items[cause->subject]);
	if (words[cause->kind].verb) {
		text_add(out.text, words[cause->kind].verb);
		add_times(out, cause);
	}
}

void cause_add_description(struct cause_writer out, const struct cause *cause, uint64_t calls)
{
	const struct cause_frame *caller = cause_own_caller(cause);

	add_what(out, cause);
	if (caller) {
		text_add(out.text, ", from ");
		cause_add_place(out, caller);
	}
	if (cause->kind >= CAUSE_WAIT && cause->times >= 2 &&
	    cause->times >= 1.5 * cause->usual_times) {
		text_add_char(out.text, ',');
		add_times(out, cause);
	} else if (cause->calls_that_do && cause->calls_that_do < calls) {
		text_printf(out.text, ", which %s of %s calls %s",
			    human_count(cause->calls_that_do).text, human_count(calls).text,
			    cause->calls_that_do == 1 ? "does" : "do");
	}
}

/* Of a long run of frames that are not the user's, the ends tell most. */
static bool tells_much(const struct cause *cause, size_t index)
{
	enum { KEPT_AT_END = 4, SHORT_STACK = 8 };
	const struct cause_frame *frame = &cause->frames.items[index];

	if (!index || index == cause->subject || frame->is_own)
		return true;
	if (function_is_inlined(frame->function))
		return false;
	return cause->frames.count <= SHORT_STACK || frame[-1].is_own ||
	       index + 1 == cause->subject || index + KEPT_AT_END >= cause->frames.count;
}

void cause_add_stack(struct cause_writer out, const struct cause *cause)
{
	bool has_skipped = false;

	for (size_t i = 0; i < cause->frames.count; i++) {
		const struct cause_frame *frame = &cause->frames.items[i];

		if (!tells_much(cause, i)) {
			has_skipped |= !function_is_inlined(frame->function);
			continue;
		}
		text_add(out.text, has_skipped ? " > ... > " : i ? " > " : "");
		has_skipped = false;
		add_name(out, frame->function);
		if (frame->file) {
			text_add_char(out.text, ' ');
			add_line(out, frame);
		}
	}
}
