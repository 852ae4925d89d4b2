/* `latency --explain`: the trees of two calls as one table. */
#include "base/cleanup.h"
#include "cmd/text/causes.h"
#include "cmd/text/columns.h"
#include "decoder/format/causes.h"

struct view {
	const struct latency *latency;
	const struct explanation_node *nodes;
	double least[SIDES]; /* a node is shown if it comes to this on either side */
	struct table table;
	size_t shown;
};

static void view_deinit(struct view *view)
{
	table_deinit(&view->table);
}

static uint64_t measure_of(const struct view *view, const struct explanation_node *node,
			   size_t side)
{
	return call_measure(&node->totals[side], view->latency->options.measure);
}

static bool has_share(const struct view *view, const struct explanation_node *node, size_t side,
		      enum latency_measure measure)
{
	uint64_t part = call_measure(&node->totals[side], measure);

	return part &&
	       (double)part >= view->least[side] *
				       (double)call_measure(&view->nodes->totals[side], measure);
}

/* Coarse times would hide a node that has many instructions. */
static bool shows(const struct view *view, const struct explanation_node *node)
{
	for (size_t side = 0; side < SIDES; side++)
		if (view->least[side] == 0 ||
		    has_share(view, node, side, view->latency->options.measure) ||
		    (!view->latency->has_cyc && has_share(view, node, side, MEASURE_INSTRUCTIONS)))
			return true;
	return false;
}

/* The first that is shown among a node and its later siblings, or `end`. */
static uint32_t next_shown(const struct view *view, uint32_t at, uint32_t end)
{
	while (at < end && !shows(view, &view->nodes[at]))
		at = view->nodes[at].end;
	return at;
}

static void add_row(struct view *view, const struct explanation_node *node, bool is_last)
{
	static const char *const names[] = {
		[PART_UNTRACED] = "[not traced]", [PART_OFF_CPU] = "[off CPU]"
	};
	enum latency_measure measure = view->latency->options.measure;
	uint64_t slow = measure_of(view, node, SLOW_SIDE),
		 typical = measure_of(view, node, TYPICAL_SIDE);
	uint64_t excess = measure_of(view, view->nodes, SLOW_SIDE) -
			  MIN(measure_of(view, view->nodes, SLOW_SIDE),
			      measure_of(view, view->nodes, TYPICAL_SIDE));
	struct table *table = &view->table;

	table_add(table, slow ? human_measure(slow, measure).text : "-");
	table_add(table, typical ? human_measure(typical, measure).text : "-");
	if (slow == typical)
		table_add(table, "");
	else
		table_printf(table, "%c%s", slow > typical ? '+' : '-',
			     human_measure(MAX(slow, typical) - MIN(slow, typical), measure).text);
	if (slow > typical && 4 * (slow - typical) >= excess)
		table_style_last(table, STYLE_RED);
	for (size_t side = 0; side < SIDES; side++)
		add_count_or_dash(table, node->calls[side]);
	for (size_t side = 0; side < SIDES && measure != MEASURE_INSTRUCTIONS; side++)
		add_count_or_dash(table, node->totals[side].instructions);
	table_printf(table, "%s%s%s%s", table_next_guides(table, node->depth, is_last),
		     node->kind == PART_OF_CALLEE
			     ? report_label(&(struct row_key){ .function = node->function })
			     : names[node->kind],
		     function_is_inlined(node->function) ? " (inlined)" : "",
		     node->link == LINK_TAIL_CALL ? "" : link_note(node->link, false));
	view->shown++;
}

static void add_children(struct view *view, uint32_t parent)
{
	uint32_t end = view->nodes[parent].end;

	for (uint32_t at = next_shown(view, parent + 1, end), next; at < end; at = next) {
		next = next_shown(view, view->nodes[at].end, end);
		add_row(view, &view->nodes[at], next == end);
		add_children(view, at);
	}
}

static void print_call(struct output *out, const char *title, const struct latency *latency,
		       const struct measured_call *call)
{
	text_printf(&out->text, "%s: %s%s on thread %d", title,
		    human_measure(call_measure(call, latency->options.measure),
				  latency->options.measure)
			    .text,
		    latency->options.measure == MEASURE_INSTRUCTIONS ? " instructions" : "",
		    call->cpu_task.tid);
	if (latency->has_times) {
		text_add(&out->text, ", at ");
		human_add_time(&out->text, call->start);
	}
	text_add_char(&out->text, '\n');
}

void explanation_print_text(struct output *out, const struct latency *latency,
			    const struct format_options *format)
{
	const struct explanation *explanation = &latency->explanation;
	const struct function_latency *function = latency->functions.items;
	const struct cause *cause = function->slowest.items[latency->options.explain - 1].cause;
	AUTO(view_deinit) struct view view = { latency, explanation->nodes.items, { 0.01, 0.1 } };

	if (format->top == UINT64_MAX || format->percent_limit > 0)
		view.least[SLOW_SIDE] = view.least[TYPICAL_SIDE] = format->percent_limit / 100;
	text_printf(&out->text, "\nSlow call %s", human_count(latency->options.explain).text);
	print_call(out, "", latency, &explanation->calls[SLOW_SIDE]);
	print_call(out, "A typical call", latency, &explanation->calls[TYPICAL_SIDE]);
	if (cause) {
		text_add(&out->text, "Its cause:\n");
		cause_print_text(out, &function->causes, cause);
	}
	add_number_columns(&view.table, (const char *const[]){ "Slow", "Typical", "More", NULL });
	table_add_column(&view.table,
			 (struct table_column){ "Calls", true, .drop_order = DROP_FIRST + 1 });
	table_add_column(&view.table,
			 (struct table_column){ "Typical", true, .drop_order = DROP_FIRST + 1 });
	if (latency->options.measure != MEASURE_INSTRUCTIONS) {
		table_add_column(&view.table, (struct table_column){ "Instructions", true,
								     .drop_order = DROP_FIRST });
		table_add_column(&view.table, (struct table_column){ "Typical", true,
								     .drop_order = DROP_FIRST });
	}
	table_add_column(&view.table, report_key_columns[SORT_SYMBOL]);
	if (explanation->nodes.count) {
		add_row(&view, view.nodes, true);
		add_children(&view, 0);
	}
	text_add_char(&out->text, '\n');
	table_print(&view.table, out);
	nodes_print_rest(out, explanation->nodes.count - view.shown);
}
