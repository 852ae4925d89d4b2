#include "base/heap.h"

static bool is_less(struct heap_item a, struct heap_item b)
{
	return a.key != b.key ? a.key < b.key : a.value < b.value;
}

bool heap_push(struct heap *heap, struct heap_item item)
{
	if (!vector_reserve(heap, 1))
		return false;

	size_t at = heap->count++;

	for (; at && is_less(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
	return true;
}

void heap_replace_top(struct heap *heap, struct heap_item item)
{
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		if (child + 1 < heap->count && is_less(heap->items[child + 1], heap->items[child]))
			child++;
		if (!is_less(heap->items[child], item))
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = item;
}

void heap_pop(struct heap *heap)
{
	heap->count--;
	heap_replace_top(heap, heap->items[heap->count]);
}
