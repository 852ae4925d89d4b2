/*
 * Whose turn it is among the queues: a heap by time. CPUs share a crystal clock, so equal times are
 * common, and to give perf's order this heap has to break ties as perf's does. base/heap.h breaks
 * them by value.
 */
#pragma once

#include "base/heap.h"

struct turns {
	VECTOR_OF(struct heap_item);
};

/* There must be room for it. */
void turns_add(struct turns *turns, struct heap_item item);
/* Removes the earliest, which is items[0]. */
void turns_pop(struct turns *turns);
