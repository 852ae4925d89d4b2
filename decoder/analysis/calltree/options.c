#include "decoder/analysis/calltree/options.h"

#include "base/cleanup.h"
#include "decoder/analysis/calltree/focus.h"
#include "decoder/analysis/calltree/recursion.h"
#include "decoder/query/function_search.h"

static bool add_sort_keys(void *order, const char *list, struct error *err)
{
	return sort_order_add_list(order, list, err);
}

static bool set_own_code(void *values, const char *value, struct error *err)
{
	struct sort_order *order = values;

	return order->inlines = order->own_code = true;
}

static bool default_order(void *values, struct error *err)
{
	struct sort_order *order = values;

	return order->count || sort_order_add_list(order, "dso,symbol", err);
}

static const struct option_row sort_rows[] = {
	{ "sort", 's', "KEYS", add_sort_keys, 0,
	  "group by comm, pid, tid, cpu, dso, symbol, srcline" },
	{ "inline", 0, NULL, option_set_true, offsetof(struct sort_order, inlines),
	  "give inlined functions rows of their own" },
	{ "own-code", 0, NULL, set_own_code, 0, "charge what libraries do to your own functions" },
	{ 0 },
};

const struct option_group sort_group = { "Options", sort_rows, .finish = default_order };

static bool check_stack_options(void *values, struct error *err)
{
	const struct stack_options *options = values;

	return options->children + options->tree + !!options->callers + !!options->callees <= 1 ||
	       error_set(err, ERROR_ARGUMENT,
			 "give only one of --children, --tree, --callers and --callees");
}

static bool set_false(void *field, const char *value, struct error *err)
{
	*(bool *)field = false;
	return true;
}

static bool set_folding(void *field, const char *value, struct error *err)
{
	*(enum folding *)field = string_equal(value, "fold") ? FOLDING_ON : FOLDING_OFF;
	return string_equal(value, "fold") || string_equal(value, "keep") ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is neither fold nor keep", value);
}

static bool refuse_call_graph(void *field, const char *value, struct error *err)
{
	return error_set(err, ERROR_ARGUMENT,
			 "use --children for inclusive costs, --tree for the call tree, "
			 "or --callers or --callees with a function's name");
}

#define OPTION(field) offsetof(struct stack_options, field)

static const struct option_row stack_rows[] = {
	{ "children", 0, NULL, option_set_true, OPTION(children),
	  "add to each row all that it called" },
	{ "tree", 0, NULL, option_set_true, OPTION(tree), "show the call tree" },
	{ "callers", 0, "SYMBOL", option_set_string, OPTION(callers),
	  "show who called a function, and who called them" },
	{ "callees", 0, "SYMBOL", option_set_string, OPTION(callees),
	  "show the call tree below a function" },
	{ "recursion", 0, "HOW", set_folding, OPTION(recursion),
	  "fold it in trees, as text does, or keep it" },
	/* Habits from perf. */
	{ "no-children", 0, NULL, set_false, OPTION(children) },
	{ "call-graph", 'g', "[=HOW]", refuse_call_graph },
	{ 0 },
};

const struct option_group stack_group = { "Call stacks", stack_rows };
const struct option_group one_view_stack_group = { "Call stacks", stack_rows,
						   .finish = check_stack_options };

bool call_forest_focus(struct call_forest *forest, const struct stack_options *options,
		       struct error *err)
{
	const char *symbol = options->callers ? options->callers : options->callees;
	bool folds = options->recursion == FOLDING_ON, had_any = false, has_any = false;

	if (!symbol) {
		vector_for_each(tree, &forest->trees)
			if (folds && !call_tree_fold_recursion(tree))
				return query_fail(forest->quality.query, err);
		return true;
	}

	AUTO(function_search_deinit) struct function_search search;

	if (!function_search_init(&search, forest->quality.query, symbol,
				  symbol == options->meant_name ? options->meant : NULL, err))
		return false;
	vector_for_each(tree, &forest->trees) {
		had_any |= tree->nodes.count > 0;
		if (!call_tree_focus(tree, options->callers ? FOCUS_CALLERS : FOCUS_CALLEES,
				     search.matcher, folds))
			return query_fail(forest->quality.query, err);
		has_any |= tree->nodes.count > 0;
	}
	if (has_any || !had_any)
		return true;
	explain_missing_function(forest->quality.query, symbol, err);
	return error_wrap(err, "%s", session_name(forest->quality.query->session));
}
