#include "cmd/text/causes.h"

#include "base/cleanup.h"
#include "cmd/output/line.h"
#include "cmd/text/columns.h"
#include "decoder/format/causes.h"

enum { INDENT = 5, NAME_WIDTH = 72 };

static const char *unit_of(enum latency_measure measure)
{
	return measure == MEASURE_INSTRUCTIONS ? " instructions"
	       : measure == MEASURE_CPU	       ? " on the CPU"
					       : "";
}

static void add_headline(struct cause_writer line, const struct causes *causes,
			 const struct cause *cause)
{
	uint64_t each = cause->excess / cause->calls;
	bool is_first = cause->is_warm_up && !cause_is_external(cause);

	text_printf(line.text, "%s %scall%s%s, +%s%s%s", human_count(cause->calls).text,
		    is_first ? "first " : "", human_plural(cause->calls),
		    is_first ? " of a thread" : "", human_measure(each, causes->measure).text,
		    causes->measure == MEASURE_INSTRUCTIONS ? " instructions" : "",
		    cause->calls > 1 ? " each" : "");
	if (cause->most_excess > 2 * each)
		text_printf(line.text, " (up to +%s)",
			    human_measure(cause->most_excess, causes->measure).text);
	text_add(line.text, ": ");
	cause_add_description(line, cause, causes->calls);
}

void cause_print_text(struct output *out, const struct causes *causes, const struct cause *cause)
{
	AUTO(text_deinit) struct text text = { 0 };
	size_t columns = out->terminal.columns;
	struct cause_writer line = { &text, columns ? columns / 2 : NAME_WIDTH };

	text_printf(&out->text, "%*zu. ", INDENT - 2, (size_t)(cause - causes->items) + 1);
	add_headline(line, causes, cause);
	line_end_wrapped(out, &text, INDENT, columns, STYLE_PLAIN);
	if (cause->branch.function) {
		text_add(&text, "Leaves the usual path at ");
		cause_add_place(line, &cause->branch);
		line_end_wrapped(out, &text, INDENT, columns, STYLE_DIM);
	}
	if (cause->frames.count > 1) {
		cause_add_stack(line, cause);
		line_end_wrapped(out, &text, INDENT, columns, STYLE_DIM);
	}
}

static void print_title(struct output *out, const struct causes *causes)
{
	size_t slow = causes->slow.count;
	struct human threshold = human_measure(causes->threshold, causes->measure);
	const char *verb = causes->measure == MEASURE_INSTRUCTIONS ? "ran" : "took";

	if (!slow)
		text_printf(&out->text, "\nNo call stands out: none %s %s%s or more\n", verb,
			    threshold.text, unit_of(causes->measure));
	else if (causes->has_more_slow_calls)
		text_printf(&out->text, "\nWhy the %s slowest calls were slow\n",
			    human_count(slow).text);
	else
		text_printf(&out->text, "\nWhy %s call%s %s %s%s or more\n", human_count(slow).text,
			    human_plural(slow), verb, threshold.text, unit_of(causes->measure));
}

/* The first binary of the user's that the causes name without a line, or NULL. */
static const struct function *find_lack_of_lines(const struct causes *causes, size_t shown)
{
	for (size_t i = 0; i < shown; i++)
		vector_for_each(frame, &causes->items[i].frames)
			if (frame->is_own && !frame->file && frame->place.offset != NO_OFFSET)
				return frame->place.function;
	return NULL;
}

static void print_advice(struct output *out, const struct latency *latency,
			 const struct causes *causes, size_t shown)
{
	const struct function *bare = find_lack_of_lines(causes, shown);
	size_t of_slowest = causes->slow.count ? causes->slow.items[0].cause : SIZE_MAX;
	const struct cause *worst = of_slowest == SIZE_MAX ? NULL : &causes->items[of_slowest];
	AUTO(text_deinit) struct text name = { 0 };

	if (causes->measure != latency->options.measure)
		print_footnote(
			out,
			"Causes go by instructions, since times are coarse; -e intel_pt/cyc/ records finer ones");
	else if (causes->measure != MEASURE_INSTRUCTIONS && !latency->has_cyc &&
		 !call_measure(&causes->typical, causes->measure))
		print_footnote(
			out,
			"Most calls are too short to time; --by instructions finds smaller causes");
	if (worst && (worst->kind == CAUSE_WAIT || worst->kind == CAUSE_PREEMPTION))
		print_footnote(out, "To leave out waiting, add --by cpu");
	else if (worst &&
		 (worst->kind == CAUSE_SYSCALL || (worst->kind >= CAUSE_FAULT && !worst->handler)))
		print_footnote(out,
			       "To see what the kernel did, record with --kcore -e intel_pt//");
	if (!bare)
		return;
	display_add(&name, image_short_name(bare->image));
	print_footnote(out,
		       "For lines and inlined functions, build %s with -g, or give its debug file",
		       text_string(&name));
	out->text.failed |= name.failed;
}

void causes_print_text(struct output *out, const struct latency *latency,
		       const struct causes *causes, size_t most)
{
	size_t internal = PARTITION_POINT(i, causes->count, !cause_is_external(&causes->items[i]));
	size_t shown = MIN(internal, most), unexplained = 0;

	if (causes->calls < 2)
		return;
	print_title(out, causes);
	for (size_t i = 0; i < shown; i++)
		cause_print_text(out, causes, &causes->items[i]);
	if (shown < internal)
		print_footnote(out, "%s smaller cause%s; --top %zu shows %s",
			       human_count(internal - shown).text, human_plural(internal - shown),
			       internal, internal - shown > 1 ? "them" : "it");
	if (internal && internal < causes->count)
		text_add(&out->text, "Whatever they ran:\n");
	for (size_t i = internal; i < causes->count; i++)
		cause_print_text(out, causes, &causes->items[i]);
	vector_for_each(slow, &causes->slow)
		unexplained += slow->cause == SIZE_MAX;
	if (unexplained)
		print_footnote(out, "In %s of the calls, no one difference is large enough to name",
			       human_count(unexplained).text);
	print_advice(out, latency, causes, shown);
}
