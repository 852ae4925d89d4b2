#include <setjmp.h>
#include <signal.h>

#include "common.h"

static sigjmp_buf safety;

FUNCTION void on_inner(int number)
{
	checkpoint();
	STAY();
}

FUNCTION void on_outer(int number)
{
	raise(SIGUSR2);
	checkpoint();
	STAY();
}

FUNCTION void on_escape(int number)
{
	checkpoint();
	siglongjmp(safety, 1);
}

FUNCTION void provoke(int number)
{
	raise(number);
	checkpoint();
	STAY();
}

int main(int argc, char **argv)
{
	signal(SIGUSR1, on_outer);
	signal(SIGUSR2, on_inner);
	signal(SIGHUP, on_escape);
	for (volatile int i = 0; i < rounds(argc, argv); i++) {
		provoke(SIGUSR1);
		if (!sigsetjmp(safety, 1))
			provoke(SIGHUP);
		checkpoint();
	}
	return 0;
}
