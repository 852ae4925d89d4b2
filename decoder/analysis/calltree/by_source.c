/*
 * Unfolds the places of a tree into nodes.
 *
 * As it is gathered, a node is a frame of the machine: its site is a place in its parent, and its
 * own cost lies in a LINK_SAMPLE for each place. Afterwards it is a frame of the source.
 */
#include "base/cleanup.h"
#include "decoder/analysis/calltree/leaves.h"
#include "decoder/analysis/calltree/parts.h"
#include "decoder/image/dwarf/own_functions.h"

/* The context that a frame has come to. */
struct arrival {
	uint32_t context;
	bool is_under_own; /* it is one of the user's own functions, or lies under one */
	bool is_left_out;  /* the context is that of a caller */
};

struct unfolding {
	struct call_tree *tree;
	struct own_functions own;
	struct contexts contexts;
	VECTOR(struct arrival) callers; /* by node: where it was called from */
};

static void unfolding_deinit(struct unfolding *unfolding)
{
	own_functions_deinit(&unfolding->own);
	contexts_deinit(&unfolding->contexts);
	vector_deinit(&unfolding->callers);
}

/* A stack that has any of the user's own functions keeps only those, and what it waited in. */
static struct arrival arrive(struct unfolding *unfolding, struct arrival from,
			     struct context_key key)
{
	bool is_own = own_functions_has(&unfolding->own, key.function);

	unfolding->tree->has_own_code |= is_own;
	if (!is_own && from.is_under_own && !function_is_leaf(key.function))
		return (struct arrival){ from.context, true, true };
	key.parent = is_own && !from.is_under_own ? ROOT_CONTEXT : from.context;
	/* As on a full stack, it takes the place of the top. */
	if (unfolding->contexts.all.items[key.parent].depth >= MOST_FRAMES)
		key.parent = unfolding->contexts.all.items[key.parent].key.parent;
	return (struct arrival){ contexts_get(&unfolding->contexts, key),
				 is_own || from.is_under_own };
}

/* At a place in the node with this index. The contexts on the way to it gain `inferred`. */
static struct arrival arrive_at(struct unfolding *unfolding, uint32_t index, uint32_t number,
				uint64_t inferred)
{
	const struct call_node *node = &unfolding->tree->nodes.items[index];
	struct source_place place = source_places_get(unfolding->tree->places, number);
	struct context_key key = { node->function, .way = context_way(node->link, place.alone) };
	struct arrival at = unfolding->callers.items[index];

	if (!node->depth)
		return (struct arrival){ ROOT_CONTEXT };
	if (function_is_inlined(place.function)) {
		key = (struct context_key){ place.function,
					    .way = context_way(LINK_CALL, place.alone) };
		at = arrive_at(unfolding, index, place.caller, inferred);
	}
	at = arrive(unfolding, at, key);
	if (!at.is_left_out)
		contexts_counts(&unfolding->contexts, at.context, node->cpu_task + 1)->inferred +=
			inferred;
	return at;
}

static uint32_t in_real_function(const struct source_places *places, uint32_t number)
{
	while (function_is_inlined(source_places_get(places, number).function))
		number = source_places_get(places, number).caller;
	return number;
}

static void unfold(struct unfolding *unfolding, uint32_t index)
{
	const struct call_tree *tree = unfolding->tree;
	const struct call_node *node = &tree->nodes.items[index];
	struct contexts *contexts = &unfolding->contexts;
	uint32_t cpu_task = node->cpu_task + 1;
	uint32_t entry = node->function ? source_places_at(tree->places, node->function,
							   node->function->entry)
					: NO_PLACE;
	/* A call arrives at the function itself, even if something is inlined at its start. */
	struct arrival at = arrive_at(unfolding, index, in_real_function(tree->places, entry), 0);
	/* Under which of its children a frame was in doubt is not known; the sum is. */
	uint64_t doubt_left = node->inferred;

	if (!at.is_left_out)
		context_counts_add_entries(contexts_counts(contexts, at.context, cpu_task), node);
	at = arrive_at(unfolding, index, NO_PLACE, 0);
	context_counts_add_cost(contexts_counts(contexts, at.context, cpu_task), &node->self);
	call_tree_for_each_child(child, tree, node) {
		uint64_t inferred = MIN(doubt_left, child->total.count);
		uint32_t site = (uint32_t)child->site;

		/* The places in a cold part have all the inlined calls again. */
		if (child->link == LINK_COLD_PART)
			site = in_real_function(tree->places, site);
		at = arrive_at(unfolding, index, site, inferred);
		doubt_left -= inferred;
		unfolding->callers.items[child - tree->nodes.items] = at;
		if (child->link == LINK_SAMPLE)
			context_counts_add_cost(contexts_counts(contexts, at.context, cpu_task),
						&child->self);
	}
}

bool call_tree_unfold_source(struct call_tree *tree, const struct own_sources *own,
			     const struct filter *filter)
{
	AUTO(unfolding_deinit) struct unfolding unfolding = { tree, { own } };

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
