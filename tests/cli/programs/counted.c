/* A program whose counts follow from its source. A comment with a number says how often its line
 * runs. */
#include <stdio.h>

#define APART __attribute__((noinline))
#ifndef INLINED
#define INLINED inline __attribute__((always_inline))
#endif

typedef unsigned operation(unsigned);

static volatile unsigned rounds = 3000, sink;

APART unsigned twice(unsigned value)
{
	return 2 * value; /* 2000 */
}

APART unsigned negate(unsigned value)
{
	return -value; /* 1000 */
}

static operation *volatile operations[] = { twice, twice, negate };

APART void never_called(void)
{
	puts("impossible"); /* 0 */
}

static INLINED void stir(unsigned value)
{
	sink = sink * 31 + value; /* 3300 */
}

APART void rarely(unsigned value)
{
	stir(value);
}

APART unsigned work(void)
{
	unsigned sum = 0;

	for (unsigned i = 0; i < rounds; i++) {
		if (i % 10 == 0)   /* 3000 */
			rarely(i); /* 300 */
		if (i > rounds)
			never_called(); /* 0 */
		stir(i);
		sum += operations[i % 3](i); /* 3000 */
	}
	return sum;
}

int main(void)
{
	printf("%u\n", work()); /* 1 */
	return 0;
}
