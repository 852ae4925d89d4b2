/* Where the growth of a comparison enters: in sentences, and as a tree. */
#include "base/cleanup.h"
#include "cmd/text/columns.h"
#include "cmd/text/diff.h"

enum { CHANGES_BY_DEFAULT = 5, MOVES_BY_DEFAULT = 3, CALLERS_SHOWN = 3 };

static size_t count_of(const struct changes *changes, bool are_moves)
{
	return are_moves ? changes->move_count : changes->count - changes->move_count;
}

/* Its rank is among the changes, or among the moves. */
static bool is_shown(const struct changes *changes, const struct change *change, uint64_t top)
{
	size_t rank = (size_t)(change - changes->items);

	if (change_is_move(change))
		return rank - count_of(changes, false) < (top ?: MOVES_BY_DEFAULT);
	return rank < (top ?: CHANGES_BY_DEFAULT);
}

static void add_callers(struct text *text, const struct call_paths *paths,
			const struct change *change)
{
	const struct call_path *nodes = paths->nodes.items;
	uint32_t at = nodes[change->path].parent;

	/* What calls main is the same in every program. */
	for (unsigned count = 0; at != ROOT_PATH && count < CALLERS_SHOWN;
	     count++, at = nodes[at].parent) {
		if (*nodes[at].name == '_' || string_equal(nodes[change->path].name, "main"))
			return;
		text_add(text, count ? " < " : "; from ");
		text_add(text, nodes[at].name);
		if (string_equal(nodes[at].name, "main"))
			return;
	}
}

void diff_print_changes(struct output *out, const struct diff_event *event, uint64_t top)
{
	const struct changes *changes = &event->changes;
	AUTO(table_deinit) struct table table = { 0 };
	AUTO(text_deinit) struct text line = { 0 };
	size_t hidden = 0, indent = 0, columns = out->terminal.columns;

	vector_for_each(change, changes)
		indent = MAX(indent, strlen(diff_growth(event, change->amount).text) + 2);
	table_add_column(&table, (struct table_column){ .align_right = true });
	table_add_column(&table, (struct table_column){ .shortening = SHORTEN_END });
	vector_for_each(change, changes) {
		if (!is_shown(changes, change, top)) {
			hidden++;
			continue;
		}
		table_add(&table, diff_growth(event, change->amount).text);
		table_style_last(&table, change_is_move(change) ? STYLE_DIM
					 : change->amount > 0	? STYLE_RED
								: STYLE_GREEN);
		text_clear(&line);
		text_add(&line, change_is_move(change) ? "no change: " : "");
		change_add_sentence(&line, change,
				    columns > indent + line.length ? columns - indent - line.length
								   : 0);
		table_add(&table, text_string(&line));
		table_style_last(&table, change_is_move(change) ? STYLE_DIM : STYLE_BOLD);
		if (change_is_move(change))
			continue;
		text_clear(&line);
		text_add(&line, "  ");
		change_add_figures(&line, event, change);
		add_callers(&line, &event->paths, change);
		table_add(&table, NULL);
		table_add(&table, text_string(&line));
	}
	out->text.failed |= line.failed;
	table_print(&table, out);
	if (hidden)
		print_footnote(out, "%s more%s", human_count(hidden).text,
			       top ? "" : "; --top all shows them");
}

void diff_add_markdown_changes(struct text *text, const struct diff_event *event, uint64_t top)
{
	AUTO(text_deinit) struct text sentence = { 0 };

	vector_for_each(change, &event->changes) {
		if (!is_shown(&event->changes, change, top))
			continue;
		text_clear(&sentence);
		change_add_sentence(&sentence, change, 0);
		if (change_is_move(change))
			text_add(text, "- no change: ");
		else
			text_printf(text, "- **%s** ", diff_growth(event, change->amount).text);
		markdown_add_code(text, text_string(&sentence), false);
		if (!change_is_move(change)) {
			text_add(text, ": ");
			change_add_figures(text, event, change);
		}
		text_add_char(text, '\n');
	}
	text->failed |= sentence.failed;
}

struct tree_printer {
	const struct diff_event *event;
	uint64_t top, least; /* change of a path that is shown */
	struct table table;
	struct text guides;
};

static void tree_printer_deinit(struct tree_printer *printer)
{
	table_deinit(&printer->table);
	text_deinit(&printer->guides);
}

/* The first sibling from `path` on in which something has changed enough, or NULL. */
static const struct call_path *next_shown(const struct tree_printer *printer,
					  const struct call_path *parent,
					  const struct call_path *path)
{
	const struct call_path *nodes = printer->event->paths.nodes.items;

	for (const struct call_path *at = path; at < nodes + parent->end; at++) {
		path = at == nodes + path->end ? at : path;
		if (distance_between(at->total.count) >= printer->least &&
		    noise_is_exceeded(&printer->event->changes.noise, &at->total))
			return path;
	}
	return NULL;
}

static struct human change_of(double before, double after)
{
	return after > 0 ? diff_percent(before, after) : (struct human){ "gone" };
}

static void add_path(struct tree_printer *printer, const struct call_path *path)
{
	const struct diff_event *event = printer->event;
	struct table *table = &printer->table;
	double before = (double)path->total.count[OLD], after = (double)path->total.count[NEW];
	double calls[] = { (double)path->calls[OLD], (double)path->calls[NEW] };
	bool has_calls = path->calls[OLD] && path->calls[NEW];

	table_add(table, diff_growth(event, after - before).text);
	table_style_last(table, after > before ? STYLE_RED : STYLE_GREEN);
	table_add(table, change_of(before, after).text);
	if (event->is_traced) {
		table_add(table, has_calls && distance_between(path->calls)
					 ? change_of(calls[OLD], calls[NEW]).text
					 : NULL);
		table_add(table, has_calls ? change_of(before / calls[OLD], after / calls[NEW]).text
					   : NULL);
	}
	table_printf(table, "%s%s", text_string(&printer->guides), path->name);
}

static void add_children(struct tree_printer *printer, const struct call_path *parent)
{
	const struct call_path *nodes = printer->event->paths.nodes.items;
	const struct call_path *path = next_shown(printer, parent, parent + 1), *next;
	size_t length = printer->guides.length;

	for (uint64_t rank = 1; path; path = next, rank++) {
		next = rank == printer->top ? NULL : next_shown(printer, parent, nodes + path->end);
		text_add(&printer->guides, !parent->depth ? "" : next ? "|-" : "`-");
		add_path(printer, path);
		printer->guides.length = length;
		text_add(&printer->guides, !parent->depth ? "" : next ? "| " : "  ");
		add_children(printer, path);
		printer->guides.length = length;
	}
}

void diff_print_tree(struct output *out, const struct diff_event *event, uint64_t top)
{
	AUTO(tree_printer_deinit) struct tree_printer printer = { event, top };

	vector_for_each(path, &event->paths.nodes)
		printer.least =
			MAX(printer.least, top ? 0 : distance_between(path->total.count) / 100);
	add_number_columns(&printer.table,
			   (const char *[]){ "Change", "%", event->is_traced ? "Calls" : NULL,
					     "Per call", NULL });
	table_add_column(&printer.table, report_key_columns[SORT_SYMBOL]);
	add_children(&printer, event->paths.nodes.items);
	out->text.failed |= printer.guides.failed;
	table_print(&printer.table, out);
}
