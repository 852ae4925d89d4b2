/*
 * Pieces of text by keys of four words, to be copied again and again. All workers share one cache,
 * without locks: a piece is written once, and then published by a store to its slot. A full cache
 * takes no more until it is cleared, for which nobody else may be using it.
 */
#pragma once

#include <stdatomic.h>

#include "base/text.h"

/* So many bytes can be read beyond the end of a piece. What they hold means nothing. */
enum { COPY_STRIDE = 64 };

enum { TEXT_CACHE_SLOT_BITS = 19 };

/* Not all zero. */
struct text_key {
	uint64_t words[4];
};

struct cached_text {
	struct text_key key;
	uint32_t size;
	char bytes[];
};

/* What a lookup needs. It never changes, so a loop can keep a copy in registers. */
struct text_index {
	_Atomic uint32_t *slots; /* offsets in `storage`; 0 if free, where a zeroed piece lies */
	char *storage;
};

struct text_cache {
	struct text_index index;
	size_t capacity;
	_Atomic size_t used; /* it may run past the capacity */
	unsigned clearings;
};

/* What one thread needs to add pieces. A zeroed one is ready for use. */
struct text_draft {
	struct text text;
	/* Storage that it has claimed, so that threads seldom meet. */
	struct slab {
		size_t offset, bytes_left;
		unsigned pieces_left, clearings;
	} slab;
};

/* False if memory ran out. Call text_cache_deinit() in any case. */
bool text_cache_init(struct text_cache *cache);
void text_cache_deinit(struct text_cache *cache);

static inline size_t text_key_slot(const struct text_key *key)
{
	const uint64_t *words = key->words;

	return (words[0] * 0x9e3779b97f4a7c15 + words[1] * 0xc2b2ae3d27d4eb4f +
		words[2] * 0x165667b19e3779f9 + words[3] * 0xd6e8feb86659fd93) >>
	       (64 - TEXT_CACHE_SLOT_BITS);
}

static inline bool text_key_equal(const struct text_key *left, const struct text_key *right)
{
	const uint64_t *a = left->words, *b = right->words;

	return !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]));
}

/* The piece in a key's slot, which most likely has that key. Never NULL. */
static inline const struct cached_text *text_cache_guess(struct text_index index, size_t slot)
{
	return (void *)(index.storage +
			atomic_load_explicit(&index.slots[slot], memory_order_acquire));
}

/* NULL if it is absent. */
static ALWAYS_INLINE const struct cached_text *text_cache_find(const struct text_cache *cache,
							       const struct text_key *key)
{
	for (size_t slot = text_key_slot(key);; slot = (slot + 1) % BIT(TEXT_CACHE_SLOT_BITS)) {
		const struct cached_text *piece = text_cache_guess(cache->index, slot);

		if (likely(text_key_equal(&piece->key, key)))
			return piece;
		if (piece == (void *)cache->index.storage)
			return NULL;
	}
}

/* To make a new piece, start it, add its bytes to the text that this returns, and finish it. */
struct text *text_cache_start(struct text_draft *draft, const struct text_key *key);
/* Keeps a copy if there is room. The result lies in `draft`, and is NULL if that has failed. */
const struct cached_text *text_cache_finish(struct text_cache *cache, struct text_draft *draft);

bool text_cache_is_full(const struct text_cache *cache);
void text_cache_clear(struct text_cache *cache);

/*
 * Quicker than memcpy(), but it may read and write up to COPY_STRIDE bytes too many. Only code that
 * is compiled for 32-byte registers should say `is_wide`: other code moves them through the stack.
 */
static ALWAYS_INLINE char *copy_in_strides(char *to, const char *from, size_t size, bool is_wide)
{
	typedef char half __attribute__((vector_size(COPY_STRIDE / 2), aligned(1), may_alias));
	size_t done = 0;

	do {
		if (is_wide) {
			((half *)(to + done))[0] = ((const half *)(from + done))[0];
			((half *)(to + done))[1] = ((const half *)(from + done))[1];
		} else {
			memcpy(to + done, from + done, COPY_STRIDE);
		}
	} while ((done += COPY_STRIDE) < size);
	return to + size;
}
