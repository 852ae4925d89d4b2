/*
 * Each way for a stack to skip a caller. Built twice: with -DLIBRARY, and as the program. Every
 * function that spins does so for long enough to be sampled.
 */
#include <alloca.h>

#define FUNCTION __attribute__((noinline))

static volatile long sink;

static inline __attribute__((always_inline)) void spin(void)
{
	for (long i = 0; i < 20000000; i++)
		sink = i;
}

void library_leaf(void);
void library_stage(void);

#ifdef LIBRARY

void library_leaf(void)
{
	spin();
}

FUNCTION static void hidden_leaf(void)
{
	spin();
	sink = 1;
}

void library_stage(void)
{
	hidden_leaf();
	sink = 2;
}

#else

FUNCTION static void leaf(void)
{
	spin();
}

FUNCTION static void stage(void)
{
	leaf();
	sink = 3;
}

FUNCTION static void framed(void)
{
	*(volatile char *)alloca(sink & 15) = 0;
	spin();
}

FUNCTION static void jumps(void)
{
	sink = 4;
	framed();
}

FUNCTION static void other_leaf(void)
{
	spin();
	sink = 5;
}

FUNCTION static void by_pointer(void)
{
	other_leaf();
	sink = 6;
}

FUNCTION static void through_stub(void)
{
	library_leaf();
	sink = 7;
}

int main(void)
{
	void (*volatile pointer)(void) = by_pointer;

	stage();
	jumps();
	pointer();
	through_stub();
	library_stage();
	sink = 8;
}

#endif
