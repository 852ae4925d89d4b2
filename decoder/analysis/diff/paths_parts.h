/*
 * For the files that implement paths.h. A path absorbs its nodes of both sides, whose children are
 * gathered by name into callees. Once the rebuild has been undone, each of those becomes a path.
 */
#pragma once

#include "decoder/analysis/diff/inlining.h"
#include "decoder/analysis/diff/path_names.h"
#include "decoder/analysis/diff/paths.h"

struct node_facts {
	uint64_t total;
	uint32_t next; /* in its callee's list */
	bool is_counted;
};

/* The nodes of one name under the path at hand. */
struct callee {
	uint32_t name;
	uint32_t first[SIDE_COUNT]; /* lists that end in NO_NODE */
	uint64_t self[SIDE_COUNT], total[SIDE_COUNT], calls[SIDE_COUNT];
	uint64_t samples[SIDE_COUNT]; /* of `self` */
};

struct merger {
	struct call_paths *paths;
	struct path_names names;
	VECTOR(struct node_facts) facts[SIDE_COUNT];
	VECTOR(struct callee) callees; /* of each path from the root to the one at hand */
	uint32_t level;		       /* 1 more than the path at hand */
	struct inlining inlining;
};

/* Both are false if memory ran out. This gives a path the callee's own cost, and its callees. */
bool merger_absorb(struct merger *merger, uint32_t path, struct callee callee);
/* Absorbs the callees from `first` on that were inlined, and joins those that were renamed. */
bool merger_undo_rebuild(struct merger *merger, uint32_t path, size_t first);

static inline struct name_table_entry *name_of_node(const struct merger *merger, unsigned side,
						    uint32_t node)
{
	uint32_t function = merger->paths->costs[side]->nodes.items[node].function;

	return &merger->names.table.entries.items[merger->names.of_function[side].items[function]];
}

static inline const char *callee_label(const struct merger *merger, const struct callee *callee)
{
	const struct name_table_entry *name = &merger->names.table.entries.items[callee->name];

	return shared_label_or(&name->value.label, name->value.symbol);
}

static inline struct callee empty_callee(uint32_t name)
{
	return (struct callee){ name, { NO_NODE, NO_NODE } };
}

/* A name has its place among the callees while its `level` is the merger's. */
static inline struct callee *find_callee(struct merger *merger, const struct name_table_entry *name)
{
	return name->value.level == merger->level ? &merger->callees.items[name->value.callee]
						  : NULL;
}

static inline uint32_t next_in_callee(const struct merger *merger, unsigned side, uint32_t node)
{
	return merger->facts[side].items[node].next;
}

static inline const struct cost_function *
callee_function(const struct merger *merger, const struct callee *callee, unsigned side)
{
	return callee->first[side] == NO_NODE
		       ? NULL
		       : cost_node_function(merger->paths->costs[side], callee->first[side]);
}
