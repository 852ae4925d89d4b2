/* Call trees: an object for each node, in preorder. */
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"
#include "decoder/format/report/json.h"

static void print_node(struct json *json, const struct tree_view *view,
		       const struct call_node *node)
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
	json_flag(json, "recursive", node->is_recursive);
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
		json_unsigned(json, report_time_member(tree->weight, TIME_INCLUSIVE),
			      tsc_duration_ns(tree->conversion, node->total.ticks));
	if (tree->conversion && has_self)
		json_unsigned(json, report_time_member(tree->weight, TIME_OF_SELF),
			      tsc_duration_ns(tree->conversion, node->self.ticks));
	json_end_object(json);
}

static void print_children(struct writer *out, struct json *json, struct tree_view *view,
			   uint32_t parent)
{
	const struct call_node *nodes = view->tree->nodes.items;

	for (uint32_t at = parent + 1, rank = 0;
	     tree_view_shows(view, at, nodes[parent].end, rank++) && writer_flush_if_full(out);
	     at = nodes[at].end) {
		print_node(json, view, &nodes[at]);
		view->shown++;
		print_children(out, json, view, at);
	}
}

static void print_event(struct writer *out, struct json *json, struct tree_view *view)
{
	const struct call_tree *tree = view->tree;

	json_begin_object(json, NULL);
	json_string(json, "name", tree->name);
	json_string(json, "unit", tree->is_traced ? "instructions" : "events");
	json_flag(json, "counts_ns", event_counts_time(tree->recorded, tree->lacks_periods));
	json_unsigned(json, "total", tree->total.count);
	if (tree->conversion)
		json_unsigned(json, report_time_member(tree->weight, TIME_OF_ALL),
			      tsc_duration_ns(tree->conversion, tree->total.ticks));
	json_begin_array(json, "nodes");
	call_tree_for_each_root(root, tree)
		print_children(out, json, view, root->parent);
	json_end_array(json);
	json_unsigned(json, "nodes_left_out", tree_view_hidden(view));
	json_end_object(json);
}

void trees_print_json(struct writer *out, const struct call_forest *forest,
		      const struct stack_options *options, const struct sort_order *order,
		      const struct format_options *format)
{
	const struct query *query = forest->quality.query;
	struct sort_order keys = call_tree_keys(order);
	struct json json = json_begin_result(&out->text, TREE_SCHEMA, session_name(query->session));

	report_print_settings(&json, &keys, query->filter);
	json_optional_string(&json, "callers_of", options->callers);
	json_optional_string(&json, "callees_of", options->callees);
	quality_print_json(&json, &forest->quality);
	json_begin_array(&json, "events");
	vector_for_each(tree, &forest->trees) {
		struct tree_view view = tree_view_of(tree, options, order, format);

		print_event(out, &json, &view);
	}
	json_end_array(&json);
	json_end_object(&json);
}
