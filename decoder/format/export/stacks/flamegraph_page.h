/*
 * The page in flamegraph/, for whoever has a tree to show. It is one file that needs nothing else:
 * data.js reads the data, graph.js draws it, and a look says what the colours and the tips mean.
 */
#pragma once

#include "base/text.h"

enum flame_look {
	FLAME_COSTS,   /* costs.js: one run, coloured by binary */
	FLAME_CHANGES, /* changes.js: the two weights are a new run and an old one */
};

/* Name 0 is that of a root, and of a lump of nodes that are too small. */
struct flame_node {
	uint64_t depth, name;
	uint64_t first, second; /* its own cost, in two weights */
	uint64_t calls, inferred;
};

/* To the string "nodes" of a tree, in preorder. */
void flame_add_node(struct text *nodes, struct flame_node node);
/* `data` is JSON. */
void flame_add_page(struct text *page, const char *data, enum flame_look look);
