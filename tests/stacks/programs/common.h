/* The programs here call checkpoint() wherever their stack is to be compared with the truth. */
#pragma once

#include <stdlib.h>

#ifdef __cplusplus
#define FUNCTION extern "C" __attribute__((noinline))
#elif defined(__clang__)
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif

static volatile int sink;

/* After a call, this keeps it from becoming a jump. */
#define STAY() (sink = 0)

FUNCTION void checkpoint(void)
{
	STAY();
}

static inline int rounds(int argc, char **argv)
{
	return argc > 1 ? atoi(argv[1]) : 3;
}
