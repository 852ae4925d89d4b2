/* Seeded random numbers for property tests. */
#pragma once

#include <stdint.h>

/* The high bits of a linear congruential generator, scaled to [0, bound). */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return (uint32_t)((*state >> 32) * bound >> 32);
}
