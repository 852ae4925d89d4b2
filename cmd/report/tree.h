/* The views of `report` that need call stacks. */
#pragma once

#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "decoder/analysis/calltree/call_tree.h"

struct stack_options {
	bool children, tree;
	const char *callers, *callees;
};

/* Fills a struct stack_options, of which at most one is then set. */
extern const struct option_group stack_group;

static inline bool stack_options_want_tree(const struct stack_options *options)
{
	return options->tree || options->callers || options->callees;
}

static inline bool stack_options_want_any(const struct stack_options *options)
{
	return options->children || stack_options_want_tree(options);
}

/* Turns the trees into those of --callers or --callees, if either was given. */
bool report_focus_trees(struct call_forest *forest, const struct stack_options *options,
			struct error *err);
/* As text or as JSON, by `format`. */
void report_print_trees(struct output *out, const struct call_forest *forest,
			const struct stack_options *options, const struct sort_order *order,
			const struct format_options *format);
