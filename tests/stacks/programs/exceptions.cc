/* The exception is caught by one of several frames of the same function. */
#include "common.h"

struct guard {
	~guard()
	{
		checkpoint();
	}
};

FUNCTION void fail(int depth)
{
	if (!depth)
		throw depth;
}

FUNCTION void clean_up_and_rethrow(void)
{
	guard guard;

	try {
		fail(0);
	} catch (...) {
		checkpoint();
		throw;
	}
}

FUNCTION void descend(int depth, int times)
{
	for (int i = 0; i < times; i++) {
		try {
			descend(depth - 1, 0);
		} catch (int) {
			checkpoint();
		}
	}
	if (!times) {
		fail(depth);
		descend(depth - 1, 0);
	}
	STAY();
}

int main(int argc, char **argv)
{
	descend(argc > 1 ? 1 : 3, rounds(argc, argv));
	try {
		clean_up_and_rethrow();
	} catch (int) {
		checkpoint();
	}
	return 0;
}
