#include "decoder/format/report/diff/words.h"

#include <math.h>
#include <stdio.h>

#include "decoder/format/display.h"

struct human diff_amount(const struct diff_event *event, uint64_t cost)
{
	return event->is_time ? human_duration(cost) : human_count(cost);
}

struct human diff_growth(const struct diff_event *event, double growth)
{
	struct human words;

	snprintf(words.text, sizeof(words.text), "%c%.30s", growth < 0 ? '-' : '+',
		 diff_amount(event, fabs(growth) < 0x1p64 ? (uint64_t)fabs(growth) : UINT64_MAX)
			 .text);
	return words;
}

struct human diff_percent(double before, double after)
{
	struct human words = { "new" };

	if (before > 0)
		snprintf(words.text, sizeof(words.text), "%+.2f%%",
			 (after - before) * 100 / before);
	return words;
}

/* In a sentence, F is the function, C the callee and O its old name. */
static const struct {
	const char *name, *sentence, *outermost;
} kinds[] = {
	[CHANGE_NEW_CALL] = { "new_call", "F now calls C", "C now runs" },
	[CHANGE_GONE_CALL] = { "gone_call", "F no longer calls C", "C no longer runs" },
	[CHANGE_MORE_CALLS] = { "more_calls", "F calls C more often", "C runs more often" },
	[CHANGE_FEWER_CALLS] = { "fewer_calls", "F calls C less often", "C runs less often" },
	[CHANGE_DEARER_CALLS] = { "dearer_calls", "F spends more in C", "C costs more" },
	[CHANGE_CHEAPER_CALLS] = { "cheaper_calls", "F spends less in C", "C costs less" },
	[CHANGE_CODE_GREW] = { "code_grew", "F grew in its own code" },
	[CHANGE_CODE_SHRANK] = { "code_shrank", "F shrank in its own code" },
	[CHANGE_INLINED] = { "inlined", "C is now inlined in F" },
	[CHANGE_NOT_INLINED] = { "not_inlined", "C is no longer inlined in F" },
	[CHANGE_RENAMED] = { "renamed", "O is now named C" },
};

const char *change_kind_name(enum diff_change_kind kind)
{
	return kinds[kind].name;
}

static void add_name(struct text *text, const char *name, size_t width)
{
	if (width)
		display_add_shortened(text, name, width, SHORTEN_SYMBOL);
	else
		text_add(text, name);
}

static void add_subject(struct text *text, const struct diff_change *change, size_t name_width)
{
	bool is_outermost = !*change->function && change->kind < CHANGE_CODE_GREW;

	for (const char *words = is_outermost ? kinds[change->kind].outermost
					      : kinds[change->kind].sentence;
	     *words; words++) {
		if (*words == 'F' && change->inlined) {
			add_name(text, change->inlined, name_width);
			text_add(text, " (inlined in ");
			add_name(text, change->function, name_width);
			text_add_char(text, ')');
		} else if (strchr("FCO", *words)) {
			add_name(text,
				 *words == 'F'	 ? change->function
				 : *words == 'C' ? change->callee
						 : change->old_name,
				 name_width);
		} else {
			text_add_char(text, *words);
		}
	}
}

void change_add_subject(struct text *text, const struct diff_change *change, size_t width)
{
	enum { NARROWEST_NAME = 16, WIDEST_NAME = 256 };
	size_t start = text->length;

	for (size_t name_width = width;; name_width = MIN(name_width, WIDEST_NAME) - 1) {
		add_subject(text, change, name_width);
		if (name_width <= NARROWEST_NAME || text->failed ||
		    display_width(text_string(text) + start) <= width)
			return;
		text->length = start;
	}
}

void change_add_place(struct text *text, const struct diff_change *change)
{
	text_printf(text, "at %s%s:%u", change->is_old_line ? "the old " : "",
		    basename(change->line->file), change->line->line);
}

void change_add_sentence(struct text *text, const struct diff_change *change)
{
	add_subject(text, change, 0);
	if (!change->line)
		return;
	text_add(text, ", ");
	change_add_place(text, change);
}

static struct human per_call(const struct diff_change *change, unsigned side)
{
	double each = (double)change->cost.count[side] / (double)MAX(change->calls[side], 1);
	struct human words = human_count((uint64_t)fmin(round(each), 0x1p63));

	if (each < 100 && fabs(each - round(each)) >= 0.05)
		snprintf(words.text, sizeof(words.text), "%.1f", each);
	return words;
}

static void add_from_to(struct text *text, struct human before, struct human after)
{
	if (!string_equal(before.text, after.text))
		text_printf(text, "from %s to ", before.text);
	text_add(text, after.text);
}

void change_add_figures(struct text *text, const struct diff_event *event,
			const struct diff_change *change)
{
	const uint64_t *calls = change->calls, *samples = change->cost.samples;
	unsigned before = calls[OLD] ? OLD : NEW, after = calls[NEW] ? NEW : OLD;

	if (noise_applies(&event->noise)) {
		add_from_to(text, human_count(samples[OLD]), human_count(samples[NEW]));
		text_add(text, " samples");
	} else if (!calls[before]) {
		add_from_to(text, human_count(change->cost.count[OLD]),
			    human_count(change->cost.count[NEW]));
		text_printf(text, " %s", event->unit);
	} else {
		bool is_whole = change->kind <= CHANGE_GONE_CALL;

		add_from_to(text, human_count(calls[is_whole ? before : OLD]),
			    human_count(calls[is_whole ? after : NEW]));
		text_printf(text, " call%s, ", human_plural(calls[after]));
		add_from_to(text, per_call(change, before), per_call(change, after));
		text_add(text,
			 MAX(calls[OLD], calls[NEW]) > 1 ? " instructions each" : " instructions");
	}
}

void diff_add_totals(struct text *text, const struct diff_event *event)
{
	const uint64_t *total = event->total.count;

	add_from_to(text, diff_amount(event, total[OLD]), diff_amount(event, total[NEW]));
	text_add(text, event->is_traced ? " instructions" : event->is_time ? "" : " events");
	if (total[OLD] == total[NEW])
		text_add(text, " in both");
	else
		text_printf(text, ", %s (%s)%s", diff_growth(event, growth_of(total)).text,
			    diff_percent((double)total[OLD], (double)total[NEW]).text,
			    noise_is_exceeded(&event->noise, &event->total) ? ""
									    : ", within noise");
}
