/* A binary heap whose least item is items[0]. A zeroed one is empty; vector_deinit() ends it. */
#pragma once

#include "base/vector.h"

/* Ordered by key, and then by value. */
struct heap_item {
	uint64_t key;
	size_t value;
};

struct heap {
	VECTOR_OF(struct heap_item);
};

/* False if memory ran out. */
bool heap_push(struct heap *heap, struct heap_item item);
/* These two need a heap that is not empty. */
void heap_pop(struct heap *heap);
void heap_replace_top(struct heap *heap, struct heap_item item);
