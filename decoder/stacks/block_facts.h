/* What each block means to a call stack, worked out when it is first met. For one thread. */
#pragma once

#include "decoder/flow/block.h"
#include "decoder/stacks/call_stack.h"

/* Beside the values of enum branch_kind. */
enum {
	BRANCH_FORK = UINT8_MAX - 1, /* a BRANCH_SYSCALL that may copy the stack for a child */
	BRANCH_NONE,		     /* the step stays in its function */
};

struct block_fact {
	const struct function *function; /* NULL until the block has been looked at */
	uint64_t offset;
	uint16_t size;
	uint8_t insn_count;
	uint8_t role; /* of its first instruction, as in a code_point */
	bool is_entry;
	uint8_t branch[2]; /* by whether it is taken */
};

/* Zero it and set `graph`. */
struct block_facts {
	const struct block_graph *graph;
	VECTOR(struct block_fact) blocks;
	/* By step: its instruction count if it is known to be BRANCH_NONE, and else 0. */
	VECTOR(uint8_t) plain;
};

void block_facts_deinit(struct block_facts *facts);

/* Makes room for every block that the calling thread has seen. False if memory ran out. */
static inline bool block_facts_reserve(struct block_facts *facts)
{
	size_t count = block_graph_size(facts->graph);

	return vector_extend_to(&facts->plain, 2 * count) &&
	       vector_extend_to(&facts->blocks, count);
}

void block_facts_work_out(struct block_facts *facts, uint32_t id);

static inline const struct block_fact *block_fact_of(struct block_facts *facts, uint32_t block)
{
	if (unlikely(!facts->blocks.items[block].function))
		block_facts_work_out(facts, block);
	return &facts->blocks.items[block];
}

static inline struct code_point block_fact_start(const struct block_fact *fact, uint64_t bias)
{
	return (struct code_point){ fact->function, fact->offset + bias, fact->offset, fact->role,
				    fact->is_entry };
}

static inline struct code_site block_fact_end(const struct block_fact *fact, uint64_t bias)
{
	return (struct code_site){ fact->offset + fact->size + bias, fact->offset + fact->size };
}

/* Whether a branch of this kind is of no concern to a call stack. */
static ALWAYS_INLINE bool block_fact_stays(const struct block_fact *from, uint8_t kind,
					   const struct block_fact *to)
{
	return kind == BRANCH_NONE ||
	       (kind == BRANCH_INDIRECT_JUMP && from->function == to->function && !to->is_entry);
}
