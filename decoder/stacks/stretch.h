/* Some successive instructions of one thread, as a replay with the same windows counts them. */
#pragma once

#include <stdint.h>

/* A zeroed one stands for all instructions of all threads. */
struct stretch {
	uint64_t thread; /* its thread_number() */
	uint64_t first, end;
};
