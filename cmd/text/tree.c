/* Call trees as tables: a line for each node, in preorder. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/line.h"
#include "cmd/text/columns.h"
#include "cmd/text/measure.h"
#include "cmd/text/text.h"

static void add_columns(struct table *table, const struct tree_view *view)
{
	const struct call_tree *tree = view->tree;

	table_add_column(table,
			 (struct table_column){ measure_title(measure_of_tree(tree)), true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (!view->options->callers)
		table_add_column(table, (struct table_column){ "Self", true,
							       .drop_order = DROP_AFTER_BINARY });
	table_add_column(table,
			 (struct table_column){ tree->is_traced ? "Calls" : "Samples", true });
	measure_add_other_column(table, measure_of_tree(tree), tree->conversion, false);
	for (unsigned i = 0; i < view->keys.count; i++)
		table_add_column(table, report_key_columns[view->keys.keys[i]]);
}

/* Of a function without a symbol, its caller in the tree says more than its neighbour would. */
static const char *name_of(const struct row_key *key)
{
	return key->function && key->function->kind == FUNCTION_UNNAMED
		       ? function_name(key->function)
		       : report_label(key);
}

static void add_line(struct table *table, const struct tree_view *view,
		     const struct call_node *node, const char *guides, bool is_as_above)
{
	const struct call_tree *tree = view->tree;
	struct row_key key = call_node_key(tree, node, &view->keys);
	uint64_t times = tree->is_traced ? node->calls : node->total.samples;
	const char *doubt = !node->inferred			 ? ""
			    : node->inferred < node->total.count ? " (partly inferred)"
								 : " (inferred)";
	struct measure measure = measure_of_tree(tree);
	uint64_t cost = call_tree_weigh(tree, &node->total),
		 whole = call_tree_weigh(tree, &tree->total);

	table_add(table, measure_human(measure, cost).text);
	table_add(table, human_percent(cost, whole).text);
	if (!view->options->callers)
		table_add(table, human_percent(call_tree_weigh(tree, &node->self), whole).text);
	add_count_or_dash(table, times);
	measure_add_other(table, measure, tree->conversion, node->total.count, node->total.ticks);
	for (unsigned i = 0; view->keys.keys[i] != SORT_SYMBOL; i++)
		report_add_key(table, &key, view->keys.keys[i]);
	/* The notes that matter most come first, since the last may be cut. */
	table_printf(table, "%s%s%s%s%s%s%s", guides, name_of(&key), doubt,
		     is_as_above ? " (as above)" : "", node->is_recursive ? " (recursive)" : "",
		     function_is_inlined(key.function) ? " (inlined)" : "",
		     link_note(node->link, view->options->callers));
}

DEFINE_U64_MAP(node_map, uint32_t);

struct tree_printer {
	struct table table;
	struct tree_view *view;
	struct node_map shown; /* where the callers of each function were last shown */
};

static void tree_printer_deinit(struct tree_printer *printer)
{
	table_deinit(&printer->table);
	node_map_deinit(&printer->shown);
}

/* Whether the two have the same descendants, each with one child but the last. */
static bool are_same_chain(const struct call_node *nodes, uint32_t a, uint32_t b)
{
	uint32_t length = nodes[a].end - a;

	if (length != nodes[b].end - b ||
	    nodes[a + length - 1].depth != nodes[a].depth + length - 1 ||
	    nodes[b + length - 1].depth != nodes[b].depth + length - 1)
		return false;
	for (uint32_t i = 1; i < length; i++)
		if (nodes[a + i].function != nodes[b + i].function ||
		    nodes[a + i].site != nodes[b + i].site ||
		    nodes[a + i].link != nodes[b + i].link ||
		    !nodes[a + i].inferred != !nodes[b + i].inferred)
			return false;
	return true;
}

/* Most callers lead to the same roots, which need be shown only once. */
static bool has_callers_as_above(struct tree_printer *printer, uint32_t at)
{
	const struct call_node *nodes = printer->view->tree->nodes.items;

	if (!printer->view->options->callers || nodes[at].end == at + 1)
		return false;

	uint32_t *above = node_map_insert(&printer->shown, (uintptr_t)nodes[at].function);

	printer->table.strings.failed |= !above;
	if (above && *above && are_same_chain(nodes, *above, at))
		return true;
	if (above)
		*above = at;
	return false;
}

static void add_children(struct tree_printer *printer, uint32_t parent)
{
	struct tree_view *view = printer->view;
	const struct call_node *nodes = view->tree->nodes.items;
	uint32_t end = nodes[parent].end;

	for (uint32_t at = parent + 1, rank = 0; tree_view_shows(view, at, end, rank);
	     at = nodes[at].end) {
		bool is_last = !tree_view_shows(view, nodes[at].end, end, ++rank);
		bool is_as_above = has_callers_as_above(printer, at);

		add_line(&printer->table, view, &nodes[at],
			 table_next_guides(&printer->table, nodes[parent].depth, is_last),
			 is_as_above);
		view->shown += is_as_above ? nodes[at].end - at : 1;
		if (!is_as_above)
			add_children(printer, at);
	}
}

static void print_title(struct output *out, const struct tree_view *view, bool needs_event)
{
	const struct stack_options *options = view->options;

	text_add_char(&out->text, '\n');
	if (needs_event) {
		display_add(&out->text, view->tree->name);
		text_add(&out->text, ": ");
		measure_add_amount(&out->text, measure_of_tree(view->tree),
				   call_tree_weigh(view->tree, &view->tree->total));
		text_add_char(&out->text, '\n');
	}
	if (options->tree)
		return;
	text_add(&out->text, options->callers ? "The cost of " : "All calls of ");
	line_add_fitted(out, options->callers ?: options->callees, SHORTEN_SYMBOL,
			strlen(", and what they called"));
	text_add(&out->text,
		 options->callers ? ", by who called it\n" : ", and what they called\n");
}

static void print_tree(struct output *out, struct tree_view *view, bool needs_event)
{
	AUTO(tree_printer_deinit) struct tree_printer printer = { .view = view };

	print_title(out, view, needs_event);
	add_columns(&printer.table, view);
	call_tree_for_each_root(root, view->tree)
		add_children(&printer, root->parent);
	table_print(&printer.table, out);
	nodes_print_rest(out, tree_view_hidden(view));
}

void trees_print_text(struct output *out, const struct call_forest *forest,
		      const struct stack_options *options, const struct sort_order *order,
		      const struct format_options *format)
{
	bool is_filtered = !filter_is_empty(forest->quality.query->filter);

	print_quality_summary(out, &forest->quality);
	vector_for_each(tree, &forest->trees) {
		struct tree_view view = tree_view_of(tree, options, order, format);

		if (tree->nodes.count)
			print_tree(out, &view,
				   is_filtered || !tree->is_traced ||
					   call_tree_ranks_by_ticks(tree) ||
					   forest->trees.count > 1);
	}
}
