#include "cmd/text/tail.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/line.h"
#include "cmd/text/columns.h"
#include "decoder/analysis/tail/instructions.h"
#include "decoder/analysis/tail/lines.h"

enum { GROUPS_BY_DEFAULT = 8, MOST_TIDS = 6, INNER_FRAMES = 24, OUTER_FRAMES = 6, PAGE_WIDTH = 79 };
enum { INDENT = 2 };

/* Prints and empties a sentence, indented and broken between words. */
static void print_wrapped(struct output *out, struct text *sentence, enum style style)
{
	size_t columns = out->terminal.columns ? MIN(out->terminal.columns, 100) : PAGE_WIDTH;

	sentence->length -= sentence->length && sentence->data[sentence->length - 1] == ' ';
	line_end_wrapped(out, sentence, INDENT, columns, style);
}

static void add_syscall(struct text *text, const struct thread_end *end)
{
	if (syscall_name(end->syscall))
		text_add(text, syscall_name(end->syscall));
	else if (end->syscall >= 0)
		text_printf(text, "system call %d", end->syscall);
	else
		text_add(text, "a system call");
}

static void add_reason(struct text *text, const struct thread_end *end)
{
	static const char *const words[] = {
		[END_FAULT] = "faulted",
		[END_ABORT] = "aborted",
		[END_SIGNAL] = "died of its own signal",
		[END_EXIT] = "exited",
		[END_KILLED] = "killed",
		[END_RUNNING] = "still running",
		[END_GAP] = "lost in a gap",
		[END_UNTRACED] = "left the traced code",
		[END_PREEMPTED] = "preempted",
		[END_SYSCALL] = "last seen",
		[END_BLOCKED] = "blocked",
	};

	text_add(text, end->reason == END_FAULT && end->is_inferred ? "probably " : "");
	text_add(text, words[end->reason]);
	if (end->killer >= 0)
		text_printf(text, " when %d ended", end->killer);
	if (end->is_in_syscall && end->reason != END_ABORT) {
		text_add(text, end->killer >= 0 || end->reason == END_SIGNAL ? ", in " : " in ");
		add_syscall(text, end);
	}
	if (end->fault.has_handler)
		text_add(text,
			 end->fault.is_proven ? ", after a fault" : ", perhaps after a fault");
	if (end->is_inferred)
		text_add(text, " [inferred]");
}

static void print_heading(struct output *out, const struct thread_end *end)
{
	struct task_name storage;
	struct text *text = &out->text;

	text_add_char(text, '\n');
	writer_style(&out->writer, thread_end_is_death(end) ? STYLE_RED : STYLE_BOLD);
	if (end->group_size > 1)
		text_printf(text, "%s threads like ", human_count(end->group_size).text);
	else
		text_add(text, "Thread ");
	if (end->cpu_task.tid >= 0)
		text_printf(text, "%d ", end->cpu_task.tid);
	text_add_char(text, '(');
	display_add(text, end->cpu_task.tid < 0
				  ? "unknown"
				  : task_name(&(struct task){ .tid = end->cpu_task.tid,
							      .comm = end->cpu_task.comm },
					      &storage));
	text_add(text, "): ");
	if (end->has_triggered)
		text_add(text, "made the call that took the snapshot");
	else
		add_reason(text, end);
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(text, '\n');
}

static void add_line(struct text *text, const struct source_frame *source)
{
	text_add(text, basename(source->file));
	if (source->line)
		text_printf(text, ":%" PRIu32, source->line);
}

/* "app.c:12, in parse", by the user's own line if code that was inlined there has another. */
static void add_place(struct text *text, const struct own_sources *own, struct place place)
{
	const struct function *function = image_function_at(place.image, place.offset);
	struct source_location location = image_source_at(place.image, place.offset);
	const struct source_frame *source =
		own_line_at(own, place.image, place.offset) ?: location.frames;

	if (location.count && source->file) {
		add_line(text, source);
		text_printf(text, ", in %s",
			    source == &location.frames[location.count - 1] || !source->function
				    ? function_label(function)
				    : source->function);
	} else if (function->kind == FUNCTION_UNKNOWN || function->kind == FUNCTION_UNNAMED) {
		text_printf(text, "%s+%#" PRIx64, image_short_name(place.image), place.offset);
	} else {
		text_printf(text, "%s+%#" PRIx64, function_label(function),
			    place.offset - function->entry);
	}
}

static void add_fault(struct text *text, const struct own_sources *own,
		      const struct end_fault *fault)
{
	static const char *const branches[] = {
		[FAULT_OF_CALL] = "Call", [FAULT_OF_JUMP] = "Jump", [FAULT_OF_RETURN] = "Return"
	};

	if (fault->kind == FAULT_OF_INSTRUCTION && fault->exception) {
		for (const char *c = fault->exception; *c; c++)
			text_add_char(text, *c == '_'		    ? ' '
					    : c == fault->exception ? (char)(*c & ~0x20)
								    : *c);
	} else if (fault->kind == FAULT_OF_INSTRUCTION) {
		text_add(text, fault->is_proven ? "Fault" : "Stopped");
	} else if (fault->target) {
		text_printf(text, "%s to %#" PRIx64 ", where no code is mapped,",
			    branches[fault->kind], fault->target);
	} else {
		text_printf(text, "%s %s", branches[fault->kind],
			    fault->kind == FAULT_OF_RETURN ? "to address 0"
							   : "through a null pointer");
	}
	if (fault->place.image) {
		text_add(text, " at ");
		add_place(text, own, fault->place);
	}
	if (*fault->text)
		text_printf(text, ": %s", fault->text);
}

/* What the verdict rests on, where it is not proven; and what else there is to know. */
static void add_remarks(struct text *text, const struct thread_end *end)
{
	const struct end_fault *fault = &end->fault;

	if (fault->has_handler)
		text_add(
			text,
			fault->is_proven
				? "Then a signal handler ran. "
				: "Then a signal handler ran. A signal from outside would look the same. ");
	else if (fault->kind && !fault->is_proven)
		text_add(
			text,
			"It exited without completing that. A signal from outside would look the same. ");
	else if (end->reason == END_KILLED && end->killer < 0)
		text_add(text, "It exited without asking to, as by a signal. ");
	if (fault->looks_like_overflow)
		text_printf(text, "With %s frames, the stack has probably overflowed. ",
			    human_count(end->depth).text);
	if (end->reason == END_GAP && end->gap_cause < GAP_CAUSE_COUNT)
		text_printf(text, "From here on, %s. ", gap_cause_explanation(end->gap_cause));
	if (end->has_exited && end->reason > END_KILLED)
		text_add(text, "It exited later, where the trace does not show it. ");
}

static void add_time_and_group(struct text *text, const struct thread_end *end)
{
	if (end->time) {
		text_add(text, "Last seen at ");
		human_add_time(text, end->time);
		text_add(text, ". ");
	}
	for (size_t i = 1; i < MIN(end->group_size, MOST_TIDS); i++)
		text_printf(text, "%s %d", i == 1 ? "Also" : ",", end[i].cpu_task.tid);
	if (end->group_size > 1)
		text_add(text, end->group_size > MOST_TIDS ? ", ..." : ".");
}

/* The rows of a run that repeats have a bar, and the first has the count. */
struct repeat_marks {
	struct repeat repeat;
	bool is_open_ended;
	size_t left; /* items of the run, with the one at hand */
};

static void begin_item(struct repeat_marks *marks, struct repeat repeat, bool is_open_ended)
{
	marks->left -= !!marks->left;
	if (repeat.length)
		*marks = (struct repeat_marks){ repeat, is_open_ended, repeat.length };
}

static void add_mark(struct table *table, struct repeat_marks *marks)
{
	if (marks->repeat.times)
		table_printf(table, "%s%sx |", human_count(marks->repeat.times).text,
			     marks->is_open_ended ? "+ " : "");
	else
		table_add(table, marks->left ? "|" : "");
	marks->repeat.times = 0;
}

static void add_line_cell(struct table *table, const struct source_frame *source)
{
	if (source->file && source->line)
		table_printf(table, "%s:%" PRIu32, basename(source->file), source->line);
	else
		table_add(table, source->file ? basename(source->file) : "");
}

static void add_note_row(struct table *table, const char *note)
{
	table_add(table, "");
	table_add(table, "");
	table_add(table, note);
	table_style_last(table, STYLE_DIM);
}

static void add_frame(struct table *table, const struct end_frame *frame,
		      struct repeat_marks *marks)
{
	const struct function *function = frame->function;
	struct source_location location = { 0 };
	const struct inlined_call *call = NULL;

	if (frame->was_signalled)
		add_note_row(table, "(a signal)");
	if (frame->is_hole) {
		add_note_row(table, "(callers not seen)");
		return;
	}
	if (function && frame->has_place) {
		location = image_source_at(function->image, end_frame_offset(frame));
		call = image_inlined_call_at(function->image, end_frame_offset(frame));
	}
	for (size_t i = 0; call && i + 1 < location.count; i++, call = call->caller) {
		add_mark(table, marks);
		add_line_cell(table, &location.frames[i]);
		table_printf(table, "%s (inlined)", function_label(call->function));
	}
	add_mark(table, marks);
	if (location.count)
		add_line_cell(table, &location.frames[location.count - 1]);
	else if (function)
		table_add(table, image_short_name(function->image));
	else
		table_printf(table, "0x%" PRIx64, frame->place.address);
	table_printf(table, "%s%s%s", function_label(function),
		     frame->is_tail_call ? " [tail call]" : "",
		     frame->is_inferred ? " [inferred]" : "");
}

static void add_columns(struct table *table, enum shortening last)
{
	table_add_column(table,
			 (struct table_column){ .align_right = true, .style = STYLE_YELLOW });
	table_add_column(table,
			 (struct table_column){ .shortening = SHORTEN_PATH, .style = STYLE_CYAN });
	table_add_column(table, (struct table_column){ .shortening = last });
}

static void print_stack(struct output *out, const struct thread_end *end, bool is_full)
{
	AUTO(table_deinit) struct table table = { .indent = INDENT };
	size_t count = end->frames.count, first = is_full ? 0 : thread_end_first_user_frame(end);
	struct repeat_marks marks = { 0 };

	add_columns(&table, SHORTEN_SYMBOL);
	if (first)
		add_note_row(&table, "(the kernel)");
	for (size_t i = first; i < count; i++) {
		begin_item(&marks, end->frames.items[i].repeat, false);
		if (!is_full && !marks.left && i >= first + INNER_FRAMES &&
		    i + OUTER_FRAMES + 1 < count) {
			add_note_row(&table, "(more: see --full-stacks)");
			i = count - OUTER_FRAMES - 1;
			continue;
		}
		add_frame(&table, &end->frames.items[i], &marks);
	}
	text_add(&out->text, "\n  Stack\n");
	table_print(&table, out);
}

static void print_lines(struct output *out, const struct thread_end *end,
			struct source_files *sources)
{
	AUTO(table_deinit) struct table table = { .indent = INDENT };
	AUTO(text_deinit) struct text text = { 0 };
	struct repeat_marks marks = { 0 };
	bool has_lines = false;

	vector_for_each(line, &end->lines)
		has_lines |= !!line->source;
	add_columns(&table, has_lines ? SHORTEN_END : SHORTEN_SYMBOL);
	vector_for_each(line, &end->lines) {
		const struct source_frame *source = line->source;

		begin_item(&marks, line->repeat, line->may_repeat_more);
		add_mark(&table, &marks);
		if (!source) {
			table_add(&table,
				  line->function ? image_short_name(line->function->image) : "");
			table_add(&table,
				  line->function ? function_label(line->function) : "(a gap)");
			continue;
		}

		struct bytes code = source_files_line(sources, line->function->image, source->file,
						      source->line);

		text_clear(&text);
		for (size_t i = 0; i < code.size; i++)
			text_add_char(&text, code.data[i] == '\t' ? ' ' : (char)code.data[i]);
		/* A brace says as little as no text. */
		if (code.size <= 1)
			text_printf(&text, "%s(in %s)", code.size ? "  " : "",
				    source->function ?: function_label(line->function));
		add_line_cell(&table, source);
		table_add(&table, text_string(&text));
	}
	out->text.failed |= text.failed;
	text_add(&out->text,
		 has_lines ? "\n  Last lines of its own code\n" : "\n  Last functions\n");
	table_print(&table, out);
}

static void print_thread(struct output *out, const struct tail *tail, const struct thread_end *end,
			 struct source_files *sources, bool full_stacks)
{
	AUTO(text_deinit) struct text sentence = { 0 };

	print_heading(out, end);
	if (end->fault.kind)
		add_fault(&sentence, &tail->quality.query->filter->own, &end->fault);
	print_wrapped(out, &sentence, STYLE_BOLD);
	add_remarks(&sentence, end);
	print_wrapped(out, &sentence, STYLE_PLAIN);
	add_time_and_group(&sentence, end);
	print_wrapped(out, &sentence, STYLE_DIM);
	print_stack(out, end, full_stacks);
	if (end->lines.count)
		print_lines(out, end, sources);
}

void tail_print_text(struct output *out, const struct tail *tail, struct source_files *sources,
		     uint64_t top, bool full_stacks)
{
	size_t shown = tail_threads_in(tail, top ?: GROUPS_BY_DEFAULT),
	       rest = tail->threads.count - shown;
	bool has_lines = false, is_unsure = false;

	print_quality_summary(out, &tail->quality);
	if (tail->trigger.time)
		print_footnote(
			out,
			"As they stood at the trigger; --time 0%%-100%% gives the end of the recording");
	for (size_t i = 0; i < shown && writer_flush_if_full(&out->writer);
	     i += tail->threads.items[i].group_size) {
		const struct thread_end *end = &tail->threads.items[i];

		print_thread(out, tail, end, sources, full_stacks);
		is_unsure |= end->fault.kind && !end->fault.is_proven;
		vector_for_each(line, &end->lines)
			has_lines |= !!line->source;
	}
	if (rest || is_unsure || (shown && !has_lines))
		text_add_char(&out->text, '\n');
	if (rest)
		print_footnote(out, "%s more thread%s; --top all shows them",
			       human_count(rest).text, human_plural(rest));
	if (is_unsure)
		print_footnote(
			out,
			"A trace of the kernel too (--kcore -e intel_pt//) tells faults from interrupts");
	if (shown && !has_lines)
		print_footnote(
			out,
			"No lines of your own are known: compile with -g, or see --own-sources");
}
