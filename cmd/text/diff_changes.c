/* Where the growth of a comparison enters: in sentences, and as a tree. */
#include <math.h>

#include "base/cleanup.h"
#include "cmd/text/columns.h"
#include "cmd/text/diff.h"

enum { CHANGES_BY_DEFAULT = 5, MOVES_BY_DEFAULT = 3, CALLERS_SHOWN = 3 };

static size_t count_of(const struct changes *changes, bool are_moves)
{
	return are_moves ? changes->move_count : changes->count - changes->move_count;
}

/* Its rank is among the changes, or among the moves. */
static bool is_shown(const struct changes *changes, const struct diff_change *change, uint64_t top)
{
	size_t rank = (size_t)(change - changes->items);

	if (change_is_move(change))
		return rank - count_of(changes, false) < (top ?: MOVES_BY_DEFAULT);
	return rank < (top ?: CHANGES_BY_DEFAULT);
}

/* As many as fit, but not what calls main, which is the same in every program. */
static void add_callers(struct text *text, const struct call_paths *paths,
			const struct diff_change *change, size_t width)
{
	const struct call_path *path = &paths->nodes.items[change->path];

	for (unsigned count = 0; count < CALLERS_SHOWN && path->parent != ROOT_PATH &&
				 !string_equal(path->name, "main");
	     count++) {
		path = &paths->nodes.items[path->parent];
		if (*path->name == '[' ||
		    text->length + strlen("; under ") + strlen(path->name) > width)
			return;
		text_printf(text, "%s%s", count ? " < " : "; under ", path->name);
	}
}

/* Adds what `line` holds, and empties it. */
static void add_line(struct table *table, const char *amount, enum style amount_style,
		     struct text *line, enum style style)
{
	table_add(table, amount);
	table_style_last(table, amount_style);
	table_add(table, text_string(line));
	table_style_last(table, style);
	text_clear(line);
}

static void add_change(struct table *table, const struct diff_event *event,
		       const struct diff_change *change, size_t width)
{
	AUTO(text_deinit) struct text line = { 0 };
	struct human amount = diff_growth(event, change->amount);
	enum style colour = change->amount > 0 ? STYLE_RED : STYLE_GREEN;

	if (change_is_move(change)) {
		text_add(&line, "no change: ");
		change_add_subject(&line, change, width - line.length);
		add_line(table, fabs(change->amount) > 0 ? amount.text : NULL, STYLE_DIM, &line,
			 STYLE_DIM);
		table->strings.failed |= line.failed;
		return;
	}
	change_add_sentence(&line, change);
	if (display_width(text_string(&line)) > width) {
		text_clear(&line);
		change_add_subject(&line, change, width - 1);
		text_add(&line, change->line ? "," : "");
		if (change->line) {
			add_line(table, amount.text, colour, &line, STYLE_BOLD);
			amount.text[0] = '\0';
			text_add(&line, "  ");
			change_add_place(&line, change);
		}
	}
	add_line(table, amount.text, colour, &line, STYLE_BOLD);
	text_add(&line, "  ");
	change_add_figures(&line, event, change);
	add_callers(&line, &event->paths, change, width);
	add_line(table, NULL, STYLE_PLAIN, &line, STYLE_PLAIN);
	table->strings.failed |= line.failed;
}

void diff_print_changes(struct output *out, const struct diff_event *event, uint64_t top)
{
	enum { LEAST_WIDTH = 40 };
	AUTO(table_deinit) struct table table = { 0 };
	size_t hidden = 0, indent = 0, columns = out->terminal.columns ?: SIZE_MAX;

	vector_for_each(change, &event->changes)
		indent = MAX(indent, strlen(diff_growth(event, change->amount).text) + 2);
	table_add_column(&table, (struct table_column){ .align_right = true });
	table_add_column(&table, (struct table_column){ .shortening = SHORTEN_END });
	vector_for_each(change, &event->changes)
		if (is_shown(&event->changes, change, top))
			add_change(&table, event, change,
				   MAX(columns, indent + LEAST_WIDTH) - indent);
		else
			hidden++;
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
		change_add_sentence(&sentence, change);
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
};

static void tree_printer_deinit(struct tree_printer *printer)
{
	table_deinit(&printer->table);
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

static void add_path(struct tree_printer *printer, const struct call_path *path, bool is_last)
{
	const struct diff_event *event = printer->event;
	struct table *table = &printer->table;
	double before = (double)path->total.count[OLD], after = (double)path->total.count[NEW];
	double calls[] = { (double)path->calls[OLD], (double)path->calls[NEW] };
	bool has_calls = path->calls[OLD] && path->calls[NEW];

	table_add(table, diff_growth(event, after - before).text);
	table_style_last(table, after > before ? STYLE_RED : STYLE_GREEN);
	table_add(table, !noise_applies(&event->noise) ||
					 noise_is_exceeded(&event->changes.noise, &path->total)
				 ? change_of(before, after).text
				 : "noise");
	if (event->is_traced) {
		table_add(table, has_calls && distance_between(path->calls)
					 ? change_of(calls[OLD], calls[NEW]).text
					 : NULL);
		table_add(table, has_calls ? change_of(before / calls[OLD], after / calls[NEW]).text
					   : NULL);
	}
	table_printf(table, "%s%s", table_next_guides(table, path->depth - 1, is_last), path->name);
}

static void add_children(struct tree_printer *printer, const struct call_path *parent)
{
	const struct call_path *nodes = printer->event->paths.nodes.items;
	const struct call_path *path = next_shown(printer, parent, parent + 1), *next;

	for (uint64_t rank = 1; path; path = next, rank++) {
		next = rank == printer->top ? NULL : next_shown(printer, parent, nodes + path->end);
		add_path(printer, path, !next);
		add_children(printer, path);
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
	if (printer.table.cells.count)
		table_print(&printer.table, out);
}
