/* The strip of activity, on which a stretch of time is chosen. */
#include "base/format/human.h"
#include "cmd/browse/view.h"

enum { BUCKETS = 16384, TALLEST = 8, EIGHTHS = 8, LONG_STEP = 8 };

/* Places are fractions of the window, so that they outlast a change of size. */
struct activity {
	struct view view;
	uint64_t buckets[BUCKETS]; /* busy nanoseconds */
	uint64_t from, span;
	double cursor, mark;
	bool has_mark;
	unsigned columns;
};

static int take_activity(void *context, const void *items, size_t count)
{
	struct activity *activity = context;

	memcpy(activity->buckets, ((const struct ptd_activity *)items)->buckets,
	       sizeof(activity->buckets));
	return 0;
}

static int ask(struct view *view, ptd_recording *recording, ptd_query *query)
{
	struct activity *activity = (struct activity *)view;
	struct ptd_info info;

	ptd_info(recording, &info, sizeof(info));
	activity->from = view->selection.from;
	activity->span = (view->selection.to ?: info.last_ns - info.first_ns) - activity->from;
	ptd_query_time(query, info.first_ns + activity->from,
		       info.first_ns + activity->from + activity->span);
	return ptd_activity(query, PTD_BY_NOTHING, BUCKETS, sizeof(struct ptd_activity),
			    take_activity, view);
}

static unsigned column_of(const struct activity *activity, double place)
{
	return (unsigned)(place * activity->columns);
}

/* Of the left edge of a column. */
static uint64_t time_of(const struct activity *activity, unsigned column)
{
	return activity->from + (uint64_t)((double)activity->span * column / activity->columns);
}

/* How many CPUs were busy in some columns, on average. */
static double load_of(const struct activity *activity, unsigned first, unsigned end)
{
	size_t from = first * BUCKETS / activity->columns, to = end * BUCKETS / activity->columns;
	double busy = 0, span = (double)activity->span * (double)(to - from) / BUCKETS;

	while (from < to)
		busy += (double)activity->buckets[from++];
	return busy / MAX(span, 1e-9);
}

static void find_stretch(const struct activity *activity, unsigned *first, unsigned *end)
{
	double mark = activity->has_mark ? activity->mark : activity->cursor;

	*first = column_of(activity, MIN(activity->cursor, mark));
	*end = column_of(activity, MAX(activity->cursor, mark)) + 1;
}

static void draw(struct view *view, struct output *page)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	struct activity *activity = (struct activity *)view;
	unsigned columns = activity->columns = page->terminal.columns, first, end;
	unsigned height = CLAMP(view->height - MIN(view->height, 5), 1, TALLEST);
	double peak = 0;

	find_stretch(activity, &first, &end);
	for (unsigned x = 0; x < columns; x++)
		peak = MAX(peak, load_of(activity, x, x + 1));
	page_add(page, STYLE_DIM, "Busy CPUs, up to %.2f\n", peak);
	for (unsigned row = height; row--; text_add_char(&page->text, '\n')) {
		for (unsigned x = 0; x < columns; x++) {
			double eighths =
				load_of(activity, x, x + 1) / MAX(peak, 1e-9) * height * EIGHTHS;

			page_add(page, x >= first && x < end ? STYLE_YELLOW : STYLE_CYAN, "%s",
				 blocks[CLAMP((int)(eighths + 0.99) - (int)row * EIGHTHS, 0,
					      EIGHTHS)]);
		}
	}
	for (unsigned x = 0; x < columns; x++)
		text_add(&page->text, x >= first && x < end ? "^" : "─");
	page_add(page, STYLE_DIM, "\n%-10s%*s\n\n", human_duration(time_of(activity, 0)).text,
		 (int)columns - 10, human_duration(time_of(activity, columns)).text);
	text_printf(&page->text, "From %s to %s after the start, %.2f CPUs were busy\n",
		    human_duration(time_of(activity, first)).text,
		    human_duration(time_of(activity, end)).text, load_of(activity, first, end));
}

static void add_title(const struct view *view, struct text *title)
{
	text_add(title, "Choose a stretch of time");
}

static bool take_key(struct view *view, struct browser *browser, struct press press)
{
	struct activity *activity = (struct activity *)view;
	int column = (int)column_of(activity, activity->cursor), last = (int)activity->columns - 1;
	unsigned first, end;

	find_stretch(activity, &first, &end);
	if (press.key == PRESS_ENTER) {
		browser_narrow_time(browser, time_of(activity, first), time_of(activity, end));
		return true;
	}
	if (press.key == PRESS_LEFT || press.key == PRESS_RIGHT)
		column += press.key == PRESS_LEFT ? -1 : 1;
	else if (press.key == PRESS_UP || press.key == PRESS_DOWN)
		column += press.key == PRESS_UP ? -LONG_STEP : LONG_STEP;
	else if (press.key == PRESS_HOME || press.key == PRESS_END)
		column = press.key == PRESS_HOME ? 0 : last;
	else if (press.key == PRESS_BUTTON || press.key == PRESS_RELEASE)
		column = (int)press.x;
	else if (press.key != 'm')
		return false;
	activity->cursor = (CLAMP(column, 0, last) + 0.5) / activity->columns;
	if (press.key == 'm' || press.key == PRESS_BUTTON) {
		activity->has_mark = press.key == PRESS_BUTTON || !activity->has_mark;
		activity->mark = activity->cursor;
	}
	return true;
}

const struct view_kind activity_view = {
	.size = sizeof(struct activity),
	.options = TASK_FILTERS,
	.hints = "Arrows move|m mark one end|Enter narrow|Esc back|? keys",
	.hides_cursor = true,
	.ask = ask,
	.add_title = add_title,
	.draw = draw,
	.take_key = take_key,
};
