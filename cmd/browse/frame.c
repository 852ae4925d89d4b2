/* What is drawn around every view: the verdict and the title above it, and one line below. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/browse/browser.h"
#include "cmd/output/line.h"

enum { VERDICT_LINES = 2, LEAST_ROWS_FOR_VERDICT = 12, BAR_WIDTH = 20 };

static void page_deinit(struct output *page)
{
	text_deinit(&page->text);
}

static struct output page_for(const struct screen *screen)
{
	return (struct output){ .writer.styles = terminal_styles,
				.terminal = { screen->columns, screen->rows, screen->has_colour } };
}

static const char *skip_lines(const char *text, size_t count)
{
	while (count-- && strchr(text, '\n'))
		text = strchr(text, '\n') + 1;
	return text;
}

static unsigned title_row(const struct screen *screen)
{
	return screen->rows >= LEAST_ROWS_FOR_VERDICT ? VERDICT_LINES : 0;
}

unsigned frame_first_row(const struct browser *browser)
{
	return title_row(&browser->screen) + 1 + browser_view(browser)->kind->headings;
}

/* What does not fit is left out: first the folders of the file, and then the last clauses. */
static void add_verdict_line(const char *start, enum style style, struct output *page)
{
	AUTO(text_deinit) struct text copy = { 0 };

	text_add_bytes(&copy, start, strcspn(start, "\n"));

	const char *line = text_string(&copy), *colon = strstr(line, ": ");
	const char *slash = colon ? memrchr(line, '/', (size_t)(colon - line)) : NULL;

	if (slash && display_width(line) > page->terminal.columns)
		line = slash + 1;

	size_t length = display_wrap_length(line, page->terminal.columns);

	page_add(page, style, "%.*s\n", (int)length - (length && line[length - 1] == ','), line);
}

/* It names the options in force as the command line would. */
static void add_title(struct view *view, struct output *page)
{
	AUTO(text_deinit) struct text title = { 0 }, options = { 0 }, warnings = { 0 };
	struct selection selection = view->selection;

	selection.role = selection.chosen[CHOICE_RECURSION] = NULL;
	selection.chosen[CHOICE_EVENT] = view->event;
	view->kind->add_title(view, &title);
	selection_add_words(&selection, view->kind->options, &options);
	if (view->search.length)
		text_printf(&options, " /%s", text_string(&view->search));
	if (view->warning_count)
		text_printf(&warnings, " i: %zu warning%s ", view->warning_count,
			    human_plural(view->warning_count));
	screen_add_fill(&page->text, FILL_TITLE);
	writer_style(&page->writer, STYLE_BOLD);
	line_add_fitted(page, text_string(&title), SHORTEN_SYMBOL,
			warnings.length + options.length);
	writer_style(&page->writer, STYLE_PLAIN);
	screen_add_fill(&page->text, FILL_TITLE);
	text_add_char(&page->text, ' ');
	line_add_fitted(page, text_string(&options), SHORTEN_PATH, warnings.length);
	text_repeat(&page->text, ' ', MAX(line_room(page), warnings.length) - warnings.length);
	screen_add_fill(&page->text, FILL_YELLOW);
	text_add(&page->text, text_string(&warnings));
}

static void draw_head(struct browser *browser)
{
	AUTO(page_deinit) struct output page = page_for(&browser->screen);
	struct view *view = browser_view(browser);
	unsigned last = title_row(&browser->screen);

	if (last) {
		add_verdict_line(view->verdict, STYLE_PLAIN, &page);
		add_verdict_line(skip_lines(view->verdict, 1),
				 view->is_complete ? STYLE_GREEN : STYLE_YELLOW, &page);
	}
	add_title(view, &page);

	const char *line = text_string(&page.text);

	for (unsigned row = 0; row <= last; row++)
		line = screen_put(&browser->screen, row, line, false);
}

static void keep_cursor_in_sight(struct view *view)
{
	size_t last_top = view->count - MIN(view->count, view->height);

	view->cursor = MIN(view->cursor, view->count - MIN(view->count, 1));
	if (!view->kind->hides_cursor)
		view->top = CLAMP(view->top, view->cursor + 1 - MIN(view->cursor + 1, view->height),
				  view->cursor);
	view->top = MIN(view->top, last_top);
}

static void draw_view(struct browser *browser)
{
	struct screen *screen = &browser->screen;
	struct view *view = browser_view(browser);
	const struct view_kind *kind = view->kind;
	AUTO(page_deinit) struct output page = page_for(screen);
	unsigned first = frame_first_row(browser);

	view->height = MAX(screen->rows, first + 2) - first - 1;
	if (view->count)
		keep_cursor_in_sight(view);
	kind->draw(view, &page);

	const char *line = text_string(&page.text);

	for (unsigned row = first - kind->headings; row < first; row++)
		line = screen_put(screen, row, line, false);
	if (kind->draws_all) {
		view->count = count_lines(line);
		keep_cursor_in_sight(view);
		line = skip_lines(line, view->top);
	}
	for (unsigned i = 0; i < view->height; i++)
		line = screen_put(screen, first + i, line,
				  !kind->hides_cursor && view->count &&
					  view->top + i == view->cursor);
}

/* Those that do not fit are left out, but for the last. */
static void add_hints(struct output *page, const char *hints, size_t reserved)
{
	size_t last = strlen(strrchr(hints, '|') ?: hints) + 1;

	for (size_t length; *hints; hints += length + !!hints[length]) {
		size_t key = strcspn(hints, " ");

		length = strcspn(hints, "|");
		if (hints[length] && length + 2 + last + reserved > line_room(page))
			continue;
		page_add(page, STYLE_BOLD, "%.*s", (int)key, hints);
		page_add(page, STYLE_DIM, "%.*s  ", (int)(length - key), hints + key);
	}
}

static void add_progress(const struct browser *browser, struct output *page)
{
	unsigned percent =
		browser->pending.view == browser->worker.view ? browser->worker.percent_done : 0;

	text_add(&page->text, "Working ");
	writer_style(&page->writer, STYLE_CYAN);
	for (unsigned i = 0; i < BAR_WIDTH; i++)
		text_add(&page->text, i * 100 < percent * BAR_WIDTH ? "█" : "─");
	page_add(page, STYLE_PLAIN, " %3u%%  %.1f s  ", percent,
		 (double)browser_waited_ms(browser) / 1000);
	add_hints(page, "Esc cancels", 0);
}

static void add_hints_and_place(const struct view *view, struct output *page)
{
	AUTO(text_deinit) struct text place = { 0 };

	if (view->count && !view->kind->hides_cursor)
		text_printf(&place, "%s/%s", human_count(view->cursor + 1).text,
			    human_count(view->count).text);
	add_hints(page, view->hints, place.length);
	text_repeat(&page->text, ' ', MAX(line_room(page), place.length) - place.length);
	page_add(page, STYLE_DIM, "%s", text_string(&place));
}

/* A long message takes as many rows as it needs. */
static void draw_foot(struct browser *browser)
{
	AUTO(page_deinit) struct output page = page_for(&browser->screen);
	AUTO(text_deinit) struct text hints = { 0 };
	struct view *view = browser_view(browser);

	if (browser->prompt == PROMPT_SEARCH) {
		text_add_char(&page.text, '/');
		writer_style(&page.writer, view->lacks_match ? STYLE_RED : STYLE_PLAIN);
		line_add_fitted(&page, text_string(&view->search), SHORTEN_PATH, 1);
	} else if (browser->prompt == PROMPT_SORT) {
		keys_add_sort_hints(&hints);
		text_add(&page.text, "Sort: ");
		add_hints(&page, text_string(&hints), 0);
	} else if (browser->message.length) {
		page_add_wrapped(&page, STYLE_YELLOW, 0, text_string(&browser->message));
	} else if (browser->pending.view) {
		add_progress(browser, &page);
	} else {
		add_hints_and_place(view, &page);
	}

	const char *line = text_string(&page.text);
	unsigned rows = browser->screen.rows;

	for (unsigned row = rows - (unsigned)CLAMP(count_lines(line), 1, rows); row < rows; row++)
		line = screen_put(&browser->screen, row, line, false);
}

void frame_draw(struct browser *browser)
{
	screen_clear(&browser->screen);
	draw_head(browser);
	draw_view(browser);
	draw_foot(browser);
	screen_show(&browser->screen, browser->prompt == PROMPT_SEARCH);
}
