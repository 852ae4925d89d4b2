/* Stacks that a trace cannot tell apart: guesses.c longjmp|raise|switch. */
#include <setjmp.h>

#include "common.h"

static jmp_buf places[6];
static void *builtin_place[5];

/* Every frame has called setjmp, and the jump goes to the third. */
FUNCTION void nest(int depth)
{
	if (setjmp(places[depth]))
		checkpoint();
	else if (depth < 5)
		nest(depth + 1);
	else
		longjmp(places[2], 1);
	STAY();
}

/* As OCaml does it: the jump stays in its function, and only the stack pointer says how far. */
void raise_within(int depth, void **place);
__asm__(".type raise_within, @function; raise_within:"
	"	push %rdi; cmp $2, %edi; jne 1f; mov %rsp, (%rsi);"
	"1:	cmp $5, %edi; je 2f; inc %edi; call raise_within; pop %rdi; ret;"
	"2:	lea 3f(%rip), %rax; mov (%rsi), %rsp; jmp *%rax;"
	"3:	call checkpoint; pop %rdi; ret;"
	".size raise_within, . - raise_within");

/* A switch of stacks with a name that says nothing. */
void exchange(void **from, void *to);
__asm__(".type exchange, @function; exchange:"
	"	push %rbx; push %rbp; mov %rsp, (%rdi); mov %rsi, %rsp; pop %rbp; pop %rbx; ret;"
	".size exchange, . - exchange");

enum { STACK_WORDS = 1024 };

static void *stacks[3][STACK_WORDS] __attribute__((aligned(16))), *waiting[4];
static int running = 3;

/* All wait here, and call checkpoint() before any return can tell which of them goes on. */
FUNCTION void yield_to(int next)
{
	int self = running;

	running = next;
	exchange(&waiting[self], waiting[next]);
	checkpoint();
	STAY();
}

#define COROUTINE(name, next)               \
	FUNCTION void name(void)            \
	{                                   \
		for (;;) {                  \
			yield_to(next);     \
			sink = __COUNTER__; \
			checkpoint();       \
		}                           \
	}

COROUTINE(first, 3)
COROUTINE(second, 3)
COROUTINE(third, 3)

FUNCTION void schedule(void)
{
	static void (*const starts[])(void) = { first, second, third };
	static const int order[] = { 0, 1, 2, 2, 0, 0, 1, 2, 1 };

	for (int i = 0; i < 3; i++) {
		stacks[i][STACK_WORDS - 2] = (void *)starts[i];
		waiting[i] = &stacks[i][STACK_WORDS - 4];
	}
	for (int i = 0; i < 90; i++)
		yield_to(order[i % 9]);
}

int main(int argc, char **argv)
{
	if (argv[1][0] == 'l')
		nest(0);
	else if (argv[1][0] == 'r')
		raise_within(0, builtin_place);
	else
		schedule();
	checkpoint();
	return 0;
}
