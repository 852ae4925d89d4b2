#include "cmd/browse/list.h"

#include "base/cleanup.h"
#include "cmd/output/shell.h"

/* ---- Which lines there are ---- */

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
	if (selection_has(&selection, CHOICE_RECURSION, "fold"))
		selection.chosen[CHOICE_RECURSION] = NULL;
	selection_add_words(&selection, shown->view.kind->options, command);
	text_printf(command, " --top all%s", files);
	if (shown->view.search.length) {
		AUTO(text_deinit) struct text pattern = { 0 };

		text_add_bytes(&pattern, view->search.data, view->search.length);
		text_add(command, " | grep -iFe");
		shell_add_word(command, text_string(&pattern));
	}
}

#define LIST_KIND(taken, question)                                                                \
	{                                                                                         \
		.size = sizeof(struct list), .options = (taken),                                  \
		.hints = "Enter unfold|c callers|a source|l latency|f flame|/ filter|? keys",     \
		.headings = 1, .ask = (question), .add_title = list_add_title, .draw = list_draw, \
		.arrive = arrive, .deinit = deinit, .take_key = take_key, .subject = subject,     \
		.search = search, .add_command = add_command                                      \
	}

const struct view_kind functions_view =
	LIST_KIND(ALL_FILTERS "sort weight inline own-code children", ranking_ask_rows);
const struct view_kind tree_view = LIST_KIND(
	ALL_FILTERS "sort weight inline own-code recursion callers callees", ranking_ask_tree);
