/* For the files that implement excursions.h: the state of one worker. */
#pragma once

#include "decoder/analysis/stacks/excursions.h"

enum {
	NODE_BUCKET_BITS = 14,
	MOST_EXCURSION_FRAMES = 256,
	/* By site, each call of a recursion can be a node. The rest of such a path is not summed
	   up. */
	MOST_NODES_BY_SITE = 1 << 14,
	/* Beside the kinds of a pending branch: tracing has stopped, to go on at the same place. */
	BRANCH_PAUSE = BRANCH_FORK - 1,
};

struct excursion_finder {
	struct stack_observer observer;
	struct stack_setup setup;
	struct block_facts facts;
	struct excursion_options options;

	struct excursions *found;
	uint32_t mark; /* the next */
	struct lane_leap lane;
	bool is_out; /* on `excursion` */
	struct excursion excursion;
	struct call_stack stack;
	size_t listed; /* so many of the outermost frames are the base, or among the moves */
	struct graft_node *nodes;		 /* the excursion's, at the end of those found */
	uint32_t buckets[BIT(NODE_BUCKET_BITS)]; /* chains of those nodes; 0 ends one */
};

/* excursion_finder.c */

/* NULL if memory ran out. */
struct excursion_finder *excursion_finder_create(const struct trace *trace,
						 struct excursion_options options);
/* Accepts NULL. */
void excursion_finder_destroy(struct excursion_finder *finder);

uint32_t finder_add_node(struct excursion_finder *finder, struct context_key key);
/* `step` is the next. */
void finder_end_excursion(struct excursion_finder *finder, uint32_t step);
/* Follows the next mark. */
void finder_take_mark(struct excursion_finder *finder, const struct mark *mark);
/* `step` is the next, and runs `to`. It ends the excursion and begins another if it must. */
void finder_arrive(struct excursion_finder *finder, uint32_t step, const struct block_fact *to);

static inline uint32_t *finder_bucket(struct excursion_finder *finder, struct context_key key)
{
	return &finder->buckets[context_key_hash(key) >> (64 - NODE_BUCKET_BITS)];
}

static ALWAYS_INLINE struct context_key finder_key(const struct excursion_finder *finder,
						   const struct call_frame *top)
{
	if (finder->options.is_timed)
		return (struct context_key){ top->function, 0,
					     context_way(top->link, role_is_stub(top->role)) };
	return (struct context_key){
		top->function, top[-1].context,
		context_way(top->link, finder->options.by_site ? call_frame_site(top) : 0)
	};
}

/* Gives the top frame its node. */
static ALWAYS_INLINE struct graft_node *finder_enter(struct excursion_finder *finder,
						     struct call_frame *top)
{
	struct context_key key = finder_key(finder, top);
	uint32_t node = *finder_bucket(finder, key);

	while (node && unlikely(!context_key_equal(finder->nodes[node].key, key)))
		node = finder->nodes[node].next;
	if (unlikely(!node)) {
		struct stack_demands *demands = &finder->excursion.demands;

		demands->height =
			MAX(demands->height, (uint32_t)(top - finder->stack.frames.items) + 1);
		node = finder_add_node(finder, key);
	}
	top->context = node;
	return &finder->nodes[node];
}

/* excursion_steps.c */

/* `found` is empty. False if memory ran out. */
bool finder_follow_path(struct excursion_finder *finder, const struct path *path,
			struct excursions *found);
