/* Repeatable random choices, from the high bits of a linear congruential generator. */
#pragma once

#include <stdint.h>

struct random {
	uint64_t state; /* at first, the seed */
};

static inline uint64_t random_below(struct random *random, uint64_t bound)
{
	random->state = random->state * 6364136223846793005 + 1442695040888963407;
	return (unsigned __int128)random->state * bound >> 64;
}

/* Between half and one and a half times the mean. */
static inline uint64_t random_about(struct random *random, uint64_t mean)
{
	return mean / 2 + random_below(random, mean + 1);
}
