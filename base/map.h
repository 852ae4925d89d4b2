/*
 * A hash map with real types. A zeroed map is empty and ready for use.
 *
 *	DEFINE_U64_MAP(thread_map, struct thread *);
 *
 * defines `struct thread_map` and these functions:
 *
 *	thread_map_find(map, key)	the value, or NULL if the key is absent
 *	thread_map_insert(map, key)	the value, zeroed if the key is new; NULL if memory ran out
 *	thread_map_clear(map)		forgets the entries and keeps the memory
 *	thread_map_deinit(map)
 *
 * The entries, each a `key` and a `value`, lie in `entries` in the order of their insertion, so no
 * output depends on the hash function. Insertion moves them. There is no removal.
 */
#pragma once

#include "base/vector.h"

static inline uint64_t hash_u64(uint64_t key)
{
	unsigned __int128 product =
		(unsigned __int128)(key ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t more)
{
	return hash_u64(hash_u64(hash) + more);
}

uint64_t hash_bytes(const void *data, size_t size);

static inline uint64_t hash_string(const char *string)
{
	return hash_bytes(string, strlen(string));
}

static inline bool u64_equal(uint64_t a, uint64_t b)
{
	return a == b;
}

static inline bool string_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* The part of a map that does not depend on its types: open addressing over entry numbers. */
struct map_index {
	struct map_slot {
		uint32_t hash;
		uint32_t entry; /* counted from 1; 0 marks a free slot */
	} * slots;
	size_t mask; /* the number of slots less one */
};

/* Makes room for one entry beyond `count`. */
bool map_index_reserve(struct map_index *index, size_t count);
/* Files `entry`, counted from 1, after map_index_reserve(). */
void map_index_add(struct map_index *index, uint32_t hash, uint32_t entry);
void map_index_clear(struct map_index *index);
void map_index_deinit(struct map_index *index);

#define map_for_each(entry, map) vector_for_each(entry, &(map)->entries)

#define MAP_FUNCTION static inline __attribute__((unused))

/* `hash(key)` gives a uint64_t and `equal(a, b)` a bool; both take keys by value. */
#define DEFINE_MAP(name, key_type, value_type, hash_of, equal)                                    \
	struct name##_entry {                                                                     \
		key_type key;                                                                     \
		value_type value;                                                                 \
	};                                                                                        \
	struct name {                                                                             \
		VECTOR(struct name##_entry) entries;                                              \
		struct map_index index;                                                           \
	};                                                                                        \
	MAP_FUNCTION value_type *name##_find(const struct name *map, key_type key)                \
	{                                                                                         \
		uint32_t hash = (uint32_t)hash_of(key);                                           \
		for (size_t i = hash; map->entries.count; i++) {                                  \
			struct map_slot slot = map->index.slots[i & map->index.mask];             \
			if (!slot.entry)                                                          \
				break;                                                            \
			if (slot.hash == hash &&                                                  \
			    equal(map->entries.items[slot.entry - 1].key, key))                   \
				return &map->entries.items[slot.entry - 1].value;                 \
		}                                                                                 \
		return NULL;                                                                      \
	}                                                                                         \
	MAP_FUNCTION value_type *name##_insert(struct name *map, key_type key)                    \
	{                                                                                         \
		value_type *known = name##_find(map, key);                                        \
		if (known || !map_index_reserve(&map->index, map->entries.count))                 \
			return known;                                                             \
		struct name##_entry *entry = vector_append(&map->entries);                        \
		if (!entry)                                                                       \
			return NULL;                                                              \
		entry->key = key;                                                                 \
		map_index_add(&map->index, (uint32_t)hash_of(key), (uint32_t)map->entries.count); \
		return &entry->value;                                                             \
	}                                                                                         \
	MAP_FUNCTION void name##_clear(struct name *map)                                          \
	{                                                                                         \
		map->entries.count = 0;                                                           \
		map_index_clear(&map->index);                                                     \
	}                                                                                         \
	MAP_FUNCTION void name##_deinit(struct name *map)                                         \
	{                                                                                         \
		vector_deinit(&map->entries);                                                     \
		map_index_deinit(&map->index);                                                    \
	}                                                                                         \
	struct name

#define DEFINE_U64_MAP(name, value_type) DEFINE_MAP(name, uint64_t, value_type, hash_u64, u64_equal)

/* The map borrows its keys. */
#define DEFINE_STRING_MAP(name, value_type) \
	DEFINE_MAP(name, const char *, value_type, hash_string, string_equal)
