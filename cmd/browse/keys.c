/* The keys that all views share. */
#include <limits.h>
#include <wchar.h>

#include "base/cleanup.h"
#include "cmd/browse/browser.h"
#include "cmd/browse/text.h"

enum { WHEEL_LINES = 3 };

static const struct sorting {
	char key;
	const char *name, *keys, *children;
} sortings[] = {
	{ 's', "self" },
	{ 'c', "with callees", .children = "" },
	{ 'b', "binary", "dso" },
	{ 'p', "process", "comm,pid" },
	{ 't', "thread", "comm,tid,dso,symbol" },
	{ 'u', "CPU", "cpu" },
	{ 'l', "line", "srcline,symbol" },
};

void keys_add_sort_hints(struct text *hints)
{
	for (size_t i = 0; i < ARRAY_SIZE(sortings); i++)
		text_printf(hints, "%s%c %s", i ? "|" : "", sortings[i].key, sortings[i].name);
}

/* Keys that come faster than the answers add up. */
static const struct view *latest_view(const struct browser *browser)
{
	const struct pending *pending = &browser->pending;

	return pending->view && !pending->take ? pending->view : browser_view(browser);
}

static void take_sort_key(struct browser *browser, unsigned key)
{
	struct selection selection = latest_view(browser)->selection;

	browser->prompt = PROMPT_NONE;
	for (const struct sorting *each = sortings; each < sortings + ARRAY_SIZE(sortings);
	     each++) {
		if (key != (unsigned)each->key)
			continue;
		selection.chosen[CHOICE_SORT] = each->keys;
		selection.chosen[CHOICE_CHILDREN] = each->children;
		browser_replace(browser, view_create(&functions_view, &selection));
	}
}

static void search_anew(struct view *view)
{
	view->lacks_match = !view->kind->search(view);
}

/* False if the key is not for the prompt. */
static bool take_search_key(struct browser *browser, unsigned key)
{
	struct view *view = browser_view(browser);
	struct text *search = &view->search;
	char bytes[MB_LEN_MAX];

	if (key == PRESS_ENTER || (key == PRESS_BACKSPACE && !search->length)) {
		browser->prompt = PROMPT_NONE;
		if (view->lacks_match && search->length)
			browser_say(browser, "Nothing matches; Esc ends the search");
		return true;
	}
	if (key == PRESS_ESCAPE || key == CONTROL('C') || key == CONTROL('U')) {
		browser->prompt = key == CONTROL('U') ? PROMPT_SEARCH : PROMPT_NONE;
		text_clear(search);
	} else if (key == PRESS_BACKSPACE) {
		while (--search->length && (search->data[search->length] & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key < PRESS_UP) {
		size_t length = wcrtomb(bytes, (wchar_t)key, &(mbstate_t){ 0 });

		text_add_bytes(search, bytes, length > sizeof(bytes) ? 0 : length);
	} else {
		return false;
	}
	search_anew(view);
	return true;
}

/* The keys of less. */
static unsigned usual_key(unsigned key)
{
	static const unsigned usual[] = {
		['j'] = PRESS_DOWN,
		[CONTROL('N')] = PRESS_DOWN,
		['k'] = PRESS_UP,
		[CONTROL('P')] = PRESS_UP,
		[' '] = PRESS_PAGE_DOWN,
		[CONTROL('F')] = PRESS_PAGE_DOWN,
		['b'] = PRESS_PAGE_UP,
		[CONTROL('B')] = PRESS_PAGE_UP,
		['g'] = PRESS_HOME,
		['<'] = PRESS_HOME,
		['G'] = PRESS_END,
		['>'] = PRESS_END,
		['h'] = '?',
	};

	return key < ARRAY_SIZE(usual) && usual[key] ? usual[key] : key;
}

static bool move_cursor(struct view *view, unsigned key)
{
	ptrdiff_t page = view->height, all = (ptrdiff_t)view->count;
	const struct {
		unsigned key;
		ptrdiff_t lines;
	} moves[] = { { PRESS_DOWN, 1 },
		      { PRESS_UP, -1 },
		      { PRESS_PAGE_DOWN, page },
		      { PRESS_PAGE_UP, -page },
		      { CONTROL('D'), page / 2 },
		      { CONTROL('U'), -page / 2 },
		      { PRESS_END, all },
		      { PRESS_HOME, -all },
		      { PRESS_WHEEL_DOWN, WHEEL_LINES },
		      { PRESS_WHEEL_UP, -WHEEL_LINES } };

	for (size_t i = 0; i < ARRAY_SIZE(moves) && all; i++) {
		if (moves[i].key != key)
			continue;
		view->cursor = (size_t)CLAMP((ptrdiff_t)view->cursor + moves[i].lines, 0, all - 1);
		if (view->kind->hides_cursor || (key != PRESS_DOWN && key != PRESS_UP))
			view->top = (size_t)MAX((ptrdiff_t)view->top + moves[i].lines, 0);
		return true;
	}
	return false;
}

static void go_back(struct browser *browser, bool may_leave)
{
	struct view *view = browser_view(browser);

	if (view->search.length && !may_leave) {
		text_clear(&view->search);
		search_anew(view);
	} else if (browser->views.count > 1) {
		browser_close_view(browser);
	} else {
		browser->is_leaving = may_leave;
	}
}

static void print_command(struct browser *browser)
{
	const struct view *view = browser_view(browser);
	AUTO(text_deinit) struct text command = { 0 };

	text_add(&command, "ptdecode");
	view->kind->add_command(view, &command, browser->files);
	text_printf(&browser->commands, "%s\n", text_string(&command));
	browser_show(browser,
		     text_view_of_command(view, text_string(&command), browser->screen.columns));
}

/* The one after `present` in a ring. The first is the default. */
static const char *next_of(const char *const *values, size_t count, const char *present)
{
	size_t i = count - 1;

	while (i && !(present && strcmp(values[i], present) == 0))
		i--;
	return values[(i + 1) % count];
}

/* A key that changes how the present view counts. False if it is none, or does not apply. */
static bool change_view(struct browser *browser, unsigned key)
{
	static const char *const weights[] = { NULL, "time", "elapsed" };
	static const char *const of_samples[] = { NULL, "elapsed" };
	static const char *const measures[] = { NULL, "cpu", "instructions" };
	const struct view *view = browser_view(browser);
	const struct worker *worker = &browser->worker;
	const struct view_kind *kind = latest_view(browser)->kind;
	struct selection selection = latest_view(browser)->selection;
	const char **chosen = selection.chosen, *options = kind->options;

	if (key == 'w' && options_include(options, CHOICE_BY))
		chosen[CHOICE_BY] = next_of(measures, ARRAY_SIZE(measures), chosen[CHOICE_BY]);
	else if (key == 'w' && options_include(options, CHOICE_WEIGHT))
		chosen[CHOICE_WEIGHT] =
			worker->has_trace
				? next_of(weights, ARRAY_SIZE(weights), chosen[CHOICE_WEIGHT])
				: next_of(of_samples, ARRAY_SIZE(of_samples),
					  chosen[CHOICE_WEIGHT]);
	else if (key == 'I' && options_include(options, CHOICE_INLINE))
		chosen[CHOICE_INLINE] = chosen[CHOICE_INLINE] ? NULL : "";
	else if (key == '\t' && options_include(options, CHOICE_EVENT) && worker->events.count > 1)
		chosen[CHOICE_EVENT] = next_of(worker->events.items, worker->events.count,
					       chosen[CHOICE_EVENT] ?: view->event);
	else if (key == 't' && chosen[CHOICE_TID])
		chosen[CHOICE_TID] = NULL;
	else if (key == 'd' && chosen[CHOICE_DSOS] && options_include(options, CHOICE_DSOS))
		chosen[CHOICE_DSOS] = NULL;
	else
		return false;
	if (key == 'w' && selection_has(&selection, CHOICE_WEIGHT, "elapsed"))
		chosen[CHOICE_EVENT] = NULL;
	browser_replace(browser, view_create(kind, &selection));
	return true;
}

/* A key that leads to another view. */
static void open_view(struct browser *browser, unsigned key)
{
	const struct view *view = browser_view(browser);
	const struct view_kind *kind = NULL;
	struct subject subject =
		view->kind->subject ? view->kind->subject(view) : view->selection.subject;
	struct selection selection =
		(browser->pending.replaces ? latest_view(browser) : view)->selection;
	const char **chosen = selection.chosen;

	if (key == 'd' && subject.dso && options_include(view->kind->options, CHOICE_DSOS)) {
		chosen[CHOICE_DSOS] = basename(subject.dso);
		browser_open(browser, view_create(view->kind, &selection));
		return;
	}
	selection.role = chosen[CHOICE_CALLERS] = chosen[CHOICE_CALLEES] = NULL;
	selection.subject = (struct subject){ 0 };
	if ((key == 'a' || key == 'l' || key == 'c') && !subject.function) {
		browser_say(browser, "Select a known function first");
		return;
	}
	if (key == 'a' || key == 'l' || key == 'c') {
		kind = key == 'a' ? &source_view : key == 'l' ? &latency_view : &tree_view;
		selection.subject = subject;
		selection.role = key == 'c' ? "callers" : "symbols";
		chosen[CHOICE_SORT] = key == 'c' ? NULL : chosen[CHOICE_SORT];
		chosen[CHOICE_EVENT] = view->event;
	} else if (key == 't') {
		kind = &functions_view;
		chosen[CHOICE_SORT] = "comm,pid,tid";
		chosen[CHOICE_CHILDREN] = NULL;
	} else if (key == 'f' || key == 'T' || key == 'z') {
		kind = key == 'f' ? &flame_view : key == 'T' ? &tree_view : &activity_view;
		chosen[CHOICE_SORT] = NULL;
	}
	if (kind && (kind != view->kind || key == 't' || key == 'T'))
		browser_open(browser, view_create(kind, &selection));
	else if (!browser->pending.view && (key == '\t' || (key > ' ' && key <= '~')))
		browser_say(browser, "That key does nothing here; ? lists the keys");
}

static void take_common_key(struct browser *browser, unsigned key)
{
	struct view *view = browser_view(browser);
	bool is_text = view->kind == &text_view;

	if (key == PRESS_ESCAPE || key == PRESS_LEFT || key == PRESS_BACKSPACE || key == 'q' ||
	    (key == PRESS_ENTER && is_text)) {
		go_back(browser, key == 'q');
	} else if (key == '?' && (!is_text || browser->views.count == 1)) {
		browser_show(browser, text_view_of_keys(view));
	} else if (move_cursor(view, key) || is_text) {
		return;
	} else if (key == '/' && view->kind->search) {
		browser->prompt = PROMPT_SEARCH;
		text_clear(&view->search);
		search_anew(view);
	} else if ((key == 'n' || key == 'N') && view->search.length) {
		move_cursor(view, key == 'n' ? PRESS_DOWN : PRESS_UP);
	} else if (key == 's' && latest_view(browser)->kind == &functions_view) {
		browser->prompt = PROMPT_SORT;
	} else if (key == 'P' && view->kind->add_command) {
		print_command(browser);
	} else if (key == 'i') {
		browser_show(browser, text_view_of_verdict(view));
	} else if (!change_view(browser, key)) {
		open_view(browser, key);
	}
}

/* A click selects a line, and one on the selected line stands for Enter. */
static unsigned click(struct view *view, unsigned row)
{
	size_t line = view->top + row, before = view->cursor;

	if (row >= view->height || line >= view->count)
		return PRESS_NOTHING;
	view->cursor = line;
	return line == before ? PRESS_ENTER : PRESS_NOTHING;
}

void keys_take(struct browser *browser, struct press press)
{
	struct view *view = browser_view(browser);
	bool interrupts = press.key == CONTROL('C');

	if (press.key != PRESS_RELEASE)
		text_clear(&browser->message);
	if (browser->prompt == PROMPT_SEARCH && take_search_key(browser, press.key))
		return;
	if (browser->prompt == PROMPT_SORT && press.key != PRESS_HANG_UP) {
		take_sort_key(browser, press.key);
		return;
	}
	if ((interrupts || press.key == PRESS_ESCAPE) && browser->pending.view &&
	    browser->pending.place + 1 == browser->views.count) {
		browser_cancel(browser);
		browser_say(browser, "Cancelled");
		browser->is_leaving = !browser->has_begun;
		return;
	}
	if (interrupts || press.key == 'Q' || press.key == PRESS_HANG_UP) {
		browser->is_leaving = true;
		return;
	}
	press.key = usual_key(press.key);
	press.y -= frame_first_row(browser);
	if (press.key == PRESS_BUTTON && !view->kind->hides_cursor)
		press.key = click(view, press.y);
	if (!view->kind->take_key || !view->kind->take_key(view, browser, press))
		take_common_key(browser, press.key);
}
