/*
 * Unfolds the places of a tree into nodes.
 *
 * As it is gathered, a node is a frame of the machine: its site is a place in its parent, and its
 * own cost lies in a LINK_SAMPLE for each place. Afterwards it is a frame of the source.
 */
#include "base/cleanup.h"
#include "decoder/analysis/calltree/parts.h"

struct unfolding {
	const struct call_tree *tree;
	struct contexts contexts;
	struct context_numbers callers; /* by node: the context that it was called from */
};

static void unfolding_deinit(struct unfolding *unfolding)
{
	contexts_deinit(&unfolding->contexts);
	vector_deinit(&unfolding->callers);
}

/* The context of a place in the node with this index. Those on the way to it gain `inferred`. */
static uint32_t context_at(struct unfolding *unfolding, uint32_t index, uint32_t number,
			   uint64_t inferred)
{
	const struct call_node *node = &unfolding->tree->nodes.items[index];
	struct source_place place = source_places_get(unfolding->tree->places, number);
	struct contexts *contexts = &unfolding->contexts;
	struct context_key key = { node->function, unfolding->callers.items[index],
				   context_way(place.inlined ? LINK_CALL : node->link, number) };

	if (!node->depth)
		return ROOT_CONTEXT;
	if (place.inlined) {
		key.parent = context_at(unfolding, index, place.caller, inferred);
		if (contexts->all.items[key.parent].depth >= MOST_FRAMES)
			return key.parent;
	}

	uint32_t context = contexts_get(contexts, key);

	contexts_counts(contexts, context, node->cpu_task + 1)->inferred += inferred;
	return context;
}

/* A call arrives at the function itself, even if something is inlined at its start. */
static uint32_t place_of_entry(struct source_places *places, const struct function *function)
{
	uint32_t number = function ? source_places_at(places, function, function->entry) : NO_PLACE;

	while (source_places_get(places, number).inlined)
		number = source_places_get(places, number).caller;
	return number;
}

static void unfold(struct unfolding *unfolding, uint32_t index)
{
	const struct call_tree *tree = unfolding->tree;
	const struct call_node *node = &tree->nodes.items[index];
	struct contexts *contexts = &unfolding->contexts;
	uint32_t cpu_task = node->cpu_task + 1,
		 entry = place_of_entry(tree->places, node->function);
	/* Under which of its children a frame was in doubt is not known; the sum is. */
	uint64_t doubt_left = node->inferred;

	context_counts_add_entries(
		contexts_counts(contexts, context_at(unfolding, index, entry, 0), cpu_task), node);
	context_counts_add_cost(
		contexts_counts(contexts, context_at(unfolding, index, NO_PLACE, 0), cpu_task),
		&node->self);
	call_tree_for_each_child(child, tree, node) {
		uint64_t inferred = MIN(doubt_left, child->total.count);
		uint32_t context = context_at(unfolding, index, (uint32_t)child->site, inferred);

		doubt_left -= inferred;
		unfolding->callers.items[child - tree->nodes.items] = context;
		if (child->link == LINK_SAMPLE)
			context_counts_add_cost(contexts_counts(contexts, context, cpu_task),
						&child->self);
	}
}

bool call_tree_unfold_source(struct call_tree *tree, const struct filter *filter)
{
	AUTO(unfolding_deinit) struct unfolding unfolding = { tree };

	if (!contexts_init(&unfolding.contexts, 0) ||
	    !vector_extend_to(&unfolding.callers, tree->nodes.count))
		return false;
	for (uint32_t i = 0; i < tree->nodes.count && !progress_hook_is_cancelled(&tree->progress);
	     i++)
		if (tree->nodes.items[i].link != LINK_SAMPLE)
			unfold(&unfolding, i);
	return !source_places_failed(tree->places) &&
	       call_tree_lay_out(tree, &unfolding.contexts, filter);
}
