/* How long the calls of a function took, and why the slow ones were slow. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/browse/view.h"

enum { SLOWEST = 20, POWERS_OF_TWO = 65, BAR_WIDTH = 40, INDENT = 5 };

/* A slow call, or a cause with its slowest call. */
struct finding {
	struct ptd_call call; /* from the start of the recording */
	int32_t tid;
	struct subject subject; /* of a cause: where it lies */
	uint64_t offset;
	const char *text, *details;
	size_t first_line, end_line; /* as last drawn */
};

struct latency {
	struct view view;
	struct ptd_latency figures; /* without its arrays */
	uint64_t calls_by_magnitude[POWERS_OF_TWO];
	VECTOR(struct finding) findings; /* the causes first */
	ptd_recording *recording;	 /* for the worker */
};

static bool is_by(const struct latency *latency, const char *measure)
{
	return selection_has(&latency->view.selection, CHOICE_BY, measure);
}

static struct human human_measure(uint64_t value, bool is_count)
{
	return !value	  ? (struct human){ "-" }
	       : is_count ? human_count(value)
			  : human_duration(value);
}

static struct finding *add_finding(struct latency *latency, struct ptd_call call)
{
	struct finding *finding = SURELY(vector_append(&latency->findings));
	struct ptd_thread thread = { .tid = -1 };
	struct ptd_info info;

	ptd_info(latency->recording, &info, sizeof(info));
	ptd_thread(latency->recording, call.thread, &thread, sizeof(thread));
	call.start_ns -= MIN(call.start_ns, info.first_ns);
	*finding = (struct finding){ call, thread.tid, latency->view.selection.subject, NO_OFFSET };
	return finding;
}

static void add_frame(struct latency *latency, const struct ptd_cause_frame *frame,
		      struct text *text)
{
	text_add(text, subject_of(latency->recording, frame->function).label);
	if (frame->file)
		text_printf(text, " %s:%u", basename(frame->file), frame->line);
}

static void add_cause(struct latency *latency, const struct ptd_cause *cause)
{
	struct finding *finding = add_finding(latency, cause->example);
	bool is_count = latency->figures.causes_by_instructions;
	uint64_t each = cause->excess / MAX(cause->calls, 1);
	AUTO(text_deinit) struct text text = { 0 }, details = { 0 };

	text_printf(&text, "%s %scall%s, +%s%s%s", human_count(cause->calls).text,
		    cause->is_warm_up ? "first " : "", human_plural(cause->calls),
		    human_measure(each, is_count).text, is_count ? " instructions" : "",
		    cause->calls > 1 ? " each" : "");
	if (cause->max_excess > 2 * each)
		text_printf(&text, " (up to +%s)", human_measure(cause->max_excess, is_count).text);
	text_printf(&text, ": %s", cause->text);
	for (uint32_t i = 0; cause->frame_count > 1 && i < cause->frame_count; i++) {
		text_add(&details, i ? " > " : "");
		add_frame(latency, &cause->frames[i], &details);
	}
	if (cause->branch.function) {
		text_printf(&details, "%s the usual path in ",
			    details.length ? "; leaves" : "Leaves");
		add_frame(latency, &cause->branch, &details);
	}
	if (cause->subject < cause->frame_count && cause->frames[cause->subject].function) {
		finding->subject =
			subject_of(latency->recording, cause->frames[cause->subject].function);
		finding->offset = cause->frames[cause->subject].offset;
	}
	finding->text = SURELY(arena_strdup(&latency->view.arena, text_string(&text)));
	finding->details = SURELY(arena_strdup(&latency->view.arena, text_string(&details)));
}

static int take_latency(void *context, const void *items, size_t count)
{
	struct latency *latency = context;
	const struct ptd_latency *figures = items;

	latency->figures = *figures;
	for (uint32_t i = 0; i < figures->bucket_count; i++) {
		uint64_t longest = figures->buckets[i].longest;

		latency->calls_by_magnitude[longest ? 64 - __builtin_clzll(longest) : 0] +=
			figures->buckets[i].calls;
	}
	for (uint32_t i = 0; i < figures->cause_count; i++)
		add_cause(latency, &figures->causes[i]);
	for (uint32_t i = 0; i < figures->slowest_count; i++)
		add_finding(latency, figures->slowest[i]);
	return 0;
}

static int ask(struct view *view, ptd_recording *recording, ptd_query *query)
{
	((struct latency *)view)->recording = recording;
	return ptd_latency(query, SLOWEST, sizeof(struct ptd_latency), take_latency, view);
}

static void add_columns(struct table *table, const char *const *titles)
{
	for (; *titles; titles++)
		table_add_column(table, (struct table_column){ *titles, true });
}

static void draw_figures(const struct latency *latency, struct output *page)
{
	const struct ptd_latency *figures = &latency->figures;
	const uint64_t values[] = { figures->total, figures->p50, figures->p90, figures->p99,
				    figures->max };
	bool is_count = is_by(latency, "instructions");
	AUTO(table_deinit) struct table table = { .indent = 2 };

	add_columns(&table, (const char *const[]){ "Calls",
						   is_count		   ? "Instructions"
						   : is_by(latency, "cpu") ? "On CPU"
									   : "Total",
						   "p50", "p90", "p99", "Max", "Off CPU", NULL });
	table_add(&table, human_count(figures->calls).text);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		table_add(&table, human_measure(values[i], is_count).text);
	table_add(&table, human_measure(figures->off_cpu_ns, false).text);
	table_print(&table, page);
	if (figures->across_gaps || figures->unfinished)
		page_add(page, STYLE_YELLOW,
			 "  Left out: %s across a gap, %s not seen from start to end\n",
			 human_count(figures->across_gaps).text,
			 human_count(figures->unfinished).text);
}

static void draw_histogram(const struct latency *latency, struct output *page)
{
	const uint64_t *calls = latency->calls_by_magnitude;
	AUTO(table_deinit) struct table table = { .indent = 2 };
	AUTO(text_deinit) struct text bar = { 0 };
	uint64_t most = 1, seen = 0;

	for (unsigned i = 0; i < POWERS_OF_TWO; i++)
		most = MAX(most, calls[i]);
	add_columns(&table, (const char *const[]){ "From", "Calls", NULL });
	table_add_column(&table, (struct table_column){ "", .style = STYLE_CYAN });
	for (unsigned i = 0; i < POWERS_OF_TWO && seen < latency->figures.calls; i++) {
		if (!(seen += calls[i]))
			continue;
		text_clear(&bar);
		for (uint64_t cell = 0; cell * most < calls[i] * BAR_WIDTH; cell++)
			text_add(&bar, "█");
		table_add(&table,
			  i ? human_measure(BIT(i - 1), is_by(latency, "instructions")).text : "0");
		table_add(&table, human_measure(calls[i], true).text);
		table_add(&table, text_string(&bar));
	}
	text_add_char(&page->text, '\n');
	table_print(&table, page);
}

static size_t lines_so_far(struct output *page)
{
	return count_lines(text_string(&page->text));
}

static void draw_causes(struct latency *latency, struct output *page)
{
	text_add_char(&page->text, '\n');
	page_add(page, STYLE_BOLD,
		 latency->figures.cause_count ? "Why calls were slow"
					      : "No cause of slow calls stands out");
	text_add_char(&page->text, '\n');
	for (uint32_t i = 0; i < latency->figures.cause_count; i++) {
		struct finding *cause = &latency->findings.items[i];

		cause->first_line = lines_so_far(page);
		text_printf(&page->text, "%*u. ", INDENT - 2, i + 1);
		page_add_wrapped(page, STYLE_PLAIN, INDENT, cause->text);
		page_add_wrapped(page, STYLE_DIM, INDENT, cause->details);
		cause->end_line = lines_so_far(page);
	}
}

static void draw_slowest(struct latency *latency, struct output *page)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };

	text_add_char(&page->text, '\n');
	page_add(page, STYLE_BOLD, "The slowest calls");
	text_add_char(&page->text, '\n');
	add_columns(&table, (const char *const[]){ "Took", "Off CPU", "Instructions", "Cause",
						   "TID", "Began after", NULL });

	size_t line = lines_so_far(page) + 1;

	for (size_t i = latency->figures.cause_count; i < latency->findings.count; i++) {
		struct finding *slow = &latency->findings.items[i];

		slow->first_line = line;
		slow->end_line = ++line;
		table_add(&table, human_measure(slow->call.ns, false).text);
		table_add(&table, human_measure(slow->call.off_cpu_ns, false).text);
		table_add(&table, human_measure(slow->call.instructions, true).text);
		table_add(&table, human_measure(slow->call.cause, true).text);
		table_printf(&table, slow->tid < 0 ? "-" : "%d", slow->tid);
		table_add(&table, human_measure(slow->call.start_ns, false).text);
	}
	table_print(&table, page);
}

static void draw(struct view *view, struct output *page)
{
	struct latency *latency = (struct latency *)view;
	bool is_new = !view->count;

	draw_figures(latency, page);
	if (!latency->figures.calls)
		return;
	draw_causes(latency, page);
	draw_histogram(latency, page);
	draw_slowest(latency, page);
	if (is_new)
		view->cursor =
			latency->figures.cause_count ? latency->findings.items->first_line : 1;
}

static void add_title(const struct view *view, struct text *title)
{
	text_printf(title, "%s (latency)", view->selection.subject.label);
}

static bool take_key(struct view *view, struct browser *browser, struct press press)
{
	const struct finding *finding = NULL;
	struct selection selection = view->selection;

	vector_for_each(each, &((struct latency *)view)->findings)
		if (view->cursor >= each->first_line && view->cursor < each->end_line)
			finding = each;
	if (finding && press.key == 'a') {
		browser_open(browser,
			     source_view_create_at(&selection, finding->subject, finding->offset));
	} else if (finding && (press.key == PRESS_ENTER || press.key == PRESS_RIGHT)) {
		selection.role = "callees";
		selection.chosen[CHOICE_SORT] = NULL;
		selection.chosen[CHOICE_TID] =
			finding->tid < 0 ? NULL : browser_number(browser, finding->tid);
		browser_set_time(browser, &selection, finding->call.start_ns,
				 finding->call.start_ns + finding->call.ns);
		browser_open(browser, view_create(&tree_view, &selection));
	} else {
		return false;
	}
	return true;
}

static void add_command(const struct view *view, struct text *command, const char *files)
{
	text_add(command, " latency");
	selection_add_words(&view->selection, view->kind->options, command);
	text_printf(command, " --top %d%s", SLOWEST, files);
}

static void deinit(struct view *view)
{
	vector_deinit(&((struct latency *)view)->findings);
}

const struct view_kind latency_view = {
	.size = sizeof(struct latency),
	.options = TASK_FILTERS "time by",
	.hints = "Enter that call|a source|w measure|Esc back|? keys",
	.draws_all = true,
	.ask = ask,
	.add_title = add_title,
	.draw = draw,
	.deinit = deinit,
	.take_key = take_key,
	.add_command = add_command,
};
