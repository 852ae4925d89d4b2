#include "common.h"

FUNCTION void last(void)
{
	checkpoint();
	STAY();
}

void (*volatile pointer)(void) = last;

FUNCTION void through_pointer(void)
{
	pointer();
}

FUNCTION void first(void)
{
	checkpoint();
	through_pointer();
}

FUNCTION void pong(int turns);

FUNCTION void ping(int turns)
{
	checkpoint();
	if (turns)
		pong(turns - 1);
}

FUNCTION void pong(int turns)
{
	checkpoint();
	ping(turns);
}

int main(int argc, char **argv)
{
	first();
	ping(rounds(argc, argv));
	checkpoint();
	return 0;
}
