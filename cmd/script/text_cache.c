#include "cmd/script/text_cache.h"

#include <stdalign.h>

#include "base/reserve.h"

enum {
	SLOTS = 1 << TEXT_CACHE_SLOT_BITS,
	SLOT_BYTES = SLOTS * sizeof(uint32_t),
	MOST_PIECES = SLOTS / 2,
	MOST_BYTES = 46 << 20,
	/* One piece must not fill the cache, or it would be cleared again and again. */
	LARGEST_PIECE = 64 << 10,
	HEAD_SIZE = offsetof(struct cached_text, bytes),
	CACHE_LINE = 64,
};

/* It lies in the storage, behind the zeroed piece. Both numbers may run past their limits. */
struct text_cache_use {
	alignas(CACHE_LINE) _Atomic size_t bytes;
	_Atomic size_t pieces;
};

enum { USE_OFFSET = 8 * CACHE_LINE, FIRST_OFFSET = USE_OFFSET + sizeof(struct text_cache_use) };

bool text_cache_init(struct text_cache *cache)
{
	*cache = (struct text_cache){ .capacity = MIN(MOST_BYTES, reserve_allowance()) };
	if (!(cache->slots = reserve_zeroed_huge(SLOT_BYTES + cache->capacity)))
		return false;
	cache->storage = (char *)cache->slots + SLOT_BYTES;
	cache->use = (void *)(cache->storage + USE_OFFSET);
	cache->use->bytes = FIRST_OFFSET;
	return true;
}

void text_cache_deinit(struct text_cache *cache)
{
	reserve_release(cache->slots, SLOT_BYTES + cache->capacity);
}

const struct cached_text *text_cache_find(const struct text_cache *cache,
					  const struct text_key *key)
{
	for (size_t slot = text_key_slot(key);; slot = (slot + 1) % SLOTS) {
		uint32_t offset = atomic_load_explicit(&cache->slots[slot], memory_order_acquire);
		const struct cached_text *piece = (void *)(cache->storage + offset);

		if (likely(text_key_equal(&piece->key, key)))
			return piece;
		if (!offset)
			return NULL;
	}
}

void text_cache_start(struct text *draft, const struct text_key *key)
{
	text_clear(draft);
	text_add_bytes(draft, &(struct cached_text){ *key }, HEAD_SIZE);
}

/* Two threads may add the same key at once. The later piece is then never found. */
static void add(const struct text_cache *cache, const struct cached_text *piece)
{
	size_t size = HEAD_SIZE + piece->size, slack = alignof(struct cached_text) - 1;
	size_t offset = atomic_fetch_add(&cache->use->bytes, (size + slack) & ~slack);

	if (offset + LARGEST_PIECE + 2 * COPY_STRIDE > cache->capacity ||
	    atomic_fetch_add(&cache->use->pieces, 1) >= MOST_PIECES)
		return;
	memcpy(cache->storage + offset, piece, size);
	for (size_t slot = text_key_slot(&piece->key);; slot = (slot + 1) % SLOTS)
		if (atomic_compare_exchange_strong(&cache->slots[slot], &(uint32_t){ 0 },
						   (uint32_t)offset))
			return;
}

const struct cached_text *text_cache_finish(const struct text_cache *cache, struct text *draft)
{
	if (!text_reserve(draft, COPY_STRIDE) || draft->failed || draft->length > INT32_MAX)
		return NULL;

	struct cached_text *piece = (void *)draft->data;

	piece->size = (uint32_t)(draft->length - HEAD_SIZE);
	if (piece->size <= LARGEST_PIECE)
		add(cache, piece);
	return piece;
}

bool text_cache_is_full(const struct text_cache *cache)
{
	return cache->use->bytes + LARGEST_PIECE + 2 * COPY_STRIDE > cache->capacity ||
	       cache->use->pieces >= MOST_PIECES;
}

void text_cache_clear(struct text_cache *cache)
{
	memset(cache->slots, 0, SLOT_BYTES);
	cache->use->bytes = FIRST_OFFSET;
	cache->use->pieces = 0;
}
