#include "decoder/synth/turns.h"

/* Fills a hole at the bottom. An item stays below its equals. */
static void rise(struct turns *turns, size_t hole, struct heap_item item)
{
	for (; hole && turns->items[(hole - 1) / 2].key > item.key; hole = (hole - 1) / 2)
		turns->items[hole] = turns->items[(hole - 1) / 2];
	turns->items[hole] = item;
}

void turns_add(struct turns *turns, struct heap_item item)
{
	rise(turns, turns->count++, item);
}

/* The hole sinks to the bottom, to the right among equals, and the last item fills it. */
void turns_pop(struct turns *turns)
{
	struct heap_item *items = turns->items;
	size_t last = --turns->count, hole = 0;

	for (size_t child; (child = 2 * hole + 1) <= last; hole = child) {
		if (child < last && items[child + 1].key <= items[child].key)
			child++;
		items[hole] = items[child];
	}
	if (hole != last)
		rise(turns, hole, items[last]);
}
