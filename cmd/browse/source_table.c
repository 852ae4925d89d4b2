/* The rows of a listing that are on the screen. */
#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/browse/source.h"
#include "cmd/output/line.h"

enum { SHARE_WIDTH = 7 };

static bool is_traced(const struct source *source)
{
	return source->listing.counts == PTD_COUNTS_TRACED;
}

static const char *count_title(const struct source *source)
{
	return !is_traced(source)	     ? "Samples"
	       : source->mode == SOURCE_ONLY ? "Instructions"
					     : "Runs";
}

static int count_width(const struct source *source)
{
	return (int)MAX(strlen(count_title(source)), strlen(human_count(source->most).text));
}

static int address_width(const struct source *source)
{
	uint64_t last = vector_last(&source->instructions)->listed.address;

	return MAX((67 - __builtin_clzll(last | 1)) / 4, (int)strlen("Address"));
}

static void add_counts(const struct source *source, uint64_t cost, uint64_t count, uint64_t samples,
		       struct output *page)
{
	count = is_traced(source) ? count : samples;
	page_add(page, style_of_share(cost, source->listing.cost), "%*s  %*s  ", SHARE_WIDTH,
		 cost ? human_percent(cost, source->listing.cost).text : "", count_width(source),
		 count ? human_count(count).text : "-");
}

/* Of the columns before the arrows. */
static size_t margin_width(const struct source *source)
{
	return (size_t)(SHARE_WIDTH + count_width(source) + address_width(source)) + 5;
}

static void draw_line_alone(const struct source *source, const struct ptd_listed_line *line,
			    struct output *page)
{
	if (line->has_code)
		add_counts(source, line->cost, line->count, line->samples, page);
	else
		text_repeat(&page->text, ' ', (size_t)(SHARE_WIDTH + count_width(source)) + 4);
	page_add(page, STYLE_DIM, line->file ? "%5u  " : "(no line)", line->line);
	text_add(&page->text, line->text);
}

static void draw_line_above(const struct source *source, const struct row *row, struct output *page)
{
	const struct ptd_listed_line *line = &source->lines.items[row->line];
	AUTO(text_deinit) struct text place = { 0 }, fitted = { 0 };

	text_printf(&place, line->file ? "%s:%u " : "(no line) ", line->file, line->line);
	display_add_fitted(&fitted, text_string(&place), margin_width(source), SHORTEN_PATH);
	text_repeat(&page->text, ' ', margin_width(source) - display_width(text_string(&fitted)));
	page_add(page, STYLE_CYAN, "%s", text_string(&fitted));
	arrows_add_above(&source->arrows, row->instruction, &page->text);
	page_add(page, STYLE_CYAN, " %s", line->text + strspn(line->text, " "));
}

static void draw_target(const struct source *source, const struct row *row, struct output *page)
{
	const struct instruction *from = &source->instructions.items[row->instruction];
	const struct target *target = &from->targets[row->target];
	uint32_t inner = source_inner_target(source, target);

	text_repeat(&page->text, ' ', margin_width(source));
	arrows_add_above(&source->arrows, row->instruction + 1, &page->text);
	page_add(page, STYLE_DIM, "     %s to ", human_count(target->count).text);
	if (inner != NONE && !(from->listed.flags & PTD_INSTRUCTION_CALL))
		text_printf(&page->text, "0x%" PRIx64, listed_at(source, inner)->address);
	else
		line_add_fitted(page, target->subject.label, SHORTEN_SYMBOL, 0);
}

static void draw_instruction(const struct source *source, uint32_t index, struct output *page)
{
	const struct instruction *each = &source->instructions.items[index];
	const struct ptd_instruction *listed = &each->listed;

	add_counts(source, listed->cost, listed->count, listed->samples, page);
	page_add(page, STYLE_DIM, "%*" PRIx64 " ", address_width(source), listed->address);
	arrows_add_at(&source->arrows, index, &page->text);
	page_add(page,
		 is_traced(source) && !listed->count	? STYLE_DIM
		 : listed->flags & PTD_INSTRUCTION_CALL ? STYLE_BOLD
							: STYLE_PLAIN,
		 "   %s", listed->text);
	if (listed->target_count && !(listed->flags & PTD_INSTRUCTION_INDIRECT) &&
	    each->targets->subject.function &&
	    (listed->flags & PTD_INSTRUCTION_CALL ||
	     source_inner_target(source, each->targets) == NONE)) {
		text_add(&page->text, " <");
		line_add_fitted(page, each->targets->subject.name, SHORTEN_SYMBOL, 1);
		text_add_char(&page->text, '>');
	}
	if (listed->flags & PTD_INSTRUCTION_CONDITIONAL && listed->count && listed->target_count)
		page_add(page, STYLE_DIM, "  %s taken",
			 human_percent(MIN(each->targets->count, listed->count), listed->count)
				 .text);
}

void source_draw(struct view *view, struct output *page)
{
	const struct source *source = (struct source *)view;

	if (!view->count)
		return;
	page_add(page, STYLE_BOLD, "%*s  %*s  ", SHARE_WIDTH, "Share", count_width(source),
		 count_title(source));
	if (source->mode == SOURCE_ONLY)
		page_add(page, STYLE_BOLD, " Line  %s\n",
			 source->lines.items[view->cursor].file ?: "");
	else
		page_add(page, STYLE_BOLD, "%*s %*s   Instruction\n", address_width(source),
			 "Address", (int)arrows_width(&source->arrows), "");
	for (size_t i = view->top; i < MIN(view->count, view->top + view->height); i++) {
		const struct row *row = &source->rows.items[i];

		if (source->mode == SOURCE_ONLY)
			draw_line_alone(source, &source->lines.items[row->line], page);
		else if (row->line != NONE)
			draw_line_above(source, row, page);
		else if (row->target != NONE)
			draw_target(source, row, page);
		else
			draw_instruction(source, row->instruction, page);
		text_add_char(&page->text, '\n');
	}
}

void source_add_title(const struct view *view, struct text *title)
{
	const struct source *source = (const struct source *)view;
	uint64_t amount = is_traced(source) ? source->listing.cost : source->listing.samples;

	text_printf(title, "%s (%s%s %s%s)", view->selection.subject.label,
		    view->selection.subject.is_inlined ? "inlined, " : "", human_count(amount).text,
		    is_traced(source) ? "instruction" : "sample", human_plural(amount));
}
