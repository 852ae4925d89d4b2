#include "common.h"

FUNCTION void odd(int depth);

FUNCTION void even(int depth)
{
	if (depth)
		odd(depth - 1);
	checkpoint();
	STAY();
}

FUNCTION void odd(int depth)
{
	if (depth)
		even(depth - 1);
	STAY();
}

FUNCTION void split(int depth)
{
	checkpoint();
	if (depth) {
		split(depth - 1);
		split(depth - 1);
	}
	STAY();
}

int main(int argc, char **argv)
{
	even(2 * rounds(argc, argv));
	split(4);
	checkpoint();
	return 0;
}
