#include "base/map.h"

uint64_t hash_bytes(const void *data, size_t size)
{
	const uint8_t *at = data;
	uint64_t hash = size;
	uint64_t word = 0;

	for (; size >= sizeof(word); at += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_u64(hash ^ word);
	}
	for (word = 0; size; size--)
		word = word << 8 | at[size - 1];
	return hash_combine(hash, word);
}

bool map_index_reserve(struct map_index *index, size_t count)
{
	size_t size = index->slots ? index->mask + 1 : 0;

	if (count < size / 2)
		return true;
	if (count >= UINT32_MAX / 4)
		return false;

	size_t larger = MAX(2 * size, 16);

	while (count >= larger / 2)
		larger *= 2;

	struct map_index grown = { calloc(larger, sizeof(*grown.slots)), larger - 1 };

	if (!grown.slots)
		return false;
	for (size_t i = 0; i < size; i++)
		if (index->slots[i].entry)
			map_index_add(&grown, index->slots[i].hash, index->slots[i].entry);
	free(index->slots);
	*index = grown;
	return true;
}

void map_index_add(struct map_index *index, uint32_t hash, uint32_t entry)
{
	size_t i = hash & index->mask;

	while (index->slots[i].entry)
		i = (i + 1) & index->mask;
	index->slots[i] = (struct map_slot){ hash, entry };
}

void map_index_clear(struct map_index *index)
{
	if (index->slots)
		memset(index->slots, 0, (index->mask + 1) * sizeof(*index->slots));
}

void map_index_deinit(struct map_index *index)
{
	free(index->slots);
	*index = (struct map_index){ 0 };
}
