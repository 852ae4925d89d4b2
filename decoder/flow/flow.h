/*
 * Follows code from block to block, and writes the steps to a path.
 *
 * It knows branches but not packets: the walker tells it that these bits came, or that target, or
 * that execution got as far as this address. It never goes further than what it was told proves.
 * Code is missed only once an instruction of it is needed, since a branch can arrive at an address
 * that faults.
 */
#pragma once

#include "decoder/flow/block_cache.h"
#include "decoder/flow/path.h"
#include "decoder/flow/return_stack.h"

/* TNT bits that wait for their branches: the oldest highest, and a 1 after the last. */
#define TNT_EMPTY BIT(63)

static inline uint64_t tnt_make(uint64_t bits, unsigned count)
{
	return (bits << 1 | 1) << (63 - count);
}

static inline uint64_t tnt_of_short_packet(uint8_t opcode)
{
	/* The packet's stop bit is shifted out, and its zero bit becomes ours. */
	return (uint64_t)(opcode | 1) << (__builtin_clzll(opcode) + 1);
}

struct flow {
	struct block_cache *block_cache;
	struct path *path;
	struct block_address at; /* the block to run next; 0 if it has not been found */
	uint64_t ip;		 /* the position while there is no block; see flow_ip() */
	uint64_t tnt;
	uint64_t instructions; /* retired so far */
	uint16_t mark_flags;   /* for every mark that is made */
	bool bias_is_marked;
	/* An emulated PTWRITE whose mark, counted from 1, holds `tnt` and waits for its value. */
	size_t unread_ptwrite;
	struct return_stack returns;
};

enum flow_result {
	FLOW_OK,
	FLOW_WANTS_TARGET, /* bits remain, but the branch needs a TIP, which was deferred */
	FLOW_NO_CODE,
	FLOW_MISMATCH,
	FLOW_NO_CALL, /* a compressed return, and the return stack is empty */
	FLOW_ENDLESS,
	FLOW_NO_MEMORY,
};

void flow_init(struct flow *flow, struct block_cache *block_cache, struct path *path);

static inline const struct block *flow_block(const struct flow *flow)
{
	return &flow->block_cache->graph->blocks[flow->at.block];
}

static inline const struct block_info *flow_block_info(const struct flow *flow)
{
	return &flow->block_cache->graph->infos[flow->at.block];
}

static inline uint64_t flow_ip(const struct flow *flow)
{
	return flow->at.block ? flow->at.bias + flow_block_info(flow)->offset : flow->ip;
}

static inline struct mark *flow_add_mark(struct flow *flow, enum mark_kind kind)
{
	struct mark *mark = path_add_mark(flow->path, kind, flow_ip(flow));

	mark->flags = flow->mark_flags;
	return mark;
}

/* Sets the position, and retires nothing. Also the way to drop a block after a change of view. */
static inline void flow_move(struct flow *flow, uint64_t ip)
{
	flow->at.block = 0;
	flow->ip = ip;
}

/* Finds the block at the position. */
enum flow_result flow_locate(struct flow *flow);

/* The block at hand, if there is one, is not going to be seen to run. */
void flow_note_unfinished(struct flow *flow);

/* These end a branch that has been retired. `from` is its block. */
void flow_land_on(struct flow *flow, struct block_address where);
void flow_land_after_call(struct flow *flow, struct return_site site);
void flow_land_at_target(struct flow *flow, uint32_t from, uint64_t target);

/* Spends the bits in `tnt`. */
enum flow_result flow_spend_bits(struct flow *flow);
/* Retires blocks until the one at hand ends in a branch that needs a packet. */
enum flow_result flow_to_branch(struct flow *flow);
/* After flow_to_branch(): retires that block, whose branch went to `target`. */
enum flow_result flow_take_target(struct flow *flow, uint64_t target);
/* Retires instructions until the next one is at `address`. */
enum flow_result flow_to_address(struct flow *flow, uint64_t address);
/* Retires the block at hand, which does not branch. */
enum flow_result flow_fall_through(struct flow *flow);

/* How tracing stopped, as far as a TIP.PGD and the packets before it say. */
struct flow_stop {
	uint64_t target;     /* 0 if withheld */
	unsigned cr3_writes; /* so many were traced, and so cannot have been the cause */
};

/* Retires blocks until the one at hand ends in the instruction that stopped tracing. */
enum flow_result flow_to_stop(struct flow *flow, struct flow_stop stop);
/* Then retires that block, and moves to `target`. */
enum flow_result flow_take_stop(struct flow *flow, uint64_t target);

/* These look along the way that needs no packet, and retire nothing. */
bool flow_can_reach(struct flow *flow, uint64_t address);
/* The address of the next instruction of this kind, which ends a block, or 0. */
uint64_t flow_find_insn(struct flow *flow, enum x86_insn_kind kind);
