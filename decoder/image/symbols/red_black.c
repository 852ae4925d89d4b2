#include "decoder/image/symbols/red_black.h"

static bool is_red(const struct tree_node *node)
{
	return node && node->is_red;
}

static bool is_right_child(const struct tree_node *node)
{
	return node->parent->child[TREE_RIGHT] == node;
}

static void set_child(struct tree_node *parent, bool side, struct tree_node *child)
{
	parent->child[side] = child;
	if (child)
		child->parent = parent;
}

static void replace(struct tree *tree, struct tree_node *old, struct tree_node *new)
{
	if (old->parent) {
		set_child(old->parent, is_right_child(old), new);
		return;
	}
	tree->root = new;
	if (new)
		new->parent = NULL;
}

/* Rotates `node` above its parent, and the two exchange colours. */
static void lift(struct tree *tree, struct tree_node *node)
{
	struct tree_node *parent = node->parent;
	bool side = is_right_child(node), was_red = node->is_red;

	replace(tree, parent, node);
	set_child(parent, side, node->child[!side]);
	set_child(node, !side, parent);
	node->is_red = parent->is_red;
	parent->is_red = was_red;
}

void tree_attach(struct tree *tree, struct tree_node *parent, enum tree_side side,
		 struct tree_node *node)
{
	*node = (struct tree_node){ .parent = parent, .is_red = true };
	*(parent ? &parent->child[side] : &tree->root) = node;
	while (is_red(node->parent)) {
		struct tree_node *above = node->parent->parent;

		if (!is_red(above->child[TREE_LEFT]) || !is_red(above->child[TREE_RIGHT])) {
			if (is_right_child(node) != is_right_child(node->parent))
				lift(tree, node);
			else
				node = node->parent;
			lift(tree, node);
			break;
		}
		above->child[TREE_LEFT]->is_red = above->child[TREE_RIGHT]->is_red = false;
		above->is_red = true;
		node = above;
	}
	tree->root->is_red = false;
}

/* The paths through one side of `parent` have lost a black node. */
static void restore_black(struct tree *tree, struct tree_node *parent, bool side)
{
	while (parent && !is_red(parent->child[side])) {
		if (is_red(parent->child[!side]))
			lift(tree, parent->child[!side]);

		struct tree_node *sibling = parent->child[!side];

		if (is_red(sibling->child[side]) && !is_red(sibling->child[!side])) {
			lift(tree, sibling->child[side]);
			sibling = parent->child[!side];
		}
		if (is_red(sibling->child[!side])) {
			sibling->child[!side]->is_red = false;
			lift(tree, sibling);
			return;
		}
		sibling->is_red = true;
		side = parent->parent && is_right_child(parent);
		parent = parent->parent;
	}
	if (tree->root)
		(parent ? parent->child[side] : tree->root)->is_red = false;
}

void tree_remove(struct tree *tree, struct tree_node *node)
{
	struct tree_node *leaving =
		node->child[TREE_LEFT] && node->child[TREE_RIGHT] ? tree_next(node) : node;
	struct tree_node *parent = leaving->parent;
	bool side = parent && is_right_child(leaving), was_red = leaving->is_red;

	replace(tree, leaving, leaving->child[!leaving->child[TREE_LEFT]]);
	if (leaving != node) {
		replace(tree, node, leaving);
		set_child(leaving, TREE_LEFT, node->child[TREE_LEFT]);
		set_child(leaving, TREE_RIGHT, node->child[TREE_RIGHT]);
		leaving->is_red = node->is_red;
		if (parent == node)
			parent = leaving;
	}
	if (!was_red)
		restore_black(tree, parent, side);
}

static struct tree_node *leftmost(struct tree_node *node)
{
	while (node && node->child[TREE_LEFT])
		node = node->child[TREE_LEFT];
	return node;
}

struct tree_node *tree_first(const struct tree *tree)
{
	return leftmost(tree->root);
}

struct tree_node *tree_next(struct tree_node *node)
{
	if (node->child[TREE_RIGHT])
		return leftmost(node->child[TREE_RIGHT]);
	while (node->parent && is_right_child(node))
		node = node->parent;
	return node->parent;
}
