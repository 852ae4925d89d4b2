/* The list of functions, whose rows unfold into callers or callees, and the whole call tree. */
#include "base/cleanup.h"
#include "cmd/browse/ranking.h"

#define TREE_OPTIONS ALL_FILTERS "sort weight inline own-code recursion callers callees"

struct line {
	struct entry *entry;
	struct ranking *owner; /* of the entry */
	uint32_t level;
};

struct list {
	struct ranking ranking;
	VECTOR(struct line) lines;
	bool unfolds_callers;
	bool unfolds_hot_paths; /* of the tree that is on its way */
};

/* ---- Which lines there are ---- */

static size_t index_of(const struct line *line)
{
	return (size_t)(line->entry - line->owner->entries.items);
}

static bool can_unfold(const struct line *line)
{
	return line->owner->is_tree ? line->entry->end > index_of(line) + 1
				    : line->entry->node.key.function != PTD_NO_FUNCTION;
}

static bool are_same_task(const struct ptd_key *a, const struct ptd_key *b)
{
	return a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu &&
	       strcmp(a->comm ?: "", b->comm ?: "") == 0;
}

static void add_subtree(struct list *list, struct ranking *owner, uint32_t root, uint32_t level)
{
	struct entry *entries = owner->entries.items;

	for (uint32_t i = root; i < entries[root].end;
	     i = entries[i].is_open ? i + 1 : entries[i].end)
		SURELY(vector_push(
			&list->lines,
			(struct line){ &entries[i], owner,
				       level + entries[i].node.depth - entries[root].node.depth }));
}

static void add_unfolded(struct list *list, const struct entry *row)
{
	struct ranking *tree = row->unfolded;

	for (uint32_t i = 0; i < tree->entries.count; i = tree->entries.items[i].end) {
		const struct ptd_key *key = &tree->entries.items[i].node.key;

		if (are_same_task(key, &row->node.key) && key->line == row->node.key.line)
			add_subtree(list, tree, i, 0);
	}
}

static bool finds(struct ranking *ranking, const struct entry *entry, bool has_functions)
{
	const struct ptd_key *key = &entry->node.key;
	const char *const others[] = { key->comm, key->dso, key->file };

	if (!ranking->view.search.length)
		return true;
	if (has_functions)
		return ranking_finds(ranking, entry);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (others[i] && view_finds(&ranking->view, i ? basename(others[i]) : others[i]))
			return true;
	return false;
}

static bool has_functions(const struct ranking *ranking)
{
	return ranking->is_tree || selection_sorts_by(&ranking->view.selection, "symbol");
}

static struct line *line_at_cursor(const struct list *list)
{
	size_t cursor = list->ranking.view.cursor;

	return cursor < list->lines.count ? &list->lines.items[cursor] : NULL;
}

/* Lists the outermost entries that are found, and what is open below them. */
static void lay_out(struct list *list, const struct entry *selected)
{
	struct ranking *ranking = &list->ranking;
	bool by_function = has_functions(ranking);

	list->lines.count = 0;
	for (uint32_t i = 0; i < ranking->entries.count;) {
		struct entry *entry = &ranking->entries.items[i];

		if (!finds(ranking, entry, by_function)) {
			i++;
			continue;
		}
		add_subtree(list, ranking, i, 0);
		if (entry->is_open && entry->unfolded)
			add_unfolded(list, entry);
		i = entry->end;
	}
	ranking->view.count = list->lines.count;
	vector_for_each(line, &list->lines)
		if (line->entry == selected)
			view_go_to(&ranking->view, (size_t)(line - list->lines.items));
}

/* Opens a node, and below it all that has at least a twentieth of its cost. */
static void open_hot_paths(struct ranking *tree, size_t root)
{
	struct entry *entries = tree->entries.items;
	uint64_t least = MAX(ranking_cost(tree, &entries[root].node, true) / 20, 1);

	for (size_t i = root; i < entries[root].end;
	     i = entries[i].is_open ? i + 1 : entries[i].end)
		entries[i].is_open |=
			i == root || ranking_cost(tree, &entries[i].node, true) >= least;
}

static void arrive(struct view *view, const struct view *old)
{
	struct list *list = (struct list *)view;
	const struct line *before = old ? line_at_cursor((const struct list *)old) : NULL;
	const struct entry *same = NULL;

	if (old) {
		text_add_bytes(&view->search, old->search.data, old->search.length);
		list->unfolds_callers = ((const struct list *)old)->unfolds_callers;
	}
	if (!has_functions(&list->ranking))
		view->hints = "Enter narrow to it|s sort|/ filter|Esc back|? keys";
	if (list->ranking.is_tree && list->ranking.entries.count)
		open_hot_paths(&list->ranking, 0);
	else if (before && old->cursor && before->entry->node.key.function)
		vector_for_each(entry, &list->ranking.entries)
			if (!same && entry->node.key.function == before->entry->node.key.function)
				same = entry;
	lay_out(list, same);
}

static bool search(struct view *view)
{
	struct list *list = (struct list *)view;
	const struct line *line = line_at_cursor(list);

	view->cursor = view->top = 0;
	ranking_begin_search(&list->ranking);
	lay_out(list, line && !view->search.length ? line->entry : NULL);
	return view->count;
}

static void deinit(struct view *view)
{
	vector_deinit(&((struct list *)view)->lines);
	ranking_deinit(view);
}

/* ---- Drawing ---- */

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
	bool is_elapsed = strcmp(selection->chosen[CHOICE_WEIGHT] ?: "", "elapsed") == 0;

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

/* The root of what a row unfolds into is the row's function again, with its inclusive cost. */
static bool is_subtotal(const struct list *list, const struct line *line)
{
	return line->owner != &list->ranking && !line->level;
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
		table_add(table, calls || !owner->is_tree ? human_count(calls).text : "-");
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

static void draw(struct view *view, struct output *page)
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

static void add_title(const struct view *view, struct text *title)
{
	const struct ranking *ranking = (const struct ranking *)view;

	text_add(title, ranking_is_of_callers(ranking)		      ? "Callers"
			: ranking->is_tree			      ? "Call tree"
			: has_functions(ranking)		      ? "Functions"
			: selection_sorts_by(&view->selection, "tid") ? "Threads"
								      : "Profile");
	ranking_add_total(ranking, title);
}

/* ---- Keys ---- */

static void take_unfolded(struct view *present, void *row, struct view *view)
{
	struct entry *entry = row;
	struct ranking *tree = (struct ranking *)view;
	const struct line *line = line_at_cursor((struct list *)present);
	const struct entry *selected = line ? line->entry : NULL;

	for (uint32_t i = 0; i < tree->entries.count; i = tree->entries.items[i].end)
		if (((struct list *)present)->unfolds_hot_paths)
			open_hot_paths(tree, i);
		else
			tree->entries.items[i].is_open = true;
	view_take_verdict(present, view); /* it also tells of the stacks */
	view_destroy((struct view *)entry->unfolded);
	entry->unfolded = tree;
	entry->is_open = true;
	lay_out((struct list *)present, selected);
	/* Some of the new lines should show. */
	if (selected == entry && present->cursor > present->top + present->height / 2)
		present->top = present->cursor - present->height / 2;
}

static struct selection selection_for_tree(const struct list *list, const struct entry *entry,
					   bool of_callers)
{
	struct selection selection = list->ranking.view.selection;

	selection.subject = entry->subject;
	selection.role = of_callers ? "callers" : "callees";
	selection.chosen[CHOICE_CALLERS] = selection.chosen[CHOICE_CALLEES] = NULL;
	selection.chosen[CHOICE_EVENT] = list->ranking.view.event;
	return selection;
}

static void set_open(struct list *list, struct browser *browser, struct line *line, bool is_open)
{
	struct entry *entry = line->entry;

	if (is_open && !line->owner->is_tree &&
	    (!entry->unfolded || ranking_is_of_callers(entry->unfolded) != list->unfolds_callers)) {
		struct selection selection = selection_for_tree(list, entry, list->unfolds_callers);

		browser_fetch(browser, view_create(&tree_view, &selection), take_unfolded, entry);
		return;
	}
	entry->is_open = is_open;
	lay_out(list, entry);
}

/* Shows the functions of a row that is a thread, a binary or the like. */
static void narrow_to_row(struct list *list, struct browser *browser, const struct ptd_key *key)
{
	struct selection selection = list->ranking.view.selection;
	const int32_t ids[] = { [CHOICE_PID] = key->tid < 0 ? key->pid : -1, key->tid, key->cpu };

	for (enum choice choice = CHOICE_PID; choice <= CHOICE_CPU; choice++)
		if (ids[choice] >= 0)
			selection.chosen[choice] = browser_number(browser, ids[choice]);
	if (key->comm && key->pid < 0 && key->tid < 0)
		selection.chosen[CHOICE_COMMS] = key->comm;
	if (key->dso && !key->function)
		selection.chosen[CHOICE_DSOS] = basename(key->dso);
	selection.chosen[CHOICE_SORT] = NULL;
	browser_open(browser, view_create(&functions_view, &selection));
}

static struct line *parent_of(const struct list *list, struct line *line)
{
	struct line *above = line;

	while (above > list->lines.items &&
	       above->level + is_subtotal(list, above) >= MAX(line->level, 1))
		above--;
	return above;
}

static void show_callers(struct list *list, struct browser *browser, struct line *line)
{
	if (line->owner->is_tree) {
		struct selection selection = selection_for_tree(list, line->entry, true);

		browser_open(browser, view_create(&tree_view, &selection));
		return;
	}
	list->unfolds_callers = !(line->entry->is_open && line->entry->unfolded &&
				  ranking_is_of_callers(line->entry->unfolded));
	set_open(list, browser, line, true);
}

static void fold_all(struct list *list, struct line *line)
{
	while (line->level || is_subtotal(list, line))
		line--;
	vector_for_each(each, &list->lines)
		each->entry->is_open = is_subtotal(list, each);
	lay_out(list, line->entry);
}

static bool take_key(struct view *view, struct browser *browser, struct press press)
{
	struct list *list = (struct list *)view;
	struct line *line = line_at_cursor(list);

	if (line && is_subtotal(list, line) && press.key != PRESS_RIGHT)
		line = parent_of(list, line);
	if (!line)
		return false;

	struct entry *entry = line->entry;
	bool opens = press.key == PRESS_ENTER || press.key == '+' || press.key == PRESS_RIGHT;

	if (opens || press.key == 'e' || press.key == 'c')
		list->unfolds_hot_paths = press.key == 'e';
	if ((opens && !has_functions(&list->ranking)) ||
	    (press.key == 't' && entry->node.key.tid >= 0 && !view->selection.chosen[CHOICE_TID])) {
		narrow_to_row(list, browser, &entry->node.key);
	} else if (press.key == PRESS_RIGHT && entry->is_open) {
		view->cursor++;
	} else if ((opens || press.key == 'e') && can_unfold(line)) {
		struct ranking *tree = line->owner->is_tree ? line->owner : entry->unfolded;

		if (press.key == 'e' && tree && tree->entries.count)
			open_hot_paths(tree, tree == line->owner ? index_of(line) : 0);
		set_open(list, browser, line, press.key == 'e' || !entry->is_open);
	} else if (press.key == PRESS_LEFT && entry->is_open && can_unfold(line)) {
		set_open(list, browser, line, false);
	} else if (press.key == PRESS_LEFT && line->level) {
		view->cursor = (size_t)(parent_of(list, line) - list->lines.items);
	} else if (press.key == 'c' && entry->node.key.function) {
		show_callers(list, browser, line);
	} else if (press.key == 'C') {
		fold_all(list, line);
	} else {
		return false;
	}
	return true;
}

static struct subject subject(const struct view *view)
{
	const struct line *line = line_at_cursor((const struct list *)view);

	return line ? line->entry->subject : (struct subject){ 0 };
}

/* With the cursor at or in what a row has unfolded into, the command is that of the tree. */
static void add_command(const struct view *view, struct text *command, const char *files)
{
	const struct line *line = line_at_cursor((const struct list *)view);
	const struct ranking *shown = !line ? (const struct ranking *)view
				      : line->entry->is_open && line->entry->unfolded
					      ? line->entry->unfolded
					      : line->owner;
	struct selection selection = shown->view.selection;

	text_add(command, " report");
	if (shown->is_tree && !selection.role && !selection.chosen[CHOICE_CALLERS] &&
	    !selection.chosen[CHOICE_CALLEES])
		text_add(command, " --tree");
	if (shown->view.event)
		selection.chosen[CHOICE_EVENT] = shown->view.event;
	if (strcmp(selection.chosen[CHOICE_RECURSION], "fold") == 0)
		selection.chosen[CHOICE_RECURSION] = NULL;
	selection_add_words(&selection, shown->view.kind->options, command);
	text_printf(command, " --top all%s", files);
	if (shown->view.search.length) {
		AUTO(text_deinit) struct text pattern = { 0 };

		text_add_bytes(&pattern, view->search.data, view->search.length);
		text_add(command, " | grep -iFe");
		command_add_word(command, text_string(&pattern));
	}
}

#define LIST_KIND(taken, question)                                                            \
	{                                                                                     \
		.size = sizeof(struct list), .options = (taken),                              \
		.hints = "Enter unfold|c callers|a source|l latency|f flame|/ filter|? keys", \
		.headings = 1, .ask = (question), .add_title = add_title, .draw = draw,       \
		.arrive = arrive, .deinit = deinit, .take_key = take_key, .subject = subject, \
		.search = search, .add_command = add_command                                  \
	}

const struct view_kind functions_view =
	LIST_KIND(ALL_FILTERS "sort weight inline own-code children", ranking_ask_rows);
const struct view_kind tree_view = LIST_KIND(TREE_OPTIONS, ranking_ask_tree);
