/*
 * Sets of disjoint mappings, ordered by address, of which every old version stays readable.
 *
 * A tree is a treap, named by the index of its root. A change copies the path that it touches and
 * shares the rest, so it costs a logarithmic number of nodes, and a fork costs none. Priorities are
 * hashes of the mappings' own addresses in memory, which a recording cannot choose.
 */
#pragma once

#include "base/vector.h"
#include "decoder/machine/mapping.h"

enum { EMPTY_TREE = 0 };

struct map_node {
	struct mapping *mapping;
	uint32_t left, right;
};

/* The nodes of all trees. A zeroed forest is ready for use. */
struct map_forest {
	VECTOR(struct map_node) nodes;
	size_t frozen; /* nodes below this index belong to finished versions, and never change */
	bool failed;   /* memory ran out: the trees made since are incomplete */
};

struct map_halves {
	uint32_t low, high;
};

/* Finishes all trees so far. Until then, splitting or joining a tree uses it up. */
static inline void map_forest_freeze(struct map_forest *forest)
{
	forest->frozen = forest->nodes.count;
}

uint32_t map_tree_of(struct map_forest *forest, struct mapping *mapping);
/* The mappings that start below `address`, and the others. */
struct map_halves map_tree_split(struct map_forest *forest, uint32_t tree, uint64_t address);
/* All of `low` lies below all of `high`. */
uint32_t map_tree_join(struct map_forest *forest, uint32_t low, uint32_t high);

/* The mapping that holds `address`, or else the nearest one above or below it, or NULL. */
struct mapping *map_tree_at_or_above(const struct map_forest *forest, uint32_t tree,
				     uint64_t address);
struct mapping *map_tree_at_or_below(const struct map_forest *forest, uint32_t tree,
				     uint64_t address);

static inline struct mapping *map_tree_find(const struct map_forest *forest, uint32_t tree,
					    uint64_t address)
{
	while (tree != EMPTY_TREE) {
		const struct map_node *node = &forest->nodes.items[tree];

		if (mapping_holds(node->mapping, address))
			return node->mapping;
		tree = address < node->mapping->start ? node->left : node->right;
	}
	return NULL;
}
