#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/emergency.h"
#include "cmd/output/arrows.h"
#include "cmd/output/line.h"
#include "cmd/text/annotate_source.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"
#include "decoder/analysis/code/source_files.h"
#include "decoder/format/display.h"
#include "decoder/format/quality/source_warnings.h"

enum {
	SHARE_WIDTH = 7,
	MNEMONIC_WIDTH = 7,
	INSN_WIDTH = 34,
	MOST_TARGETS = 10,
	LONGEST_SOURCE = 200,
	/* On a terminal, what is kept free for each of these. */
	ROOM_FOR_PLACE = 24,
	ROOM_FOR_SOURCE = 30,
	ROOM_FOR_TAKEN = 24
};

struct printer {
	struct output *out;
	struct annotation *annotation;
	struct source_files sources;
	const struct source_options *options;
	const struct function *first_without_lines;

	/* Of the function at hand. */
	struct arrows arrows;
	uint64_t most_runs;
	int count_width, samples_width, address_width;
	struct source_location shown;	 /* the line above the instruction at hand */
	const struct inlined_call *copy; /* likewise, if the function is an inlined one */
};

static void add_styled(struct output *out, enum style style, const char *name)
{
	writer_style(&out->writer, style);
	display_add(&out->text, name);
	writer_style(&out->writer, STYLE_PLAIN);
}

static const char *event_name(const struct annotation *annotation, const struct code_hit *sum)
{
	return annotation->profile->events.items[sum->event].event->name;
}

static void print_totals(struct text *text, const struct annotation *annotation)
{
	const struct code_profile *profile = annotation->profile;
	bool shows_share = name_set_is_empty(&profile->quality.query->filter->symbols);

	if (profile->instructions) {
		text_printf(text, "%s instruction%s", human_count(annotation->subject.weight).text,
			    human_plural(annotation->subject.weight));
		if (shows_share)
			text_printf(text, " (%s)",
				    human_percent(annotation->subject.weight, profile->instructions)
					    .text);
		if (!function_is_inlined(annotation->subject.function))
			text_printf(text, ", entered %s%s",
				    annotation->entries == 1
					    ? "once"
					    : human_count(annotation->entries).text,
				    annotation->entries == 1 ? "" : " times");
		text_add(text, "; ");
		if (annotation->subject.function->kind == FUNCTION_UNKNOWN)
			text_add(text, "it has no symbol, so only what ran is listed\n");
		else if (annotation->insns_run == annotation->listing.count)
			text_add(text, "all of its code ran\n");
		else
			text_printf(text, "%zu of its %zu instructions never ran\n",
				    annotation->listing.count - annotation->insns_run,
				    annotation->listing.count);
	}
	vector_for_each(sum, &annotation->sums) {
		text_printf(text, "%s sample%s of ", human_count(sum->samples).text,
			    human_plural(sum->samples));
		display_add(text, event_name(annotation, sum));
		/* A sample without a period counts as 1. */
		if (event_counts_time(profile->events.items[sum->event].event,
				      sum->period == sum->samples))
			text_printf(text, ", %s", human_duration(sum->period).text);
		if (shows_share)
			text_printf(
				text, " (%s)",
				human_percent(sum->period, profile->events.items[sum->event].period)
					.text);
		text_add_char(text, '\n');
	}
}

static void measure(struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	uint64_t most_samples = 0;

	printer->most_runs = 0;
	printer->address_width = (int)strlen("Address");
	vector_for_each(listed, &annotation->listing) {
		uint64_t address = shown_address(annotation->subject.code->image, listed->offset);

		printer->most_runs = MAX(printer->most_runs, listed->count);
		printer->address_width =
			MAX(printer->address_width, 16 - __builtin_clzll(address | 1) / 4);
	}
	vector_for_each(sum, &annotation->sums)
		most_samples = MAX(most_samples, sum->samples);
	printer->count_width =
		(int)MAX(strlen(human_count(printer->most_runs).text), strlen("In LBR"));
	printer->samples_width =
		(int)MAX(strlen(human_count(most_samples).text), strlen("Samples"));
}

/* How many columns precede the arrows. */
static size_t margin_width(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	size_t counts = annotation_has_counts(annotation) ? (size_t)printer->count_width + 2 : 0;

	return counts +
	       annotation->sums.count * (size_t)(printer->samples_width + 1 + SHARE_WIDTH + 2) +
	       (size_t)printer->address_width + 1;
}

/* It leaves room to say where the function is. */
static void add_function(struct output *out, const struct function *function)
{
	writer_style(&out->writer, STYLE_BOLD);
	line_add_fitted(out, function_label(function), SHORTEN_SYMBOL, ROOM_FOR_PLACE);
	writer_style(&out->writer, STYLE_PLAIN);
}

static void print_heading(struct printer *printer)
{
	struct output *out = printer->out;
	const struct annotation *annotation = printer->annotation;

	text_add_char(&out->text, '\n');
	add_function(out, annotation->subject.function);
	text_add(&out->text,
		 function_is_inlined(annotation->subject.function) ? " (inlined) in " : " in ");
	line_add_fitted(out, image_name(annotation->subject.code->image), SHORTEN_PATH, 0);
	text_add_char(&out->text, '\n');
	print_totals(&out->text, annotation);
	text_add_char(&out->text, '\n');
}

static void print_titles(struct printer *printer)
{
	struct output *out = printer->out;
	const struct annotation *annotation = printer->annotation;

	writer_style(&out->writer, STYLE_BOLD);
	if (annotation_has_counts(annotation))
		text_printf(&out->text, "%*s  ", printer->count_width,
			    annotation->profile->flow == CODE_FLOW_TRACED ? "Runs" : "In LBR");
	for (size_t i = 0; i < annotation->sums.count; i++)
		text_printf(&out->text, "%*s %*s  ", printer->samples_width, "Samples", SHARE_WIDTH,
			    "Share");
	text_printf(&out->text, "%*s %*s Instruction", printer->address_width, "Address",
		    (int)arrows_width(&printer->arrows), "");
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
}

/* Begins a line that stands above the instruction at `row`. */
static void begin_aside(struct printer *printer, size_t row)
{
	text_repeat(&printer->out->text, ' ', margin_width(printer));
	arrows_add_above(&printer->arrows, row, &printer->out->text);
	text_add_char(&printer->out->text, ' ');
}

/* Says where a copy of an inlined function begins, and where its caller's code is left out. */
static void print_copy(struct printer *printer, size_t row)
{
	struct output *out = printer->out;
	const struct function *function = printer->annotation->subject.function;
	const struct listed_insn *listed = &printer->annotation->listing.items[row];
	const struct inlined_call *copy = inlined_copy_at(function, listed->offset);

	if (!copy || (copy == printer->copy && listed->offset <= listed_insn_end(listed - 1)))
		return;
	begin_aside(printer, row);
	if (copy == printer->copy) {
		add_styled(out, STYLE_DIM, "  ...");
	} else {
		text_add(&out->text, "in ");
		add_function(out, copy->caller
					  ? copy->caller->function
					  : image_function_at(function->image, listed->offset));
		if (copy->site.file) {
			text_add(&out->text, ", at ");
			display_add(&out->text, basename(copy->site.file));
			text_printf(&out->text, ":%" PRIu32, copy->site.line);
		}
		printer->shown.count = 0;
	}
	text_add_char(&out->text, '\n');
	printer->copy = copy;
}

static bool is_same_line(struct source_location a, struct source_location b)
{
	return a.count == b.count && a.frames->line == b.frames->line &&
	       string_equal(a.frames->file, b.frames->file);
}

static void add_source_text(struct printer *printer, size_t row, struct bytes line)
{
	struct output *out = printer->out;
	char plain[LONGEST_SOURCE + sizeof("...")];
	size_t length = MIN(line.size, LONGEST_SOURCE);

	for (size_t i = 0; i < length; i++)
		plain[i] = (char)(line.data[i] == '\t' ? ' ' : line.data[i]);
	strcpy(plain + length, length < line.size ? "..." : "");
	if (line_room(out) < MIN(length + strlen("  "), ROOM_FOR_SOURCE)) {
		text_add_char(&out->text, '\n');
		begin_aside(printer, row);
	}
	text_add(&out->text, "  ");
	writer_style(&out->writer, STYLE_CYAN);
	line_add_fitted(out, plain, SHORTEN_END, 0);
	writer_style(&out->writer, STYLE_PLAIN);
}

static void print_source(struct printer *printer, size_t row)
{
	struct output *out = printer->out;
	const struct annotation *annotation = printer->annotation;
	struct source_location location = image_source_at(annotation->subject.code->image,
							  annotation->listing.items[row].offset);
	const struct source_frame *frame = location.frames;

	if (!location.count || !frame->file || !frame->line ||
	    is_same_line(location, printer->shown))
		return;

	struct bytes line = source_files_line(&printer->sources, annotation->subject.code->image,
					      frame->file, frame->line);

	printer->shown = location;
	begin_aside(printer, row);
	writer_style(&out->writer, STYLE_DIM);
	display_add(&out->text, basename(frame->file));
	text_printf(&out->text, ":%" PRIu32, frame->line);

	const struct inlined_call *call = image_inlined_call_at(
		annotation->subject.code->image, annotation->listing.items[row].offset);

	if (call && call != printer->copy) {
		text_add(&out->text, " (");
		line_add_fitted(out, function_label(call->function), SHORTEN_SYMBOL,
				strlen(", inlined)"));
		text_add(&out->text, ", inlined)");
	}
	writer_style(&out->writer, STYLE_PLAIN);
	if (line.size)
		add_source_text(printer, row, line);
	text_add_char(&out->text, '\n');
}

static void add_counts(struct printer *printer, const struct listed_insn *listed)
{
	struct output *out = printer->out;
	const struct annotation *annotation = printer->annotation;

	if (annotation_has_counts(annotation)) {
		writer_style(&out->writer, annotate_heat(listed->count, printer->most_runs));
		text_printf(&out->text, "%*s  ", printer->count_width,
			    listed->count ? human_count(listed->count).text : "-");
	}
	vector_for_each(sum, &annotation->sums) {
		struct code_hit hit = annotation_samples(annotation, listed, sum->event);

		writer_style(&out->writer, annotate_heat(hit.period, sum->period / 5));
		text_printf(&out->text, "%*s %*s  ", printer->samples_width,
			    hit.samples ? human_count(hit.samples).text : "", SHARE_WIDTH,
			    hit.samples ? human_percent(hit.period, sum->period).text : "");
	}
}

/* "memcpy+0x20 in libc.so.6", with the binary only if it is not the function's. */
static void add_place(struct output *out, const struct annotation *annotation, struct image *image,
		      uint64_t offset)
{
	struct text *text = &out->text;
	const struct function *function = image ? image_function_at(image, offset) : NULL;

	if (function == annotation->subject.function || !function ||
	    function->kind == FUNCTION_UNKNOWN) {
		text_printf(text, "0x%" PRIx64, image ? shown_address(image, offset) : offset);
	} else {
		line_add_fitted(out, function_label(function), SHORTEN_SYMBOL, strlen("+0x00>"));
		if (offset != function->entry)
			text_printf(text, "+0x%" PRIx64, offset - function->entry);
	}
	if (image && image != annotation->subject.code->image) {
		text_add(text, " in ");
		display_add(text, image_short_name(image));
	}
}

static void add_disassembly(struct output *out, struct annotation *annotation,
			    const struct listed_insn *listed)
{
	struct text *text = &out->text;
	const struct function *function =
		image_function_at(annotation->subject.code->image, listed->offset);
	const char *whole = annotation_disassemble(annotation, listed);
	const char *space = whole ? strchr(whole, ' ') : NULL;
	uint64_t target;

	if (space)
		text_printf(text, "%-*.*s%s", MNEMONIC_WIDTH, (int)(space - whole), whole, space);
	else
		text_add(text, whole ? whole : "?");
	if (listed_insn_target(listed, &target) &&
	    (target < function->start || target >= function->end) &&
	    image_function_at(function->image, target)->kind != FUNCTION_UNKNOWN) {
		text_add(text, " <");
		add_place(out, annotation, function->image, target);
		text_add_char(text, '>');
	}
}

static void add_taken(struct output *out, const struct listed_insn *listed)
{
	writer_style(&out->writer, STYLE_GREEN);
	if (!listed->taken || listed->taken == listed->count)
		text_add(&out->text, listed->taken ? "always taken" : "never taken");
	else
		text_printf(&out->text, "taken %s (%s)", human_count(listed->taken).text,
			    human_percent(listed->taken, listed->count).text);
}

static void print_insn(struct printer *printer, size_t row)
{
	struct output *out = printer->out;
	struct annotation *annotation = printer->annotation;
	const struct listed_insn *listed = &annotation->listing.items[row];

	add_counts(printer, listed);
	writer_style(&out->writer, STYLE_DIM);
	text_printf(&out->text, "%*" PRIx64 " ", printer->address_width,
		    shown_address(annotation->subject.code->image, listed->offset));
	writer_style(&out->writer, STYLE_PLAIN);
	arrows_add_at(&printer->arrows, row, &out->text);
	text_add(&out->text, printer->shown.count ? "   " : " ");
	if (annotation_has_counts(annotation) && !listed->count)
		writer_style(&out->writer, STYLE_DIM);

	size_t start = out->text.length;

	add_disassembly(out, annotation, listed);
	if (listed->insn.kind == X86_INSN_CONDITIONAL && listed->count) {
		size_t used = out->text.length - start;
		size_t spare = MAX(line_room(out), ROOM_FOR_TAKEN + 1) - ROOM_FOR_TAKEN;

		text_repeat(&out->text, ' ', used < INSN_WIDTH ? MIN(INSN_WIDTH - used, spare) : 1);
		add_taken(out, listed);
	}
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
}

static void begin_target(struct printer *printer, size_t row, uint64_t count, uint64_t total)
{
	begin_aside(printer, row + 1);
	writer_style(&printer->out->writer, STYLE_GREEN);
	text_printf(&printer->out->text, "    %*s %*s to ", (int)strlen(human_count(total).text),
		    human_count(count).text, SHARE_WIDTH, human_percent(count, total).text);
	writer_style(&printer->out->writer, STYLE_PLAIN);
}

static void print_targets(struct printer *printer, size_t row)
{
	struct annotation *annotation = printer->annotation;
	struct text *text = &printer->out->text;
	const struct listed_insn *listed = &annotation->listing.items[row];
	uint64_t known = 0, shown = 0;

	annotation_find_targets(annotation, listed);
	vector_for_each(branch, &annotation->targets)
		known += branch->count;

	bool is_exact =
		annotation->profile->flow == CODE_FLOW_TRACED && listed_insn_is_indirect(listed);
	uint64_t total = is_exact ? MAX(known, listed->count) : known;

	for (size_t i = 0; i < MIN(annotation->targets.count, MOST_TARGETS); i++) {
		const struct code_branch *branch = &annotation->targets.items[i];

		begin_target(printer, row, branch->count, total);
		add_place(printer->out, annotation, branch->other, branch->to);
		text_add_char(text, '\n');
		shown += branch->count;
	}
	if (shown < known) {
		begin_target(printer, row, known - shown, total);
		text_printf(text, "%zu more, which --json lists\n",
			    annotation->targets.count - MOST_TARGETS);
	}
	if (known < total) {
		begin_target(printer, row, total - known, total);
		text_add(text, "code that was not traced or is missing\n");
	}
}

static bool find_arrows(struct arrows *arrows, const struct listing *listing)
{
	if (!arrows_begin(arrows, listing->count))
		return false;
	for (size_t row = 0; row < listing->count; row++) {
		const struct listed_insn *source = &listing->items[row], *target;
		uint64_t offset;

		arrows->rows.items[row].is_target = source->jumps_in > 0;
		if (!listed_insn_is_call(source) && listed_insn_target(source, &offset) &&
		    (target = listing_find(listing, offset)))
			arrows->rows.items[row].jumps_to = (size_t)(target - listing->items);
	}
	return arrows_lay_out(arrows);
}

static void print_function(struct printer *printer)
{
	struct annotation *annotation = printer->annotation;

	annotation->failed |= !find_arrows(&printer->arrows, &annotation->listing);
	if (annotation->failed)
		return;
	print_heading(printer);
	if (printer->options->alone) {
		if (annotate_print_lines(printer->out, annotation, &printer->sources))
			return;
		printer->first_without_lines =
			printer->first_without_lines ?: annotation->subject.function;
	}
	printer->shown.count = 0;
	printer->copy = NULL;
	measure(printer);
	print_titles(printer);
	for (size_t row = 0;
	     row < annotation->listing.count && writer_flush_if_full(&printer->out->writer);
	     row++) {
		if (function_is_inlined(annotation->subject.function))
			print_copy(printer, row);
		if (!printer->options->hidden)
			print_source(printer, row);
		print_insn(printer, row);
		print_targets(printer, row);
	}
}

void annotate_print_text(struct output *out, struct annotation *annotation,
			 const struct subjects *subjects, const struct source_options *source)
{
	struct printer printer = { out,
				   annotation,
				   { source->folder,
				     session_name(annotation->profile->quality.query->session),
				     emergency_exit_if_exhausted },
				   source };

	print_quality_summary(out, &annotation->profile->quality);
	for (size_t i = 0; i < subjects->count && writer_flush_if_full(&out->writer); i++) {
		annotation_load(annotation, &subjects->items[i]);
		print_function(&printer);
	}
	if (printer.first_without_lines)
		writer_warn(
			&out->writer,
			"%s has no source lines, so its instructions are shown; build it with -g, "
			"or supply its debug file with --binary",
			function_label(printer.first_without_lines));
	warn_of_sources(&out->writer, &printer.sources);
	source_files_deinit(&printer.sources);
	arrows_deinit(&printer.arrows);
}
