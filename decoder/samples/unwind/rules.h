/*
 * How to get from a frame to its caller's, for each address of code. libdw runs a function's whole
 * CFI program to answer that, so each answer is kept, in a form that is quick to apply.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "decoder/image/image.h"
#include "decoder/samples/unwind/expression.h"

/* Where to find a value: at an offset from a register or the CFA, unless there is an expression. */
struct unwind_rule {
	uint8_t target;	 /* the caller's register that it gives */
	uint8_t base;	 /* a register, or UNWIND_CFA */
	bool is_address; /* of the value, and not the value itself */
	uint64_t offset;
	struct unwind_expression expression;
};

enum { UNWIND_CFA = UNWIND_REGISTERS };

struct unwind_rules {
	bool is_outermost;    /* it has no return address */
	bool is_signal_frame; /* its caller was interrupted, and made no call */
	uint8_t return_register;
	struct unwind_rule cfa;
	size_t count;
	struct unwind_rule saved[]; /* other registers keep their values */
};

struct unwind_site {
	struct image *image;
	uint64_t offset;
};

static inline uint64_t unwind_site_hash(struct unwind_site place)
{
	return hash_u64(place.offset + ((uintptr_t)place.image << 16));
}

static inline bool unwind_site_equal(struct unwind_site a, struct unwind_site b)
{
	return a.image == b.image && a.offset == b.offset;
}

DEFINE_MAP(unwind_rule_map, struct unwind_site, const struct unwind_rules *, unwind_site_hash,
	   unwind_site_equal);

/* A zeroed one is ready for use. */
struct unwind_cache {
	struct unwind_rule_map rules;
	struct arena arena;
	bool failed; /* memory ran out */
};

/* NULL if the image has none for this place. They last as long as the cache. */
const struct unwind_rules *unwind_cache_rules(struct unwind_cache *cache, struct unwind_site place);
void unwind_cache_deinit(struct unwind_cache *cache);

/* Turns a frame's registers into its caller's, whose stack pointer is the CFA. */
bool unwind_rules_apply(const struct unwind_rules *rules, unsigned stack_register,
			struct unwind_registers *registers, struct stack_copy *memory);
