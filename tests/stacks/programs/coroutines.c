/* Three coroutines wait in the same code, and are not resumed in turn. */
#include <ucontext.h>

#include "common.h"

enum { COUNT = 3 };

static ucontext_t scheduler, contexts[COUNT];
static char stacks[COUNT][1 << 16];
static int current, turns;

FUNCTION void yield(void)
{
	swapcontext(&contexts[current], &scheduler);
	STAY();
}

#define COROUTINE(name)                           \
	FUNCTION void name(void)                  \
	{                                         \
		for (int i = 0; i < turns; i++) { \
			checkpoint();             \
			yield();                  \
		}                                 \
		checkpoint();                     \
		STAY();                           \
	}

COROUTINE(red)
COROUTINE(green)
COROUTINE(blue)

FUNCTION void resume(int which)
{
	swapcontext(&scheduler, &contexts[current = which]);
	checkpoint();
	STAY();
}

int main(int argc, char **argv)
{
	void (*const starts[])(void) = { red, green, blue };

	turns = rounds(argc, argv);
	for (int i = 0; i < COUNT; i++) {
		getcontext(&contexts[i]);
		contexts[i].uc_stack =
			(stack_t){ .ss_sp = stacks[i], .ss_size = sizeof(stacks[i]) };
		contexts[i].uc_link = &scheduler;
		makecontext(&contexts[i], starts[i], 0);
	}
	for (int turn = 0; turn <= turns; turn++)
		for (int i = 0; i < COUNT; i++)
			resume(turn % 2 ? COUNT - 1 - i : i);
	return 0;
}
