#include "decoder/analysis/stacks/call_tree_parts.h"

bool call_forest_init(struct call_forest *forest, struct session *session,
		      const struct call_tree_options *options, struct error *err)
{
	*forest = (struct call_forest){ .quality.session = session };
	return call_forest_add_trace(forest, session, options, err) &&
	       call_forest_add_samples(forest, session, options, err);
}

void call_forest_deinit(struct call_forest *forest)
{
	vector_for_each(tree, &forest->trees) {
		vector_deinit(&tree->owners);
		vector_deinit(&tree->nodes);
	}
	vector_deinit(&forest->trees);
	quality_deinit(&forest->quality);
}
