/* What tells the nodes of a calling-context tree apart, in whole trees and in partial ones. */
#pragma once

#include "decoder/stacks/call_stack.h"

enum { SITE_BITS = 28, LINK_BITS = 3 };

/* Set in the way of a context whose frame was only a guess. */
#define WAY_IS_GUESS UINT32_C(0x80000000)

struct context_key {
	const struct function *function;
	uint32_t parent;
	uint32_t way; /* see context_way() */
};

/* How a context is reached from its parent. The parent's function supplies the site's high bits. */
static inline uint32_t context_way(enum frame_link link, uint64_t site)
{
	return (uint32_t)(site % BIT(SITE_BITS) << LINK_BITS) | link;
}

static inline enum frame_link context_link(struct context_key key)
{
	return key.way & (BIT(LINK_BITS) - 1);
}

static inline uint32_t context_site_bits(struct context_key key)
{
	return (key.way & ~WAY_IS_GUESS) >> LINK_BITS;
}

/* The site, if that is an offset in `caller`; 0 if it has none. */
static inline uint64_t context_site(struct context_key key, const struct function *caller)
{
	uint64_t low_bits = context_site_bits(key);

	return low_bits && caller ? caller->start + (low_bits - caller->start) % BIT(SITE_BITS) : 0;
}

static inline bool context_key_equal(struct context_key a, struct context_key b)
{
	return a.function == b.function && a.parent == b.parent && a.way == b.way;
}

static inline uint64_t context_key_hash(struct context_key key)
{
	return ((uintptr_t)key.function + key.parent * UINT64_C(0x9e3779b1) + key.way) *
	       UINT64_C(0x9e3779b97f4a7c15);
}

/* A context of a partial tree. */
struct partial_node {
	struct context_key key; /* its parent is an earlier node */
	uint64_t count, ticks;
	uint32_t calls, other_entries;
	uint32_t next; /* the gatherer's */
	bool by_block; /* its `count` is also listed by block */
};
