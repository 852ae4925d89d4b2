/*
 * What a worker can make of a path without knowing whose it is, or what was on the stack.
 *
 * A partial tree covers a part of a path in which the stack is only used from one frame up, its
 * base. It ends at the first branch or mark whose meaning could depend on what lies below, such as
 * the base's own return. So it is the same on any stack, and can be summed up ahead of time: as a
 * small call tree, and the frames that it leaves open. The thread that knows the true stack merges
 * these onto it, and itself follows only what lies between partial trees. It follows one step
 * by step after all if the true stack does not suit it, as when that is nearly full, or if another
 * CPU claims the thread in the middle of it. So the result is what one thread would have made.
 *
 * For a timeline, partial trees are *timed*. Most calls begin and end between two timing packets,
 * and are only counted. The others are listed: whole, or by their entries and exits, the *moves*.
 */
#pragma once

#include "decoder/queue/run.h"
#include "decoder/samples/binary_uses.h"
#include "decoder/stacks/context_key.h"
#include "decoder/stacks/path_reader.h"

struct partial_tree_options {
	bool by_site;
	/*
	 * A node whose binary has source lines lists its counts by block, and its callees are told
	 * apart by site in any case. The paths must keep all their steps.
	 */
	bool by_block;
	/*
	 * The nodes are then no tree: all lie under the base, their site tells whether they are
	 * stubs, and they count only the entries that are no moves. A pause ends a partial tree.
	 */
	bool is_timed;
	bool keeps_order;    /* there are no yield points, and no timed calls among the moves */
	bool lists_instants; /* with both: the calls that are only counted have moves too */
	bool ends_at_pauses; /* as with either of those two, so that observers hear of each */
};

/* So many marks and steps come before it. */
struct path_place {
	uint32_t mark, step;
};

/* The place after a mark at which a queue may yield, and the latest time that the path has told. */
struct yield_point {
	uint32_t mark;
	uint64_t ticks;
};

struct timed_move {
	struct path_clock clock;
	uint32_t node;
	/* If not 0, so many calls that took no time lay on the top frame; `node` was the last. */
	uint32_t instants;
	bool is_exit;  /* of the top frame, by a return */
	uint8_t entry; /* otherwise: enum frame_entry */
};

/* Stands for two moves, in ticks. */
struct timed_call {
	uint64_t since, until;
	uint32_t node;
};

/* What a block ran and was charged with, in one node. */
struct partial_block {
	uint32_t node, block;
	uint32_t runs;
	uint32_t next; /* the finder's */
	uint64_t ticks;
};

struct index_range {
	uint32_t first, end;
};

struct partial_tree {
	struct path_place start, end; /* a step follows the start */
	/*
	 * The first node and the first frame are the base. Nodes are numbered from that one,
	 * here and in parents, contexts, moves, calls and blocks.
	 */
	struct index_range nodes, frames, yield_points, moves, calls, blocks;
	struct stack_demands demands;
	struct cursor_advance advance;
	/* Their sum, and the latest time from which they fit one after another, each by its mark.
	 */
	struct partial_charges {
		uint64_t ticks, start;
	} charges;
};

/* The summary of a path. */
struct partial_trees {
	VECTOR(struct partial_tree) all; /* in order */
	VECTOR(struct partial_node) nodes;
	struct call_frames frames;
	VECTOR(struct yield_point) yield_points;
	VECTOR(struct timed_move) moves;
	VECTOR(struct timed_call) calls;
	VECTOR(struct partial_block) blocks;
	struct binary_uses binaries; /* that the path runs in */
};

/* Makes a `struct partial_trees` of each thinned path. NULL if memory ran out. */
struct path_summarizer *partial_tree_summarizer_create(const struct trace *trace, unsigned workers,
						       struct partial_tree_options options);
/* Accepts NULL. */
void partial_tree_summarizer_destroy(struct path_summarizer *summarizer);
