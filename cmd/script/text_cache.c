#include "cmd/script/text_cache.h"

#include <stdalign.h>

enum { MOST_BYTES = 24 << 20, ALIGNMENT = alignof(struct cached_text) };

struct cached_text *text_cache_add(struct text_cache *cache, const struct text_key *key,
				   const struct text *text)
{
	struct text *storage = &cache->storage;

	if (cache->count >= TEXT_CACHE_SLOTS / 2 || storage->length > MOST_BYTES) {
		memset(cache->slots, 0, TEXT_CACHE_SLOTS * sizeof(*cache->slots));
		cache->count = storage->length = 0;
	}
	if (!cache->slots && !(cache->slots = calloc(TEXT_CACHE_SLOTS, sizeof(*cache->slots))))
		return NULL;
	if (text->failed || text->length > INT32_MAX ||
	    !text_reserve(storage,
			  ALIGNMENT + sizeof(struct cached_text) + text->length + COPY_STRIDE))
		return NULL;

	size_t offset = storage->length / ALIGNMENT * ALIGNMENT + ALIGNMENT;
	struct cached_text *added = (void *)(storage->data + offset);
	size_t slot = text_key_slot(key);

	*added = (struct cached_text){ *key, (uint32_t)text->length };
	storage->length = offset + sizeof(*added);
	text_add_bytes(storage, text->data, text->length);
	while (cache->slots[slot])
		slot = (slot + 1) % TEXT_CACHE_SLOTS;
	cache->slots[slot] = (uint32_t)offset;
	cache->count++;
	return added;
}

void text_cache_deinit(struct text_cache *cache)
{
	free(cache->slots);
	text_deinit(&cache->storage);
}
