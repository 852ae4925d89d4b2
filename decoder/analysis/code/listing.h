/* The instructions of one function, each with its counts from a code profile. */
#pragma once

#include "decoder/analysis/code/profile.h"

struct listed_insn {
	uint64_t offset;
	uint64_t count;	   /* how often it ran */
	uint64_t taken;	   /* how often it branched */
	uint64_t ticks;	   /* if the profile is timed */
	uint64_t jumps_in; /* how often a jump in the same function led to it */
	const struct code_region
		*region;      /* the version that a trace ran; NULL for the image's own */
	struct x86_insn insn; /* its length is 0 if the bytes are not at hand */
	uint8_t mode;	      /* enum x86_mode */
};

/* By offset. Two overlap where the code was patched, or a jump led into the middle of one. */
struct listing {
	VECTOR_OF(struct listed_insn);
};

/*
 * Both replace what `listing` held, and are false if memory ran out. The first lists what a trace
 * ran. The second adds what has samples and, if the bounds of the function are known, all the rest.
 */
bool listing_of_traced(struct listing *listing, const struct image_profile *code,
		       const struct function *function);
bool listing_of_whole(struct listing *listing, const struct image_profile *code,
		      const struct function *function);
void listing_deinit(struct listing *listing);

/* NULL if no instruction begins there. */
struct listed_insn *listing_find(const struct listing *listing, uint64_t offset);

/* Copies the bytes of an instruction of `image`. */
struct bytes listed_insn_bytes(const struct listed_insn *listed, struct image *image,
			       uint8_t storage[X86_MAX_INSN_LENGTH]);

static inline uint64_t listed_insn_end(const struct listed_insn *listed)
{
	return listed->offset + listed->insn.length;
}

static inline bool listed_insn_is_call(const struct listed_insn *listed)
{
	return listed->insn.kind == X86_INSN_CALL || listed->insn.kind == X86_INSN_CALL_INDIRECT;
}

static inline bool listed_insn_is_indirect(const struct listed_insn *listed)
{
	return listed->insn.kind == X86_INSN_CALL_INDIRECT ||
	       listed->insn.kind == X86_INSN_JUMP_INDIRECT;
}

/* False unless it is a direct branch. */
bool listed_insn_target(const struct listed_insn *listed, uint64_t *target);
