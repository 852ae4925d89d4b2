/* Reaches functions in every way. A comment "NAME: N calls" states what the tests expect. */
#include <string.h>

#include "common.h"

static const char *volatile text = "123";

FUNCTION void direct(void) /* direct: 100 calls */
{
	STAY();
}

FUNCTION void pointed_at(void) /* pointed_at: 200 calls */
{
	STAY();
}

static void (*volatile pointer)(void) = pointed_at;

FUNCTION void jumped_to(void) /* jumped_to: 100 calls */
{
	pointer();
}

FUNCTION void jumps(void) /* jumps: 100 calls */
{
	sink = 1;
	jumped_to();
}

/* Optimised, its first instruction is the head of its loop. */
FUNCTION void spins(volatile int *turns) /* spins: 100 calls */
{
	while (--*turns)
		;
}

FUNCTION size_t jumps_to_library(void) /* jumps_to_library: 100 calls */
{
	return strspn(text, text);
}

FUNCTION __attribute__((cold)) void rare(void) /* rare: 10 calls */
{
	STAY();
}

/* clang splits no function that is marked noinline. */
static void split(int turn) /* split: 100 calls */
{
	if (__builtin_expect(turn % 10 == 0, 0)) {
		rare();
		sink = turn;
		sink = 2;
	}
	STAY();
}

static void (*volatile splitter)(int) = split;

FUNCTION void pong(int turns);

FUNCTION void ping(int turns) /* ping: 31 calls */
{
	if (turns)
		pong(turns - 1);
}

FUNCTION void pong(int turns) /* pong: 30 calls */
{
	sink = turns;
	ping(turns);
}

/* An interpreter whose handlers jump to each other, and to themselves. */
typedef void handler(const char *code, int turns);

extern handler *const handlers[];
static const char *volatile program = "\0\1\1\2\0\2\3";

FUNCTION void op_a(const char *code, int turns) /* op_a: 400 calls */
{
	sink = 1;
	handlers[(int)*code](code + 1, turns);
}

FUNCTION void op_b(const char *code, int turns) /* op_b: 400 calls */
{
	sink = 2;
	handlers[(int)*code](code + 1, turns);
}

FUNCTION void op_c(const char *code, int turns) /* op_c: 400 calls */
{
	sink = 3;
	handlers[(int)*code](code + 1, turns);
}

FUNCTION void op_again(const char *code, int turns) /* op_again: 200 calls */
{
	code = program;
	if (--turns)
		handlers[(int)*code](code + 1, turns);
}

handler *const handlers[] = { op_a, op_b, op_c, op_again };

int main(void) /* main: 1 calls */
{
	for (int i = 0; i < 100; i++) {
		volatile int turns = 5;

		direct();
		pointer();
		jumps();
		spins(&turns);
		splitter(i);
		sink = (int)jumps_to_library(); /* through an IFUNC */
		sink = (int)a64l(text);		/* a64l: 100 calls, in the C library */
	}
	ping(30);
	handlers[(int)*program](program + 1, 200);
	STAY();
	return 0;
}
