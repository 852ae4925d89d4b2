/* The lines of a list that are on the screen, in the columns of report. */
#include "base/cleanup.h"
#include "cmd/browse/list.h"

static bool is_inclusive(const struct ranking *ranking)
{
	return ranking->is_tree || ranking->view.selection.chosen[CHOICE_CHILDREN];
}

/* The samples of a row are its own, and would pass for inclusive ones. */
static bool shows_calls(const struct ranking *ranking)
{
	return ranking->is_traced || ranking->is_tree || !is_inclusive(ranking);
}

static void add_number_column(struct table *table, const char *title, size_t width, unsigned drop)
{
	table_add_column(table, (struct table_column){ title, true, .drop_order = drop,
						       .least_width = width });
}

static void add_columns(struct table *table, const struct ranking *ranking)
{
	const struct selection *selection = &ranking->view.selection;
	size_t of_count =
		strlen(human_count(MAX(ranking->total.self, ranking->total.inclusive)).text);
	size_t of_time = strlen("1.00 ms"), of_share = strlen("100.00%");
	bool is_time = ranking_counts_time(ranking);
	bool is_elapsed = selection_has(selection, CHOICE_WEIGHT, "elapsed");

	add_number_column(table,
			  is_inclusive(ranking) ? "Inclusive"
			  : is_elapsed		? "Elapsed"
			  : is_time		? "Time"
			  : ranking->is_traced	? "Instructions"
						: "Events",
			  is_time ? of_time : of_count, 0);
	add_number_column(table, "Share", of_share, 0);
	if (is_inclusive(ranking) && !ranking_is_of_callers(ranking))
		add_number_column(table, "Self", of_share, 3);
	if (shows_calls(ranking))
		add_number_column(table, ranking->is_traced ? "Calls" : "Samples",
				  strlen(human_count(ranking->most_calls).text), 0);
	if (ranking->total.flags & PTD_ROW_TIMED)
		add_number_column(table, ranking->by_time ? "Instructions" : "Time",
				  ranking->by_time ? of_count : of_time, 1);
	if (selection_sorts_by(selection, "comm"))
		table_add_column(table, (struct table_column){ "Command", .shortening = SHORTEN_END,
							       .least_width = 15 });
	if (selection_sorts_by(selection, "pid"))
		add_number_column(table, "PID", 0, 0);
	if (selection_sorts_by(selection, "tid"))
		add_number_column(table, "TID", 0, 0);
	if (selection_sorts_by(selection, "cpu"))
		add_number_column(table, "CPU", 0, 0);
	if (ranking->is_tree || selection_sorts_by(selection, "dso"))
		table_add_column(table,
				 (struct table_column){ "Binary", false, SHORTEN_END, STYLE_DIM, 2,
							ranking->longest_dso });
	if (selection_sorts_by(selection, "srcline"))
		table_add_column(table, (struct table_column){ "Line", .shortening = SHORTEN_PATH,
							       .least_width = 24 });
	if (has_functions(ranking))
		table_add_column(table,
				 (struct table_column){ "Function", .shortening = SHORTEN_SYMBOL,
							.least_width = ranking->longest_label });
}

static void add_id(struct table *table, const struct ranking *ranking, const char *key, int32_t id)
{
	if (selection_sorts_by(&ranking->view.selection, key))
		table_printf(table, id < 0 ? "-" : "%d", id);
}

static void add_name(struct table *table, const struct list *list, const struct line *line)
{
	AUTO(text_deinit) struct text name = { 0 };
	bool is_caller = ranking_is_of_callers(line->owner);

	if (is_subtotal(list, line)) {
		table_printf(table, "  %s",
			     can_unfold(line) ? is_caller ? "in all, by caller (c: callees)"
							  : "in all, with callees (c: callers)"
			     : is_caller      ? "no known caller (c: callees)"
					      : "no known callee (c: callers)");
		table_style_last(table, STYLE_CYAN);
		return;
	}
	text_repeat(&name, ' ', 2 * (size_t)line->level);
	text_add(&name, !can_unfold(line) ? "  " : line->entry->is_open ? "- " : "+ ");
	ranking_add_name(line->owner, line->entry, &name);
	table_add(table, text_string(&name));
}

static void add_line(struct table *table, const struct list *list, const struct line *line)
{
	const struct ranking *ranking = &list->ranking, *owner = line->owner;
	const struct selection *selection = &ranking->view.selection;
	const struct ptd_node *node = &line->entry->node;
	bool inclusive = is_inclusive(owner);
	uint64_t cost = ranking_cost(owner, node, inclusive), whole = ranking_whole(owner);
	uint64_t calls = ranking->is_traced ? node->calls : node->samples;
	bool is_counted =
		!owner->is_tree && !line->entry->subject.is_inlined && !entry_is_wait(line->entry);
	uint64_t count = inclusive ? node->inclusive : node->self;
	uint64_t ns = inclusive ? node->inclusive_ns : node->self_ns;

	table_add(table, ranking_human(owner, cost).text);
	table_add(table, human_percent(cost, whole).text);
	table_style_last(table, style_of_share(cost, whole));
	if (is_inclusive(ranking) && !ranking_is_of_callers(ranking))
		table_add(table,
			  ranking_is_of_callers(owner)
				  ? ""
				  : human_percent(ranking_cost(owner, node, false), whole).text);
	if (shows_calls(ranking))
		table_add(table, calls || is_counted ? human_count(calls).text : "-");
	if (ranking->total.flags & PTD_ROW_TIMED)
		table_add(table, !(ranking->by_time ? count : ns) ? "-"
				 : ranking->by_time		  ? human_count(count).text
								  : human_duration(ns).text);
	if (selection_sorts_by(selection, "comm"))
		table_add(table, node->key.comm ?: "[unknown]");
	add_id(table, ranking, "pid", node->key.pid);
	add_id(table, ranking, "tid", node->key.tid);
	add_id(table, ranking, "cpu", node->key.cpu);
	if (ranking->is_tree || selection_sorts_by(selection, "dso"))
		table_add(table, basename(node->key.dso ?: "[unknown]"));
	if (selection_sorts_by(selection, "srcline"))
		table_printf(table, node->key.file ? "%s:%u" : "%s",
			     basename(node->key.file ?: "[unknown]"), node->key.line);
	if (has_functions(ranking))
		add_name(table, list, line);
}

void list_draw(struct view *view, struct output *page)
{
	const struct list *list = (struct list *)view;
	AUTO(table_deinit) struct table table = { 0 };

	if (!list->ranking.entries.count) {
		text_add(&page->text, "\nNothing passes the filters.\n");
		return;
	}
	add_columns(&table, &list->ranking);
	for (size_t i = view->top; i < MIN(view->count, view->top + view->height); i++)
		add_line(&table, list, &list->lines.items[i]);
	table_print(&table, page);
}

void list_add_title(const struct view *view, struct text *title)
{
	const struct ranking *ranking = (const struct ranking *)view;

	text_add(title, ranking_is_of_callers(ranking)		      ? "Callers"
			: ranking->is_tree			      ? "Call tree"
			: has_functions(ranking)		      ? "Functions"
			: selection_sorts_by(&view->selection, "tid") ? "Threads"
								      : "Profile");
	ranking_add_total(ranking, title);
}
