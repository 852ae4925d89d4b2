#include "decoder/machine/map_tree.h"

#include "base/map.h"

static struct map_node *node_at(const struct map_forest *forest, uint32_t index)
{
	return &forest->nodes.items[index];
}

static uint32_t add_node(struct map_forest *forest, struct map_node node)
{
	/* Index 0 stands for the empty tree. */
	if (forest->nodes.count == UINT32_MAX || !vector_extend_to(&forest->nodes, 1) ||
	    !vector_push(&forest->nodes, node)) {
		forest->failed = true;
		return EMPTY_TREE;
	}
	return (uint32_t)forest->nodes.count - 1;
}

/* The root itself if it may be changed, or else a copy. */
static uint32_t thaw(struct map_forest *forest, uint32_t tree)
{
	if (tree == EMPTY_TREE || tree >= forest->frozen)
		return tree;
	return add_node(forest, *node_at(forest, tree));
}

static uint64_t priority(const struct map_forest *forest, uint32_t tree)
{
	return hash_u64(hash_u64((uintptr_t)node_at(forest, tree)->mapping));
}

uint32_t map_tree_of(struct map_forest *forest, struct mapping *mapping)
{
	return add_node(forest, (struct map_node){ .mapping = mapping });
}

struct map_halves map_tree_split(struct map_forest *forest, uint32_t tree, uint64_t address)
{
	uint32_t root = thaw(forest, tree);
	struct map_halves below;

	if (root == EMPTY_TREE)
		return (struct map_halves){ EMPTY_TREE, EMPTY_TREE };
	if (node_at(forest, root)->mapping->start < address) {
		below = map_tree_split(forest, node_at(forest, root)->right, address);
		node_at(forest, root)->right = below.low;
		return (struct map_halves){ root, below.high };
	}
	below = map_tree_split(forest, node_at(forest, root)->left, address);
	node_at(forest, root)->left = below.high;
	return (struct map_halves){ below.low, root };
}

uint32_t map_tree_join(struct map_forest *forest, uint32_t low, uint32_t high)
{
	if (low == EMPTY_TREE || high == EMPTY_TREE)
		return low == EMPTY_TREE ? high : low;

	bool low_on_top = priority(forest, low) > priority(forest, high);
	uint32_t root = thaw(forest, low_on_top ? low : high);
	uint32_t joined;

	if (root == EMPTY_TREE)
		return EMPTY_TREE;
	if (low_on_top) {
		joined = map_tree_join(forest, node_at(forest, root)->right, high);
		node_at(forest, root)->right = joined;
	} else {
		joined = map_tree_join(forest, low, node_at(forest, root)->left);
		node_at(forest, root)->left = joined;
	}
	return root;
}

struct mapping *map_tree_at_or_above(const struct map_forest *forest, uint32_t tree,
				     uint64_t address)
{
	struct mapping *nearest = NULL;

	while (tree != EMPTY_TREE) {
		const struct map_node *node = node_at(forest, tree);

		if (node->mapping->end > address)
			nearest = node->mapping;
		tree = node->mapping->end > address ? node->left : node->right;
	}
	return nearest;
}

struct mapping *map_tree_at_or_below(const struct map_forest *forest, uint32_t tree,
				     uint64_t address)
{
	struct mapping *nearest = NULL;

	while (tree != EMPTY_TREE) {
		const struct map_node *node = node_at(forest, tree);

		if (node->mapping->start <= address)
			nearest = node->mapping;
		tree = node->mapping->start <= address ? node->right : node->left;
	}
	return nearest;
}
