/*
 * The engine's innermost step, in which a slot on the fast path takes one transition. Nothing in it
 * need branch on what the traced program did. Only engine.c includes this.
 */
#pragma once

#include "decoder/pt/decode_slot.h"

enum engine_output { OUTPUT_COUNTS, OUTPUT_COUNTS_AND_STEPS, OUTPUT_PATH };

struct landing {
	uint64_t bias;
	uint32_t place;
};

static ALWAYS_INLINE void engine_step_aim(const struct transition_cache *cache,
					  struct fast_path *fast, uint32_t key)
{
	struct transition *entry = transition_cache_slot(cache, key);

	fast->key = key;
	fast->entry = entry;
	__builtin_prefetch(entry);
}

static ALWAYS_INLINE ptrdiff_t depth_after_step(const struct fast_path *fast)
{
	return fast->depth + fast->entry->depth_change;
}

/* Whether the entry aimed at is the one, and the return stack allows it. */
static ALWAYS_INLINE bool engine_step_is_ready(const struct fast_path *fast)
{
	return likely(fast->entry->key == fast->key) &&
	       likely((uint32_t)depth_after_step(fast) < fast->depth_limit);
}

/*
 * Makes the pushes, and returns where the transition leads unless it takes a TIP. That is in the
 * slot above the new top: a call that has just been popped, or the item after those pushed. Writing
 * all items, needed or not, is cheaper than a branch that cannot be foreseen.
 */
static ALWAYS_INLINE struct landing jump(const struct fast_path *fast)
{
	uint32_t *calls = fast->calls;
	uint64_t *biases = fast->call_biases;
	uint64_t twice __attribute__((vector_size(16))) = { fast->bias, fast->bias };
	ptrdiff_t old_depth = fast->depth, depth = depth_after_step(fast);

	memcpy(&calls[old_depth], fast->entry->places, sizeof(fast->entry->places));
	memcpy(&biases[old_depth], &twice, sizeof(twice));
	memcpy(&biases[old_depth + 2], &twice, sizeof(twice));
	return (struct landing){ biases[depth], calls[depth] };
}

/* Compilers would make a branch of this, and of the next. */
static ALWAYS_INLINE struct landing
take_any_tip(const struct transition *entry, const struct token_snapshot *tip, struct landing to)
{
#if defined(__x86_64__) && !defined(WITHOUT_ASSEMBLY)
	__asm__("testb %5, %4; cmovnz %2, %0; cmovnz %3, %1"
		: "+&r"(to.place), "+&r"(to.bias)
		: "m"(tip->target_place), "m"(tip->target_bias), "m"(entry->shape), "i"(TAKES_TIP)
		: "cc");
	return to;
#else
	return entry->shape & TAKES_TIP ? (struct landing){ tip->target_bias, tip->target_place }
					: to;
#endif
}

/* Returns what is left of a token, or else the next one, to which it moves `*index`. */
static ALWAYS_INLINE uint32_t spend_token(const uint8_t *tokens, size_t *index, uint32_t rest)
{
	uint32_t next = tokens[*index + 1];

#if defined(__x86_64__) && !defined(WITHOUT_ASSEMBLY)
	__asm__("cmp $1, %0; cmovc %2, %0; adc $0, %1"
		: "+r"(rest), "+r"(*index)
		: "r"(next)
		: "cc");
	return rest;
#else
	*index += !rest;
	return rest ? rest : next;
#endif
}

static ALWAYS_INLINE size_t write_steps(struct path *path, const struct transition *entry)
{
	size_t count = path->steps.count;

	memcpy(path->steps.items + count, entry->steps, sizeof(entry->steps));
	return path->steps.count = count + transition_step_count(entry);
}

/* Takes the transition that is ready, and aims at the next. */
static ALWAYS_INLINE void engine_step(struct transition_cache *cache, struct decode_slot *slot,
				      enum engine_output output)
{
	struct fast_path *fast = &slot->fast;
	struct transition *entry = fast->entry;
	size_t token = fast->token;
	struct token_snapshot *snapshot = decode_slot_snapshot(slot, token);
	ptrdiff_t depth = depth_after_step(fast);
	struct landing to = take_any_tip(entry, snapshot, jump(fast));
	uint32_t key =
		transition_key(to.place, spend_token(slot->tokens.items, &token, entry->rest));
	uint32_t instructions = fast->instructions + entry->instructions;

	/* Stores to one cache line are best kept together, and scalar: see the Makefile. */
	engine_step_aim(cache, fast, key);
	fast->instructions = instructions;
	fast->bias = to.bias;
	fast->token = token;
	fast->depth = depth;
	snapshot->key = key;
	snapshot->instructions = instructions;
	snapshot->last_step = transition_last_step(entry);
	if (output != OUTPUT_COUNTS)
		snapshot->path_length = (uint32_t)write_steps(slot->walker->flow.path, entry);
	if (output != OUTPUT_PATH &&
	    unlikely(__builtin_add_overflow(entry->uses, fast->weight, &entry->uses)))
		transition_cache_carry(cache, entry);
}
