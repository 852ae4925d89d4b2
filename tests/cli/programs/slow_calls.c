/*
 * Each function with_* is called 1,000 times, and is slow in four of them, each for another reason.
 * The comments mark the lines that the tests expect.
 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define INLINE static inline __attribute__((always_inline))

static volatile unsigned sink;

INLINE int is_rare(int turn)
{
	return turn % 250 == 75;
}

APART static void work(int steps)
{
	for (int i = 0; i < steps; i++) /* loop of work */
		sink = sink * 3 + 1;
}

APART static int choose(int turn, int rare, int usual)
{
	return usual + is_rare(turn) * (rare - usual);
}

APART static void compact(void)
{
	work(4000);
	sink++;
}

INLINE void sweep(void)
{
	for (int i = 0; i < 3000; i++)
		sink += sink & 1;
}

APART static void with_callee(int turn)
{
	work(20);
	if (turn % 250 == 75) /* tests for compact */
		compact();    /* calls compact */
	sink++;
}

APART static void with_inlined(int turn)
{
	work(20);
	if (turn % 250 == 75) /* tests for sweep */
		sweep();      /* enters sweep */
	sink++;
}

unsigned marks[4096];

INLINE void scan(void)
{
	for (int i = 0; i < 4096; i++)
		if (marks[i] & 1)
			sink += marks[i];
}

/* Either branch of the loop may get most of its time. */
APART static void with_scan(int turn)
{
	work(20);
	if (turn % 250 == 75)
		scan(); /* enters scan */
	sink++;
}

/* An interpreter, which meets its rare instruction after others. */
APART static void with_switch(int turn)
{
	static const char *const programs[] = { "abcabde", "abcgbde" };

	for (const char *next = programs[choose(turn, 1, 0)];;) {
		switch (*next++) { /* picks the instruction */
		case 'a':
			sink += 5;
			break;
		case 'b':
			sink *= 3;
			break;
		case 'c':
			sink ^= 9;
			break;
		case 'd':
			sink >>= 1;
			break;
		case 'e':
			return;
		case 'g':
			scan(); /* scans for an instruction */
			break;
		}
	}
}

APART static void with_longer_loop(int turn)
{
	work(choose(turn, 5000, 30)); /* gives more work */
	sink++;
}

/* As where a compiler copies a call, both have one line and column. */
#define WORK_EITHER(is_first, first, second) \
	((is_first) ? (work(first), sink++) : (work(second), sink--))

APART static void with_copied_call(int turn)
{
	WORK_EITHER(turn % 250 == 75, 5000, 5);
}

APART static void with_copied_loop(int turn)
{
	int tries = turn % 250 == 75 ? 400 : 1;

	do
		work(10); /* tries again */
	while (--tries);
}

APART static void with_outer_loop(int turn)
{
	int rows = choose(turn, 200, 3), columns = choose(turn, 20, 20);

	for (int row = 0; row < rows; row++) /* loop of rows */
		for (int column = 0; column < columns; column++)
			sink += 2;
}

APART static void with_branch(int turn)
{
	int misses = choose(turn, 100, 2), count = choose(turn, 100, 100);

	for (int i = 0; i < count; i++) {
		if (sink++, i < misses) /* tests for a miss */
			work(50);
		sink++;
	}
}

APART static void handle_quickly(void)
{
	work(10);
	sink++;
}

APART static void with_pointer(int turn)
{
	static void (*const volatile handlers[])(void) = { handle_quickly, compact };

	handlers[choose(turn, 1, 0)](); /* calls by a pointer */
	sink++;
}

APART static void flush(int turn)
{
	work(100);
	if (is_rare(turn))
		compact(); /* compacts in flush */
	sink++;
}

/* A fifth of the calls flush, and are a little slow for that. */
APART static void with_rarer_path(int turn)
{
	work(20);
	if (turn % 5 == 0)
		flush(turn);
	sink++;
}

APART static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	sink++;
}

APART static void with_recursion(int turn)
{
	descend(choose(turn, 1999, 4));
	sink++;
}

static void on_signal(int number)
{
	work(8000);
	sink++;
}

APART static void with_signal(int turn)
{
	work(20);
	if (is_rare(turn))
		raise(SIGUSR1);
	sink++;
}

/* The way back from it takes longer than itself. */
static void on_nudge(int number)
{
	sink++;
}

APART static void nudge(int turn, pid_t self)
{
	for (int i = choose(turn, 20, 0); i; i--)
		kill(self, SIGUSR2);
}

APART static void dispatch(void (*handler)(void))
{
	handler();
	sink++;
}

APART static void reindex(void)
{
	work(5000);
	sink++;
}

/* Both rare calls go through one function, and neither may get the other's stack. */
APART static void with_shared_callee(int turn)
{
	if (is_rare(turn))
		dispatch(compact); /* dispatches compact */
	if (choose(turn, 1, 0))
		dispatch(reindex); /* dispatches reindex */
	work(20);
	sink++;
}

int main(void)
{
	static void (*const functions[])(int) = {
		with_callee,	  with_inlined,	      with_longer_loop, with_outer_loop,
		with_branch,	  with_pointer,	      with_rarer_path,	with_recursion,
		with_signal,	  with_shared_callee, with_scan,	with_switch,
		with_copied_call, with_copied_loop,
	};

	signal(SIGUSR1, on_signal);
	for (int turn = 0; turn < 1000; turn++)
		for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
			functions[i](turn);

	pid_t self = getpid();

	signal(SIGUSR2, on_nudge);
	for (int turn = 0; turn < 1000; turn++)
		nudge(turn, self);
	return 0;
}
