#include "common.h"

FUNCTION __attribute__((cold)) void complain(void)
{
	checkpoint();
	STAY();
}

FUNCTION void work(int depth)
{
	if (depth % 2) {
		complain();
		work(depth - 1);
		complain();
	}
	checkpoint();
	if (depth > 1)
		work(depth - 1);
	STAY();
}

int main(int argc, char **argv)
{
	work(rounds(argc, argv));
	checkpoint();
	return 0;
}
