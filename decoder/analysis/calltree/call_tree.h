/*
 * Calling-context trees: what each function cost under each chain of callers, from a trace and
 * from the sampled stacks of every event.
 *
 * The filters apply to where the cost lies, as in a flat profile, so the totals of the two are
 * equal; callers stay in the tree whatever the filters say of them. A tree is the same for any
 * number of workers and any chunk size. It points into the session.
 */
#pragma once

#include "decoder/analysis/calltree/source_places.h"
#include "decoder/analysis/profile/row.h"
#include "decoder/query/quality.h"
#include "decoder/stacks/call_stack.h"

struct call_cost {
	uint64_t count;	  /* instructions, or the sum of the samples' periods */
	uint64_t ticks;	  /* of a trace; they include those of the leaves of elapsed time */
	uint64_t samples; /* of a sampled event */
};

struct call_node {
	/* Perhaps an inlined one. NULL in a root, and for code in no known binary. */
	const struct function *function;
	/*
	 * With `by_site`, an offset within the calling instruction in the parent. In a tree with
	 * places, its line in `function`: see call_node_line(). Otherwise 0.
	 */
	uint64_t site;
	uint32_t parent;   /* a root is its own */
	uint32_t end;	   /* the index after its last descendant */
	uint32_t cpu_task; /* an index into `cpu_tasks` */
	uint16_t depth;	   /* 0 for a root, and at most MOST_FRAMES */
	uint8_t link;	   /* enum frame_link: how it came to be under its parent */
	bool is_recursive; /* deeper calls were folded into it: see recursion.h */
	struct call_cost self, total;
	uint64_t calls;	   /* as in a flat profile */
	uint64_t entries;  /* those, and the arrivals that are no calls, as at a part */
	uint64_t inferred; /* how much of total.count ran while this frame was only presumed */
};

/*
 * The nodes are in preorder: a node's first child follows it, and its next sibling is at `end`.
 * Siblings come costliest first. Each of `cpu_tasks` has one root, which stands for no function.
 */
struct call_tree {
	const char *name;		   /* of the event */
	const struct perf_event *recorded; /* NULL for a trace */
	bool lacks_periods;		   /* so each sample counts as 1 */
	bool is_traced; /* rather than sampled, and then without calls, entries and ticks */
	/* From ticks to nanoseconds; NULL if there are no times. */
	const struct tsc_conversion *conversion;
	/* Siblings are ranked by this. It is a time if the order asked for one that the tree has.
	 */
	enum weight weight;
	struct source_places *places; /* the forest's */
	struct progress_hook
		progress;  /* the query's: work on the tree fails if that is cancelled */
	bool has_own_code; /* with that in the order: some of the functions are the user's own */
	struct call_cost total;
	VECTOR(struct cpu_task) cpu_tasks; /* what the options do not tell apart is 0 */
	VECTOR(struct call_node) nodes;
};

/*
 * By site or by place, a function that calls itself from two has twice as many nodes at each level.
 * A call that is merged keeps only its own cost and counts. Its callees go under the sibling that
 * has the site of the outermost such call, so each stack still has its functions in their order.
 */
enum recursion {
	RECURSION_EXACT,
	RECURSION_MERGE_REPEATS, /* calls from a site that is on the stack: it keeps its set of
				    sites */
	RECURSION_MERGE_ALL,	 /* calls between two functions, if one such call is on the stack */
};

struct call_tree_options {
	/*
	 * Its comm, pid, tid and cpu tell roots apart; with none there is one root. If it uses the
	 * source, inlined functions or lines have nodes of their own, and the next three do not
	 * apply. If its weight is WEIGHT_ELAPSED, the forest has one tree, with the leaves of
	 * leaves.h.
	 */
	struct sort_order order;
	bool by_site;		  /* two calls from one function to another are two nodes */
	bool by_sample;		  /* a sample's cost lies in a LINK_SAMPLE under its function */
	bool by_line;		  /* likewise a trace's, in one for each line that is known */
	bool keeps_all_functions; /* the filters on binaries and symbols do not apply */
	bool leaves_out_samples;  /* only a trace gets a tree */
	enum recursion recursion;
};

struct call_forest {
	VECTOR(struct call_tree) trees; /* one for each event; the trace comes first */
	struct source_places *places;	/* NULL unless the order uses the source */
	struct quality quality;
};

/* Call call_forest_deinit() even after a failure. */
bool call_forest_init(struct call_forest *forest, struct query *query,
		      const struct call_tree_options *options, struct error *err);
void call_forest_deinit(struct call_forest *forest);

#define call_tree_for_each_root(root, tree)                            \
	for (const struct call_node *root = (tree)->nodes.items;       \
	     root && root < (tree)->nodes.items + (tree)->nodes.count; \
	     root = (tree)->nodes.items + root->end)

#define call_tree_for_each_child(child, tree, node)      \
	for (const struct call_node *child = (node) + 1; \
	     child < (tree)->nodes.items + (node)->end; child = (tree)->nodes.items + child->end)

/* NULL if it is not known, or the order has no lines. */
static inline const struct source_frame *call_node_line(const struct call_tree *tree,
							const struct call_node *node)
{
	return tree->places ? source_places_get(tree->places, (uint32_t)node->site).line : NULL;
}

/* The node itself, or that of the function which it was inlined into. */
static inline const struct call_node *call_node_real(const struct call_node *nodes,
						     const struct call_node *node)
{
	while (function_is_inlined(node->function))
		node = &nodes[node->parent];
	return node;
}

/* The keys of a tree in this order: a node always has a binary and a function, which come last. */
struct sort_order call_tree_keys(const struct sort_order *order);
/* The node's task, and as much of its code as the order uses. */
struct row_key call_node_key(const struct call_tree *tree, const struct call_node *node,
			     const struct sort_order *order);

static inline bool call_tree_ranks_by_ticks(const struct call_tree *tree)
{
	return tree->conversion && weight_is_time(tree->weight);
}

/* The member of a cost that the tree is ranked by. */
static inline uint64_t call_tree_weigh(const struct call_tree *tree, const struct call_cost *cost)
{
	return call_tree_ranks_by_ticks(tree) ? cost->ticks : cost->count;
}

static inline void call_cost_add(struct call_cost *sum, const struct call_cost *more)
{
	sum->count = add_saturating(sum->count, more->count);
	sum->ticks += more->ticks;
	sum->samples += more->samples;
}
