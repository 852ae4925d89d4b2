/*
 * The block graph: all the code that a trace has reached, decoded once.
 *
 * A block is a run of instructions of which only the last may branch or wait. It is known by its
 * region, offset and mode, never by an address, and lies in one function. Where a trace stops
 * inside a block, the part that ran is a block of its own, so nothing above this layer deals with
 * parts.
 *
 * All workers share one graph without locks: blocks never move or change, except that each link
 * goes from 0 to its one possible value. Ids depend on which thread came first, so they must not
 * decide the order of any output.
 */
#pragma once

#include <stdatomic.h>

#include "arch/x86/insn.h"
#include "base/limits.h"
#include "decoder/flow/code.h"

enum { BLOCK_MAX_INSNS = 32 };

/* What it takes to leave a block. */
enum block_exit {
	EXIT_FALL, /* nothing: the last instruction does not branch */
	EXIT_JUMP, /* nothing: a direct jump, or a call that only reads the IP */
	EXIT_CALL,
	/* The rest need a packet. */
	EXIT_CONDITIONAL,
	EXIT_RETURN,
	EXIT_INDIRECT_JUMP,
	EXIT_INDIRECT_CALL,
	EXIT_FAR,
};

/* What walking needs; four fit in a cache line. */
struct block {
	/* [0] follows in memory, [1] is a direct branch's target; 0 if not linked. */
	_Atomic uint32_t next[2];
	uint32_t same_bucket;
	uint8_t exit; /* enum block_exit */
	uint8_t insn_count;
	uint8_t last_kind;	    /* enum x86_insn_kind */
	bool announces_ptwrite : 1; /* it jumps over the mark of an emulated PTWRITE */
	uint8_t leads_inside : 2;   /* see block_leads_inside() */
	uint8_t wait : 2;	    /* enum x86_wait, of the last instruction */
	bool is_stub : 1;	    /* its function only passes a call or a return on */
};

/* The rest. */
struct block_info {
	const struct code_region *region;
	const struct function *function;
	uint64_t offset;
	int32_t displacement; /* of a direct branch, from the end of the block */
	uint16_t size;
	uint8_t mode; /* enum x86_mode */
	uint8_t last_length;
	uint32_t variant;		      /* 0, unless the block is cut short or stitched */
	uint8_t lengths[BLOCK_MAX_INSNS / 2]; /* see block_insn_length() */
};

struct block_graph {
	/* Both are indexed by id. Id 0 is no block. */
	struct block *blocks;
	struct block_info *infos;
	_Atomic uint32_t *buckets;
	uint32_t capacity;
	/* It changes with each new block, so it must share no cache line with what is only read. */
	char before_count[64];
	_Atomic uint32_t count;
	char after_count[64];
};

struct block_key {
	const struct code_region *region;
	uint64_t offset;
	enum x86_mode mode;
};

enum block_result {
	BLOCK_FOUND,
	BLOCK_NO_BYTES,
	BLOCK_STRADDLES, /* its first instruction goes on beyond the region */
	BLOCK_INVALID,	 /* the bytes are no instruction */
	BLOCK_NO_MEMORY,
};

/* Reserves address space; memory is used only as blocks are added. */
bool block_graph_init(struct block_graph *graph);
void block_graph_deinit(struct block_graph *graph);
/* Forgets all blocks. Nothing may be decoding. */
void block_graph_clear(struct block_graph *graph);

/* Finds the block at `key`, decoding it if it is new. */
enum block_result block_graph_get(struct block_graph *graph, struct block_key key, uint32_t *id);
/* The block of the first `insn_count` instructions of `whole`, which has more than that. */
enum block_result block_graph_get_head(struct block_graph *graph, uint32_t whole,
				       unsigned insn_count, uint32_t *id);
/* The block of the one instruction in `code`, which the caller gathered from two regions. */
enum block_result block_graph_get_stitched(struct block_graph *graph, struct block_key key,
					   const uint8_t *code, size_t size, uint32_t *id);

/* A number above every id that the calling thread has seen. */
static inline uint32_t block_graph_size(const struct block_graph *graph)
{
	uint32_t count = atomic_load_explicit(&graph->count, memory_order_relaxed);

	return MIN(count, graph->capacity);
}

static inline uint32_t block_next(const struct block *block, unsigned taken)
{
	return atomic_load_explicit(&block->next[taken], memory_order_acquire);
}

static inline void block_link(struct block *block, unsigned taken, uint32_t next)
{
	atomic_store_explicit(&block->next[taken], next, memory_order_release);
}

static inline bool block_needs_packet(const struct block *block)
{
	return block->exit >= EXIT_CONDITIONAL;
}

static inline bool block_is_call(const struct block *block)
{
	return block->exit == EXIT_CALL || block->exit == EXIT_INDIRECT_CALL;
}

/* Whether the address that block_next_offset() gives lies in the block's own function. */
static inline bool block_leads_inside(const struct block *block, unsigned taken)
{
	return block->leads_inside >> taken & 1;
}

/* Whether a step is of no concern to a call stack. */
static inline bool block_stays_in_function(const struct block *block, unsigned taken)
{
	return block->exit != EXIT_CALL && block->exit <= EXIT_CONDITIONAL &&
	       block_leads_inside(block, taken);
}

static inline unsigned block_insn_length(const struct block_info *info, unsigned index)
{
	return info->lengths[index / 2] >> index % 2 * 4 & 15;
}

/* The offset of the last instruction. */
static inline uint64_t block_last_offset(const struct block_info *info)
{
	return info->offset + info->size - info->last_length;
}

/* The offset that a block goes on at: after it, or at the target of its direct branch. */
static inline uint64_t block_next_offset(const struct block_info *info, unsigned taken)
{
	return info->offset + info->size + (uint64_t)(int64_t)(taken ? info->displacement : 0);
}
