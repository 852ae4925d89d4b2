/* Memory for a large table that is filled at once, where page faults would be most of the cost. */
#pragma once

#include "base/compiler.h"

/* Like malloc() of `count` items, in huge pages if it is large and the system has them. */
void *huge_pages_alloc(size_t count, size_t item_size);

/* Gives a vector that has no storage yet room for `wanted` items. False if memory ran out. */
#define vector_reserve_huge(v, wanted)                                   \
	(((v)->items = huge_pages_alloc(wanted, sizeof(*(v)->items))) && \
	 ((v)->capacity = (wanted), true))
