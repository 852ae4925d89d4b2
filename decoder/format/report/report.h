/*
 * Makes a flat profile or call trees, for `report` and the library: it runs the analysis, gives the
 * warnings, has the result shown, and says whether that answered the question.
 */
#pragma once

#include "decoder/analysis/calltree/options.h"
#include "decoder/analysis/profile/profile.h"
#include "decoder/format/outcome.h"
#include "decoder/format/writer.h"

struct report {
	struct query *query;
	const struct sort_order *order;
	const struct stack_options *stacks; /* each kind ignores those of the other */
	struct writer *out;		    /* for the warnings */
	void *context;			    /* for `show` */
};

typedef bool show_profile_fn(void *context, const struct profile *profile, struct error *err);
typedef bool show_trees_fn(void *context, const struct call_forest *forest, struct error *err);

enum outcome report_profile(const struct report *report, show_profile_fn *show, struct error *err);
enum outcome report_trees(const struct report *report, show_trees_fn *show, struct error *err);
