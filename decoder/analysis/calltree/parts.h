/* For the files that implement call_tree.h. */
#pragma once

#include "decoder/analysis/calltree/contexts.h"

/* Each adds its trees, if the session has such events. */
bool call_forest_add_trace(struct call_forest *forest, struct query *query,
			   const struct call_tree_options *options, struct error *err);
bool call_forest_add_samples(struct call_forest *forest, struct query *query,
			     const struct call_tree_options *options, struct error *err);

/* The site to keep for an offset in a function. `places` may be NULL. */
static inline uint64_t call_tree_site(struct source_places *places, const struct function *function,
				      uint64_t offset)
{
	return places ? source_places_at(places, function, offset) : offset;
}

/* The LINK_SAMPLE at `site` in a context. */
static inline uint32_t contexts_get_sample(struct contexts *contexts, uint32_t context,
					   uint64_t site)
{
	return contexts_get(contexts,
			    (struct context_key){ contexts->all.items[context].key.function,
						  context, context_way(LINK_SAMPLE, site) });
}

static inline void context_counts_add_cost(struct context_counts *counts,
					   const struct call_cost *cost)
{
	counts->count = add_saturating(counts->count, cost->count);
	counts->more += cost->ticks + cost->samples;
}

static inline void context_counts_add_entries(struct context_counts *counts,
					      const struct call_node *node)
{
	counts->calls += node->calls;
	counts->other_entries += node->entries - node->calls;
}

/* Lays out contexts that have just been gathered, as the options say. False if memory ran out. */
bool call_tree_finish(struct call_tree *tree, struct contexts *contexts,
		      const struct call_tree_options *options, const struct filter *filter);
/* The part of that which only a tree with places needs. The last two may be NULL. */
bool call_tree_unfold_source(struct call_tree *tree, const struct own_sources *own,
			     const struct filter *filter);

/*
 * Gives a tree, which has only been described so far, its nodes. The contexts are compact, and
 * are of no use afterwards. `filter` may be NULL. A tree that has `cpu_tasks` keeps them. False if
 * memory ran out.
 */
bool call_tree_lay_out(struct call_tree *tree, struct contexts *contexts,
		       const struct filter *filter);
