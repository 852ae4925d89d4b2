/* The options that shape a profile or a call tree, for `report` and the library. */
#pragma once

#include "base/options/values.h"
#include "decoder/analysis/calltree/call_tree.h"

/* Fills a struct sort_order. */
extern const struct option_group sort_group;

enum folding { FOLDING_NOT_GIVEN, FOLDING_ON, FOLDING_OFF };

struct stack_options {
	bool children, tree;
	const char *callers, *callees;
	const char *meant_name; /* while it is one of those, it stands for `meant` alone */
	const struct function *meant;
	enum folding recursion;
};

/* They fill a struct stack_options. The second lets at most one view be chosen. */
extern const struct option_group stack_group, one_view_stack_group;

static inline bool stack_options_want_tree(const struct stack_options *options)
{
	return options->tree || options->callers || options->callees;
}

static inline bool stack_options_want_any(const struct stack_options *options)
{
	return options->children || stack_options_want_tree(options);
}

/* Turns the trees into those of --callers or --callees, if either was given, and folds them. */
bool call_forest_focus(struct call_forest *forest, const struct stack_options *options,
		       struct error *err);
