#include "base/vector.h"

void *vector_grown(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
	size_t most = SIZE_MAX / 2 / item_size;

	if (extra > most || count > most - extra)
		return items;

	size_t wanted = MAX(count + extra, MAX(2 * count, 4));
	void *grown = realloc(items, wanted * item_size);

	if (!grown)
		return items;
	*capacity = wanted;
	return grown;
}

bool items_are_sorted(const void *items, size_t count, size_t item_size,
		      int (*compare)(const void *, const void *))
{
	const char *bytes = items;

	for (size_t i = 1; i < count; i++)
		if (compare(bytes + (i - 1) * item_size, bytes + i * item_size) > 0)
			return false;
	return true;
}
