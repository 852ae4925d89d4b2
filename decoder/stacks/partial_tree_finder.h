/* For the files that implement partial_trees.h: the state of one worker. */
#pragma once

#include "decoder/stacks/partial_trees.h"

enum {
	NODE_BUCKET_BITS = 14,
	BLOCK_BUCKET_BITS = 15,
	MOST_PARTIAL_TREE_FRAMES = 256,
	/* By site, each call of a recursion can be a node. The rest of such a path is not summed
	   up. */
	MOST_NODES_BY_SITE = 1 << 14,
	MOST_NODES_BY_BLOCK = 1 << 15, /* as following each block is slower */
	/* Beside the kinds of a pending branch: tracing has stopped, to go on at the same place. */
	BRANCH_PAUSE = BRANCH_FORK - 1,
};

/* The calls above a frame that have taken no time, and are not yet among the moves. */
struct instant_calls {
	uint32_t count, node;
};

struct partial_tree_finder {
	struct stack_observer observer;
	struct stack_setup setup;
	struct block_facts facts;
	struct partial_tree_options options;
	VECTOR(uint8_t) has_lines; /* by image: 1 more than that, or 0 if it is not known yet */
	uint64_t whole_units;	   /* a mask for times, by trace_charge_shift() */

	struct partial_trees *found;
	uint32_t mark; /* the next */
	struct cursor_advance cursor;
	bool is_out; /* on `partial` */
	struct partial_tree partial;
	struct call_stack stack;
	struct partial_block spare; /* takes the counts when memory has run out */
	size_t listed; /* so many of the outermost frames are the base, or among the moves */
	struct instant_calls instants[MOST_PARTIAL_TREE_FRAMES + 1]; /* by frame */
	struct partial_node *nodes;		 /* the partial tree's, at the end of those found */
	uint32_t buckets[BIT(NODE_BUCKET_BITS)]; /* chains of those nodes; 0 ends one */
	/* Likewise of its blocks, each by its index plus 1. */
	uint32_t block_buckets[BIT(BLOCK_BUCKET_BITS)];
};

/* partial_tree_finder.c */

/* NULL if memory ran out. */
struct partial_tree_finder *partial_tree_finder_create(const struct trace *trace,
						       struct partial_tree_options options);
/* Accepts NULL. */
void partial_tree_finder_destroy(struct partial_tree_finder *finder);

uint32_t finder_add_node(struct partial_tree_finder *finder, struct context_key key);
struct partial_block *finder_add_block(struct partial_tree_finder *finder, uint32_t node,
				       uint32_t block);
/* `step` is the next. */
void finder_end_partial_tree(struct partial_tree_finder *finder, uint32_t step);
/* Follows the next mark. */
void finder_take_mark(struct partial_tree_finder *finder, const struct mark *mark);
/* `step` is the next, and runs `to`. It ends the partial tree and begins another if it must. */
void finder_arrive(struct partial_tree_finder *finder, uint32_t step, const struct block_fact *to);

static inline uint32_t *finder_bucket(struct partial_tree_finder *finder, struct context_key key)
{
	return &finder->buckets[context_key_hash(key) >> (64 - NODE_BUCKET_BITS)];
}

static inline uint32_t *finder_block_bucket(struct partial_tree_finder *finder, uint32_t node,
					    uint32_t block)
{
	/* Blocks that run together were numbered together, and so share cache lines here. */
	return &finder->block_buckets[(node * UINT32_C(0x9e3779b1) + block) %
				      BIT(BLOCK_BUCKET_BITS)];
}

/* Valid until the next call. */
static ALWAYS_INLINE struct partial_block *finder_block(struct partial_tree_finder *finder,
							uint32_t node, uint32_t block)
{
	for (uint32_t next = *finder_block_bucket(finder, node, block); likely(next);) {
		struct partial_block *known = &finder->found->blocks.items[next - 1];

		if (likely(known->node == node && known->block == block))
			return known;
		next = known->next;
	}
	return finder_add_block(finder, node, block);
}

static ALWAYS_INLINE struct context_key finder_key(const struct partial_tree_finder *finder,
						   const struct call_frame *top)
{
	if (finder->options.is_timed)
		return (struct context_key){ top->function, 0,
					     context_way(top->link, role_is_stub(top->role)) };

	bool by_site = finder->options.by_site ||
		       (finder->options.by_block && finder->nodes[top[-1].context].by_block);

	return (struct context_key){ top->function, top[-1].context,
				     context_way(top->link, by_site ? call_frame_site(top) : 0) };
}

/* Gives the top frame its node. */
static ALWAYS_INLINE struct partial_node *finder_enter(struct partial_tree_finder *finder,
						       struct call_frame *top)
{
	struct context_key key = finder_key(finder, top);
	uint32_t node = *finder_bucket(finder, key);

	while (node && unlikely(!context_key_equal(finder->nodes[node].key, key)))
		node = finder->nodes[node].next;
	if (unlikely(!node)) {
		struct stack_demands *demands = &finder->partial.demands;

		demands->height =
			MAX(demands->height, (uint32_t)(top - finder->stack.frames.items) + 1);
		node = finder_add_node(finder, key);
	}
	top->context = node;
	return &finder->nodes[node];
}

/* The top frame, which is not among the moves, is being left. */
static ALWAYS_INLINE void finder_note_instant(struct partial_tree_finder *finder,
					      const struct call_frame *top)
{
	if (!finder->options.lists_instants)
		return;

	struct instant_calls *above = &finder->instants[top - finder->stack.frames.items];

	above[-1] = (struct instant_calls){ above[-1].count + above->count + 1, top->context };
	above->count = 0;
}

/* partial_tree_steps.c */

/* `found` is empty. False if memory ran out. */
bool finder_follow_path(struct partial_tree_finder *finder, const struct path *path,
			struct partial_trees *found);
