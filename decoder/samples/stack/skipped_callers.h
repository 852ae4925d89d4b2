/*
 * Finds the callers that a stack leaves out, and puts them in as inferred frames.
 *
 * A walk by frame pointers skips the caller of a function that has no frame at the time: a leaf, a
 * PLT stub, or one in its prologue. And no stack has a function that left by a tail call. The code
 * shows both: the call before a return address leads to another function than the frame before it.
 * Where that call is indirect, only the unwind rules tell that a caller is missing, and not which.
 *
 * It reads x86 code. A zeroed finder is ready for use.
 */
#pragma once

#include "decoder/samples/stack/builder.h"
#include "decoder/samples/unwind/rules.h"

/* How a frame's caller was found. */
enum caller_evidence {
	BY_UNWIND_RULES,
	BY_FRAME_POINTER,
	BY_LATER_FRAME, /* it is the caller of what ran a little later, at the interrupt */
};

/* What lies between a frame and its caller. */
struct skipped {
	const struct function *function; /* the one that the caller called; NULL if it is none */
	uint64_t offset;		 /* behind its branch to the frame, or else its entry */
	bool is_behind_branch, made_tail_call;
	bool has_unknown; /* some function that cannot be named, next to the frame */
};

struct pointer_pair {
	const void *first, *second;
};

static inline uint64_t pointer_pair_hash(struct pointer_pair pair)
{
	return hash_combine((uintptr_t)pair.first, (uintptr_t)pair.second);
}

static inline bool pointer_pair_equal(struct pointer_pair a, struct pointer_pair b)
{
	return a.first == b.first && a.second == b.second;
}

/* The branches by which one function can lead to another. */
struct routes {
	struct direct_branches {
		uint64_t count, last_end;
	} calls, jumps;
	bool has_indirect;
};

DEFINE_MAP(route_map, struct pointer_pair, struct routes, pointer_pair_hash, pointer_pair_equal);
DEFINE_MAP(stub_map, struct pointer_pair, const struct function *, pointer_pair_hash,
	   pointer_pair_equal);

enum { RECENT_FRAME_PAIRS = 4096 };

struct caller_finder {
	struct recent_pair {
		struct unwind_site callee, caller;
		uint8_t evidence; /* enum caller_evidence */
		struct skipped skipped;
	} recent[RECENT_FRAME_PAIRS];
	struct route_map routes; /* by the two functions */
	struct stub_map stubs;	 /* by stub and image: where it leads there */
	bool failed;		 /* memory ran out */
};

/* Completes the user frames of a sample's stack, which were found in this way. */
void caller_finder_complete(struct caller_finder *finder, struct unwind_cache *rules,
			    struct stack_builder *stack, const struct sample *sample,
			    enum caller_evidence evidence);
void caller_finder_deinit(struct caller_finder *finder);
