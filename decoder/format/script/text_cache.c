#include "decoder/format/script/text_cache.h"

#include <stdalign.h>

#include "base/reserve.h"

enum {
	SLOTS = 1 << TEXT_CACHE_SLOT_BITS,
	SLOT_BYTES = SLOTS * sizeof(uint32_t),
	MOST_BYTES = 40 << 20,
	SLAB_BYTES = 16 << 10,
	SLAB_PIECES = 102,
	/* One piece must not fill the cache, or it would be cleared again and again. */
	LARGEST_PIECE = 64 << 10,
	HEAD_SIZE = offsetof(struct cached_text, bytes),
	FIRST_OFFSET = 64, /* behind the zeroed piece */
};

_Static_assert(MOST_BYTES / SLAB_BYTES * SLAB_PIECES <= SLOTS / 2, "the slots must not fill up");

bool text_cache_init(struct text_cache *cache)
{
	*cache = (struct text_cache){ .capacity = MIN(MOST_BYTES, reserve_allowance()) };
	if (!(cache->index.slots = reserve_zeroed_huge(SLOT_BYTES + cache->capacity)))
		return false;
	cache->index.storage = (char *)cache->index.slots + SLOT_BYTES;
	cache->used = FIRST_OFFSET;
	return true;
}

void text_cache_deinit(struct text_cache *cache)
{
	reserve_release(cache->index.slots, SLOT_BYTES + cache->capacity);
}

struct text *text_cache_start(struct text_draft *draft, const struct text_key *key)
{
	text_clear(&draft->text);
	text_add_bytes(&draft->text, &(struct cached_text){ *key }, HEAD_SIZE);
	return &draft->text;
}

/*
 * Returns the offset of room for a piece, or 0 if the cache is full. A slab is filled from its end,
 * so that the last stride of a copy reads older pieces, and never one that is being written.
 */
static size_t claim(struct text_cache *cache, struct slab *slab, size_t size)
{
	size += -size % alignof(struct cached_text);
	if (slab->clearings != cache->clearings || !slab->pieces_left || size > slab->bytes_left) {
		size_t wanted = MAX(size + COPY_STRIDE, SLAB_BYTES);
		size_t offset = atomic_fetch_add(&cache->used, wanted);

		if (offset + wanted > cache->capacity)
			return 0;
		*slab = (struct slab){ offset, wanted - COPY_STRIDE, SLAB_PIECES,
				       cache->clearings };
	}
	slab->pieces_left--;
	slab->bytes_left -= size;
	return slab->offset + slab->bytes_left;
}

/* Two threads may add the same key at once. The later piece is then never found. */
static void publish(struct text_cache *cache, const struct text_key *key, uint32_t offset)
{
	size_t slot = text_key_slot(key);

	while (!atomic_compare_exchange_strong(&cache->index.slots[slot], &(uint32_t){ 0 }, offset))
		slot = (slot + 1) % SLOTS;
}

const struct cached_text *text_cache_finish(struct text_cache *cache, struct text_draft *draft)
{
	struct text *text = &draft->text;

	if (!text_reserve(text, COPY_STRIDE) || text->failed || text->length > INT32_MAX)
		return NULL;

	struct cached_text *piece = (void *)text->data;
	size_t offset =
		text->length <= LARGEST_PIECE ? claim(cache, &draft->slab, text->length) : 0;

	piece->size = (uint32_t)(text->length - HEAD_SIZE);
	if (offset) {
		memcpy(cache->index.storage + offset, piece, text->length);
		publish(cache, &piece->key, (uint32_t)offset);
	}
	return piece;
}

bool text_cache_is_full(const struct text_cache *cache)
{
	return cache->used > cache->capacity;
}

void text_cache_clear(struct text_cache *cache)
{
	memset(cache->index.slots, 0, SLOT_BYTES);
	cache->used = FIRST_OFFSET;
	cache->clearings++;
}
