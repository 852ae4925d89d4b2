#include "cmd/browse/browser.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/monotonic.h"
#include "cmd/browse/text.h"

/* While the worker is busy: how often it is looked at, and how often its progress is drawn. */
enum { POLL_MS = 2, REDRAW_MS = 100 };

uint64_t browser_waited_ms(const struct browser *browser)
{
	return monotonic_ms() - browser->pending.since_ms;
}

void browser_say(struct browser *browser, const char *message)
{
	text_clear(&browser->message);
	display_add(&browser->message, message);
}

const char *browser_number(struct browser *browser, int32_t number)
{
	return SURELY(arena_printf(&browser->strings, "%d", number));
}

void browser_set_time(struct browser *browser, struct selection *selection, uint64_t from,
		      uint64_t to)
{
	enum { MS = 1000000 };

	selection->from = from;
	selection->to = to;
	selection->chosen[CHOICE_TIME] = SURELY(arena_printf(
		&browser->strings, "+%" PRIu64 ".%06" PRIu64 "ms,+%" PRIu64 ".%06" PRIu64 "ms",
		from / MS, from % MS, to / MS, to % MS));
}

/* A view that the worker has begun is destroyed when it comes back. */
void browser_cancel(struct browser *browser)
{
	if (browser->pending.view && browser->pending.view == browser->worker.view)
		worker_cancel(&browser->worker);
	else
		view_destroy(browser->pending.view);
	browser->pending.view = NULL;
}

static void set_pending(struct browser *browser, struct pending pending)
{
	browser_cancel(browser);
	pending.place = browser->views.count - 1;
	pending.since_ms = monotonic_ms();
	browser->pending = pending;
}

void browser_open(struct browser *browser, struct view *view)
{
	set_pending(browser, (struct pending){ view });
}

void browser_replace(struct browser *browser, struct view *view)
{
	const struct pending *last = &browser->pending;

	set_pending(browser, (struct pending){ view, .replaces = !last->view || last->take ||
								 last->replaces });
}

void browser_fetch(struct browser *browser, struct view *view,
		   void (*take)(struct view *present, void *context, struct view *view),
		   void *context)
{
	set_pending(browser, (struct pending){ view, .take = take, .context = context });
}

void browser_show(struct browser *browser, struct view *view)
{
	SURELY(vector_push(&browser->views, view));
}

void browser_close_view(struct browser *browser)
{
	view_destroy(browser->views.items[--browser->views.count]);
	if (browser->pending.place >= browser->views.count)
		browser_cancel(browser);
}

void browser_narrow_time(struct browser *browser, uint64_t from, uint64_t to)
{
	browser_close_view(browser);

	const struct view *below = browser_view(browser);
	struct selection selection = below->selection;

	browser_set_time(browser, &selection, from, to);
	browser_open(browser, view_create(below->kind, &selection));
}

static void deliver(struct browser *browser, struct pending pending)
{
	struct view *view = pending.view, **asker = &browser->views.items[pending.place];

	if (pending.take) {
		pending.take(*asker, pending.context, view);
		return;
	}
	view->height = (*asker)->height;
	if (!*view->verdict)
		view_take_verdict(view, *asker);
	if (view->kind->arrive)
		view->kind->arrive(view, pending.replaces && (*asker)->kind == view->kind ? *asker
											  : NULL);
	if (pending.replaces) {
		view_destroy(*asker);
		*asker = view;
	} else {
		/* Such as the list of keys. A view must lie on the one that it was opened from. */
		while (browser_view(browser) != *asker)
			browser_close_view(browser);
		browser->prompt = PROMPT_NONE;
		browser_show(browser, view);
	}
	browser->has_begun = true;
}

static void pass_on_warnings(const char *lines, struct output *out)
{
	for (size_t length; (length = strcspn(lines, "\n")); lines += length + 1)
		writer_warn(&out->writer, "%.*s", (int)length, lines);
}

/* Takes a view from the worker. Returns it if it was to be the first, and could not be filled. */
static struct view *collect(struct browser *browser, struct view *view, struct error *err)
{
	const struct ptd_error *error = &browser->worker.error;
	struct pending pending = browser->pending;

	if (view == pending.view) {
		browser->pending.view = NULL;
		if (!error->code) {
			deliver(browser, pending);
			return NULL;
		}
		error_format(err, (enum error_code)(-error->code), "%s", error->message);
		error_format_hint(err, "%s", error->hint);
		if (!browser->has_begun)
			return view;
		browser_say(browser, error_text(err).text);
	}
	view_destroy(view);
	return NULL;
}

/* Returns the first view if that could not be filled. */
static struct view *run_until_left(struct browser *browser, struct error *err)
{
	struct view *failed = NULL;
	uint64_t drawn_ms = 0;

	for (bool is_stale = true; !browser->is_leaving && !failed;) {
		if (browser->pending.view && !browser->worker.view)
			worker_start(&browser->worker, browser->pending.view);
		if (is_stale || !browser->worker.view || monotonic_ms() >= drawn_ms + REDRAW_MS) {
			frame_draw(browser);
			drawn_ms = monotonic_ms();
		}

		struct press press =
			screen_read(&browser->screen, browser->worker.view ? POLL_MS : -1);

		if (press.key)
			keys_take(browser, press);

		struct view *filled = worker_collect(&browser->worker);

		if (filled)
			failed = collect(browser, filled, err);
		is_stale = filled || press.key;
	}
	return failed;
}

bool browser_run(struct browser *browser, struct view *first, struct output *out, struct error *err)
{
	browser_show(browser, text_view_blank(first));
	browser_replace(browser, first);
	if (!screen_init(&browser->screen, terminal_of(STDOUT_FILENO).colour, err))
		return false;

	struct view *failed = run_until_left(browser, err);

	screen_deinit(&browser->screen);
	text_add(&out->text, text_string(&browser->commands));
	if (failed)
		pass_on_warnings(failed->warnings, out);
	view_destroy(failed);
	return !failed;
}

void browser_deinit(struct browser *browser)
{
	browser_cancel(browser);
	while (browser->views.count)
		browser_close_view(browser);
	vector_deinit(&browser->views);
	worker_deinit(&browser->worker);
	arena_deinit(&browser->strings);
	text_deinit(&browser->message);
	text_deinit(&browser->commands);
}
