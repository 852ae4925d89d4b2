/*
 * The call trees of two runs as one: each path of calls, with what it cost on either side.
 *
 * Paths are matched by the names of their functions and binaries, whatever the thread. What a
 * rebuild changes by itself is undone first:
 *
 * - A function that one side has inlined counts as its caller's own code on both.
 * - One that only has another name is matched with its old self.
 * - Stubs, and the parts that a compiler split off, count as their callers.
 *
 * Interrupts and signals come when they will, so their handlers lie under the root. A function that
 * calls itself has two nodes: the outer calls, and all the inner ones.
 */
#pragma once

#include "base/arena.h"
#include "decoder/analysis/diff/costs.h"

enum { ROOT_PATH = 0 };

struct call_path {
	const char *name; /* the new label; "" in the root. One function has one pointer. */
	const struct cost_function *function[SIDE_COUNT]; /* NULL if that side lacks the path */
	uint32_t parent, end, depth;			  /* as in a call_node */
	struct cost_pair self, total;
	uint64_t calls[SIDE_COUNT];
};

/* A difference between the builds that is none between the programs. */
struct path_move {
	enum move_of_path { PATH_INLINED = OLD, PATH_NOT_INLINED = NEW, PATH_RENAMED } kind;
	uint32_t caller;
	const char *name, *old_name;
	uint64_t calls;	       /* that only one side makes, or else those of both */
	struct cost_pair self; /* of those calls */
};

/* It points into the costs. */
struct call_paths {
	const struct event_costs *costs[SIDE_COUNT];
	/* In preorder, the largest change first among siblings. */
	VECTOR(struct call_path) nodes;
	VECTOR(struct path_move) moves;
	VECTOR(uint32_t) of_node[SIDE_COUNT]; /* the path that has each cost_node's own cost */
	struct arena strings;
};

/*
 * Only selected functions have a cost, but with `counts_callees` so has all that they call. False
 * if memory ran out or it was cancelled. Call call_paths_deinit() even then.
 */
bool call_paths_init(struct call_paths *paths, const struct event_costs *const costs[SIDE_COUNT],
		     bool counts_callees);
void call_paths_deinit(struct call_paths *paths);

/* What follows all that lies under a path: its next sibling, if it has one. */
static inline const struct call_path *call_path_after(const struct call_paths *paths,
						      const struct call_path *path)
{
	return paths->nodes.items + path->end;
}

/* NULL in the root. */
static inline const struct cost_function *call_path_function(const struct call_path *path)
{
	return path->function[NEW] ?: path->function[OLD];
}
