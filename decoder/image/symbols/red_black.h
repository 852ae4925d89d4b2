/*
 * The textbook red-black tree, over nodes that the caller owns and orders. A zeroed one is empty.
 */
#pragma once

#include "base/compiler.h"

enum tree_side { TREE_LEFT, TREE_RIGHT };

struct tree_node {
	struct tree_node *parent, *child[2];
	bool is_red;
};

struct tree {
	struct tree_node *root;
};

/* Hangs `node` on a free side of `parent`, which is NULL for the first node, and rebalances. */
void tree_attach(struct tree *tree, struct tree_node *parent, enum tree_side side,
		 struct tree_node *node);
/* A node with two children gives its place to its successor. */
void tree_remove(struct tree *tree, struct tree_node *node);

struct tree_node *tree_first(const struct tree *tree);
struct tree_node *tree_next(struct tree_node *node);
