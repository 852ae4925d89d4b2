#include "cmd/report/tree.h"
#include "decoder/analysis/stacks/focus.h"

static bool check_stack_options(void *values, struct error *err)
{
	const struct stack_options *options = values;

	return options->children + options->tree + !!options->callers + !!options->callees <= 1 ||
	       error_set(err, "give only one of --children, --tree, --callers and --callees");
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
	{ 0 },
};

const struct option_group stack_group = { "Call stacks", stack_rows,
					  .finish = check_stack_options };

bool report_make_trees(struct call_forest *forest, struct session *session,
		       const struct stack_options *options, const struct sort_order *order,
		       struct error *err)
{
	const char *symbol = options->callers ? options->callers : options->callees;
	bool had_any = false, has_any = false;

	if (!call_forest_init(forest, session, &(struct call_tree_options){ *order }, err))
		return false;
	if (!symbol)
		return true;
	vector_for_each(tree, &forest->trees) {
		had_any |= tree->nodes.count > 0;
		if (!call_tree_focus(tree, options->callers ? FOCUS_CALLERS : FOCUS_CALLEES,
				     symbol))
			return error_no_memory(err);
		has_any |= tree->nodes.count > 0;
	}
	return has_any || !had_any ||
	       error_set(err,
			 "%s: no stack has a function named '%s'; 'ptdecode report --children "
			 "--top all' lists those that there are",
			 session_name(session), symbol);
}
