/* Huge pages spare a large, dense table most of its page faults and TLB misses. */
#pragma once

#include "base/compiler.h"

/* Asks for them wherever one fits into `memory`, which starts a page or is NULL, and returns it. */
void *huge_pages_advise(void *memory, size_t size);

/* Like malloc() of `count` items, in huge pages if it is large and the system has them. */
void *huge_pages_alloc(size_t count, size_t item_size);

/* Gives a vector that has no storage yet room for `wanted` items. False if memory ran out. */
#define vector_reserve_huge(v, wanted)                                   \
	(((v)->items = huge_pages_alloc(wanted, sizeof(*(v)->items))) && \
	 ((v)->capacity = (wanted), true))
