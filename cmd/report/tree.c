/* Call trees as text and as JSON: a line or an object for each node, in preorder. */
#include "cmd/report/tree.h"

#include "base/cleanup.h"
#include "cmd/report/report.h"
#include "decoder/format/human.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/quality/summary.h"

#define DEFAULT_PERCENT_LIMIT 1.0

/* One tree, and how much of it to show. */
struct view {
	const struct call_tree *tree;
	const struct stack_options *options;
	struct sort_order keys; /* the function comes last */
	double least;		/* cost of a node that is shown */
	uint64_t top;		/* children of each */
	size_t shown;
};

static struct view view_of(const struct call_tree *tree, const struct stack_options *options,
			   const struct sort_order *order, const struct format_options *format)
{
	struct view view = { tree, options, .keys = call_tree_keys(order),
			     .top = format->top ? format->top : UINT64_MAX };
	bool is_default = !format->json && !format->top && format->percent_limit <= 0;
	uint64_t whole = 0;

	/* From one function, the limit is a share of that function's cost. */
	call_tree_for_each_root(root, tree)
		whole = add_saturating(whole, root->total.count);
	view.least =
		(is_default ? DEFAULT_PERCENT_LIMIT : format->percent_limit) / 100 * (double)whole;
	return view;
}

/* `node` is the child with this `rank`, counted from 0, among those that end at `end`. */
static bool is_shown(const struct view *view, uint32_t node, uint32_t end, uint64_t rank)
{
	return node < end && rank < view->top &&
	       (double)view->tree->nodes.items[node].total.count >= view->least;
}

static void add_columns(struct table *table, const struct view *view)
{
	const struct call_tree *tree = view->tree;

	table_add_column(
		table, (struct table_column){ tree->is_traced ? "Instructions" : "Events", true });
	table_add_column(table, (struct table_column){ "Share", true, .style = STYLE_BOLD });
	if (!view->options->callers)
		table_add_column(table, (struct table_column){ "Self", true });
	table_add_column(table,
			 (struct table_column){ tree->is_traced ? "Calls" : "Samples", true });
	if (tree->conversion)
		table_add_column(table, (struct table_column){ "Time", true });
	for (unsigned i = 0; i < view->keys.count; i++)
		table_add_column(table, report_key_columns[view->keys.keys[i]]);
}

static const char *link_note(const struct view *view, const struct call_node *node)
{
	static const char *const notes[][2] = {
		[LINK_CALL] = { "", "" },
		[LINK_TAIL_CALL] = { " (tail call)", " (by a tail call)" },
		[LINK_COLD_PART] = { "", "" },
		[LINK_SIGNAL] = { " (signal)", " (by a signal)" },
		[LINK_SYSCALL] = { " (system call)", " (by a system call)" },
		[LINK_INTERRUPT] = { " (interrupt)", " (by an interrupt)" },
	};

	return notes[node->link][view->options->callers != NULL];
}

static void add_line(struct table *table, const struct view *view, const struct call_node *node,
		     const char *guides)
{
	const struct call_tree *tree = view->tree;
	struct row_key key = call_node_key(tree, node, &view->keys);
	uint64_t times = tree->is_traced ? node->calls : node->total.samples;
	bool is_partly_inferred = node->inferred < node->total.count;

	table_add(table, human_count(node->total.count).text);
	table_add(table, human_percent(node->total.count, tree->total.count).text);
	if (!view->options->callers)
		table_add(table, human_percent(node->self.count, tree->total.count).text);
	table_add(table, times ? human_count(times).text : "-");
	report_add_ticks(table, tree->conversion, node->total.ticks);
	for (unsigned i = 0; view->keys.keys[i] != SORT_SYMBOL; i++)
		report_add_key(table, &key, view->keys.keys[i]);
	table_printf(table, "%s%s%s%s%s", guides, report_symbol_name(&key),
		     key.inlined ? " (inlined)" : "", link_note(view, node),
		     !node->inferred	  ? ""
		     : is_partly_inferred ? " (partly inferred)"
					  : " (inferred)");
}

/* `guides` are the lines that the ancestors' later siblings hang on. */
static void add_children(struct table *table, struct view *view, uint32_t parent,
			 struct text *guides)
{
	const struct call_node *nodes = view->tree->nodes.items;
	uint32_t end = nodes[parent].end;
	size_t length = guides->length;
	bool is_nested = nodes[parent].depth > 0;

	for (uint32_t at = parent + 1, rank = 0; is_shown(view, at, end, rank);
	     at = nodes[at].end) {
		bool is_last = !is_shown(view, nodes[at].end, end, ++rank);

		text_add(guides, !is_nested ? "" : is_last ? "`-" : "|-");
		add_line(table, view, &nodes[at], text_string(guides));
		view->shown++;
		guides->length = length;
		text_add(guides, !is_nested ? "" : is_last ? "  " : "| ");
		add_children(table, view, at, guides);
		guides->length = length;
	}
}

static size_t count_hidden(const struct view *view)
{
	size_t hidden = view->tree->nodes.count - view->shown;

	call_tree_for_each_root(root, view->tree)
		hidden--;
	return hidden;
}

static void print_title(struct output *out, const struct view *view, bool needs_event)
{
	const struct stack_options *options = view->options;

	text_add_char(&out->text, '\n');
	if (needs_event) {
		display_add(&out->text, view->tree->name);
		text_printf(&out->text, ": %s %s\n", human_count(view->tree->total.count).text,
			    view->tree->is_traced ? "instructions" : "events");
	}
	if (options->tree)
		return;
	text_add(&out->text, options->callers ? "The cost of " : "All calls of ");
	display_add(&out->text, options->callers ? options->callers : options->callees);
	text_add(&out->text,
		 options->callers ? ", by who called it\n" : ", and what they called\n");
}

static void print_text(struct output *out, struct view *view, bool needs_event)
{
	AUTO(table_deinit) struct table table = { 0 };
	AUTO(text_deinit) struct text guides = { 0 };

	print_title(out, view, needs_event);
	add_columns(&table, view);
	call_tree_for_each_root(root, view->tree)
		add_children(&table, view, root->parent, &guides);
	out->text.failed |= guides.failed;
	table_print(&table, out);

	size_t hidden = count_hidden(view);

	if (!hidden)
		return;
	writer_style(&out->writer, STYLE_DIM);
	text_printf(&out->text, "%s smaller node%s left out; see --percent-limit, or --top all",
		    human_count(hidden).text, human_plural(hidden));
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
}

static void print_node(struct json *json, const struct view *view, const struct call_node *node)
{
	const struct call_tree *tree = view->tree;
	struct row_key key = call_node_key(tree, node, &view->keys);
	bool has_self = !view->options->callers;

	json_begin_object(json, NULL);
	json_unsigned(json, "depth", node->depth - 1U);
	for (unsigned i = 0; i < view->keys.count; i++)
		report_print_key(json, &key, view->keys.keys[i]);
	report_print_identity(json, &key);
	report_print_distinctions(json, &key);
	json_string(json, "link", frame_link_name(node->link));
	json_unsigned(json, "inclusive", node->total.count);
	if (has_self)
		json_unsigned(json, "self", node->self.count);
	json_unsigned(json, "inferred", node->inferred);
	if (tree->is_traced) {
		json_unsigned(json, "calls", node->calls);
		json_unsigned(json, "entered", node->entries);
	} else {
		json_unsigned(json, "samples", node->total.samples);
	}
	if (tree->conversion)
		json_unsigned(json, "inclusive_ns",
			      tsc_duration_ns(tree->conversion, node->total.ticks));
	if (tree->conversion && has_self)
		json_unsigned(json, "self_ns", tsc_duration_ns(tree->conversion, node->self.ticks));
	json_end_object(json);
}

static void print_children(struct output *out, struct json *json, struct view *view,
			   uint32_t parent)
{
	const struct call_node *nodes = view->tree->nodes.items;

	for (uint32_t at = parent + 1, rank = 0;
	     is_shown(view, at, nodes[parent].end, rank++) && writer_flush_if_full(&out->writer);
	     at = nodes[at].end) {
		print_node(json, view, &nodes[at]);
		view->shown++;
		print_children(out, json, view, at);
	}
}

static void print_event(struct output *out, struct json *json, struct view *view)
{
	const struct call_tree *tree = view->tree;

	json_begin_object(json, NULL);
	json_string(json, "name", tree->name);
	json_string(json, "unit", tree->is_traced ? "instructions" : "events");
	json_unsigned(json, "total", tree->total.count);
	if (tree->conversion)
		json_unsigned(json, "total_ns",
			      tsc_duration_ns(tree->conversion, tree->total.ticks));
	json_begin_array(json, "nodes");
	call_tree_for_each_root(root, tree)
		print_children(out, json, view, root->parent);
	json_end_array(json);
	json_unsigned(json, "nodes_left_out", count_hidden(view));
	json_end_object(json);
}

static void begin_json(struct json *json, const struct quality *quality,
		       const struct stack_options *options, struct sort_order keys)
{
	json_begin_object(json, NULL);
	json_string(json, "schema", TREE_SCHEMA);
	json_string(json, "file", session_name(quality->query->session));
	report_print_settings(json, &keys, quality->query->filter);
	json_optional_string(json, "callers_of", options->callers);
	json_optional_string(json, "callees_of", options->callees);
	quality_print_json(json, quality);
	json_begin_array(json, "events");
}

void report_print_trees(struct output *out, const struct call_forest *forest,
			const struct stack_options *options, const struct sort_order *order,
			const struct format_options *format)
{
	struct json json = json_into(&out->text);
	bool is_filtered = !filter_is_empty(forest->quality.query->filter);

	if (format->json)
		begin_json(&json, &forest->quality, options, call_tree_keys(order));
	else
		quality_print_summary(&out->writer, &forest->quality);
	vector_for_each(tree, &forest->trees) {
		struct view view = view_of(tree, options, order, format);

		if (format->json)
			print_event(out, &json, &view);
		else if (tree->nodes.count)
			print_text(out, &view,
				   is_filtered || !tree->is_traced || forest->trees.count > 1);
	}
	if (format->json) {
		json_end_array(&json);
		json_end_object(&json);
	}
}
