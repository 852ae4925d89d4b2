/* Address space for an array that must never move. A page costs memory only once it is touched. */
#pragma once

#include "base/compiler.h"

/* NULL if there is not that much address space. */
void *reserve_zeroed(size_t size);
/* The same in huge pages, for an array that is dense and read at random. */
void *reserve_zeroed_huge(size_t size);
/* `memory` may be NULL. */
void reserve_release(void *memory, size_t size);

/* How much one array may take without crowding out the rest under `ulimit -v`. */
size_t reserve_allowance(void);

static inline bool reserve_is_limited(void)
{
	return reserve_allowance() < SIZE_MAX / 8;
}
