/* Built with retpolines, and with return thunks where the compiler has them. */
#include "common.h"

FUNCTION void target(int depth);

void (*volatile pointer)(int) = target;

FUNCTION void target(int depth)
{
	checkpoint();
	if (depth)
		pointer(depth - 1);
	STAY();
}

FUNCTION void forward(int depth)
{
	pointer(depth);
}

FUNCTION void dispatch(int which)
{
	static void *const labels[] = { &&one, &&other };

	goto *labels[which];
one:
	checkpoint();
other:
	checkpoint();
	STAY();
}

int main(int argc, char **argv)
{
	pointer(2);
	forward(1);
	for (int i = 0; i < rounds(argc, argv); i++)
		dispatch(i % 2);
	checkpoint();
	return 0;
}
