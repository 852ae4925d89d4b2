// All but main and tick is inlined. serve runs 300 times, and calls sweep in 3 of them.
#include <algorithm>
#include <cstdio>
#include <unistd.h>

#define INLINE static inline __attribute__((always_inline))

volatile unsigned sink;
unsigned table[64];
char text[16];

__attribute__((noinline)) void tick()
{
	sink = snprintf(text, sizeof(text), "%u", sink); // formats
}

INLINE unsigned mix(unsigned x)
{
	return ((x * 2654435761u) ^ (x >> 7)) * 40503u + (x >> 3);
}

INLINE void spin()
{
	unsigned left = 10;

	asm volatile("1: dec %0; jnz 1b" : "+r"(left)); // takes 20 instructions
}

INLINE unsigned digits(unsigned x)
{
	unsigned sum = 0;

	do
		sum += x % 10;
	while (x /= 10);
	return sum;
}

INLINE void sweep()
{
	std::sort(table, table + 64); // sorts
	tick();
}

INLINE void serve(unsigned id)
{
	unsigned key = mix(id + sink);

	table[id % 64] = key + digits(key); // calls digits
	spin();				    // calls spin
	if (id % 100 == 7)
		sweep(); // calls sweep
}

int main(int argc, char **)
{
	for (unsigned id = 0; id < 300u * argc; id++)
		serve(id); // calls serve
	_exit(0);
}
