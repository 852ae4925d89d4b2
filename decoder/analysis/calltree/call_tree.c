#include "decoder/analysis/calltree/parts.h"

bool call_forest_init(struct call_forest *forest, struct query *query,
		      const struct call_tree_options *options, struct error *err)
{
	struct call_tree_options gathering = *options;

	*forest = (struct call_forest){ .quality = { query,
						     .wants_inlined = options->order.inlines } };
	if (sort_order_uses_source(&options->order)) {
		gathering.by_site = gathering.by_sample = true;
		if (!(forest->places =
			      source_places_create(options->order.inlines,
						   sort_order_has(&options->order, SORT_SRCLINE))))
			return error_no_memory(err);
	}
	if (!call_forest_add_trace(forest, query, &gathering, err))
		return false;

	bool is_whole = options->order.weight == WEIGHT_ELAPSED ? forest->trees.count
								: options->leaves_out_samples;
	bool has_nodes = false, has_own_code = false;

	if (!is_whole && !call_forest_add_samples(forest, query, &gathering, err))
		return false;
	vector_for_each(tree, &forest->trees) {
		has_nodes |= tree->nodes.count > 0;
		has_own_code |= tree->has_own_code;
	}
	forest->quality.lacks_own_code = options->order.own_code && has_nodes && !has_own_code;
	return true;
}

void call_forest_deinit(struct call_forest *forest)
{
	vector_for_each(tree, &forest->trees) {
		vector_deinit(&tree->cpu_tasks);
		vector_deinit(&tree->nodes);
	}
	vector_deinit(&forest->trees);
	source_places_destroy(forest->places);
	quality_deinit(&forest->quality);
}

bool call_tree_finish(struct call_tree *tree, struct contexts *contexts,
		      const struct call_tree_options *options, const struct filter *filter)
{
	const struct own_sources *own = options->order.own_code ? &filter->own : NULL;

	if (options->keeps_all_functions)
		filter = NULL;
	if (!tree->places)
		return call_tree_lay_out(tree, contexts, filter);
	return call_tree_lay_out(tree, contexts, NULL) &&
	       call_tree_unfold_source(tree, own, filter);
}

struct sort_order call_tree_keys(const struct sort_order *order)
{
	struct sort_order keys = { .weight = order->weight,
				   .inlines = order->inlines,
				   .own_code = order->own_code };

	for (unsigned i = 0; i < order->count; i++)
		if (order->keys[i] != SORT_DSO && order->keys[i] != SORT_SYMBOL)
			keys.keys[keys.count++] = order->keys[i];
	keys.keys[keys.count++] = SORT_DSO;
	keys.keys[keys.count++] = SORT_SYMBOL;
	return keys;
}

struct row_key call_node_key(const struct call_tree *tree, const struct call_node *node,
			     const struct sort_order *order)
{
	const struct cpu_task *cpu_task = &tree->cpu_tasks.items[node->cpu_task];
	struct row_key key = { cpu_task->cpu, cpu_task->pid, cpu_task->tid, cpu_task->comm };

	row_key_set_function(&key, order, node->function);
	row_key_set_line(&key, order, call_node_line(tree, node));
	return key;
}
