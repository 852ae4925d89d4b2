/*
 * Pieces of text by keys of four words, to be copied again and again. When it is full it forgets
 * them all. A zeroed one is empty. One thread at a time.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"

/* So many bytes can be read beyond the end of a piece. */
enum { COPY_STRIDE = 64 };

enum { TEXT_CACHE_SLOTS = 1 << 18 };

struct text_key {
	uint64_t words[4];
};

struct cached_text {
	struct text_key key;
	uint32_t size;
	uint32_t line_count; /* the user's */
	char bytes[];
};

struct text_cache {
	uint32_t *slots; /* offsets in `storage`; 0 if free */
	struct text storage;
	size_t count;
};

static inline size_t text_key_slot(const struct text_key *key)
{
	const uint64_t *words = key->words;

	return hash_u64(words[0] + 31 * words[1] + 1021 * words[2] + 65521 * words[3]) %
	       TEXT_CACHE_SLOTS;
}

/* A lookup waits for memory twice. Several can wait at once by calling these two in turn first. */
static inline void text_cache_prefetch_slot(const struct text_cache *cache, size_t slot)
{
	if (likely(cache->slots))
		__builtin_prefetch(&cache->slots[slot]);
}

static inline void text_cache_prefetch_text(const struct text_cache *cache, size_t slot)
{
	for (size_t line = 0; line < 4 && likely(cache->count); line++)
		__builtin_prefetch(cache->storage.data + cache->slots[slot] + line * 64);
}

/* `slot` is the key's. NULL if it is absent. The result lasts until the next addition. */
static inline const struct cached_text *text_cache_find(const struct text_cache *cache,
							const struct text_key *key, size_t slot)
{
	if (unlikely(!cache->slots))
		return NULL;
	for (size_t at = slot; cache->slots[at]; at = (at + 1) % TEXT_CACHE_SLOTS) {
		const struct cached_text *text = (void *)(cache->storage.data + cache->slots[at]);
		const uint64_t *a = text->key.words, *b = key->words;

		if (likely(!((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]))))
			return text;
	}
	return NULL;
}

/* For a key that is absent. NULL if memory ran out, also while `text` was made. */
struct cached_text *text_cache_add(struct text_cache *cache, const struct text_key *key,
				   const struct text *text);
void text_cache_deinit(struct text_cache *cache);

/* Quicker than memcpy(), but it may read and write up to COPY_STRIDE bytes too many. */
static ALWAYS_INLINE char *copy_in_strides(char *to, const char *from, size_t size)
{
	size_t done = 0;

	do
		memcpy(to + done, from + done, COPY_STRIDE);
	while ((done += COPY_STRIDE) < size);
	return to + size;
}
