/* The jump goes to one of several frames of the same function. */
#include <setjmp.h>

#include "common.h"

static jmp_buf surface;

FUNCTION void dive(int depth, int times)
{
	for (volatile int i = 0; i < times; i++) {
		if (!setjmp(surface))
			dive(depth - 1, 0);
		checkpoint();
	}
	if (!depth)
		longjmp(surface, 1);
	if (!times)
		dive(depth - 1, 0);
	STAY();
}

int main(int argc, char **argv)
{
	dive(3, rounds(argc, argv));
	checkpoint();
	return 0;
}
