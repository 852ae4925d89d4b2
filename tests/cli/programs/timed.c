/* Code without a conditional branch, which leaves no packet of its own: called, and inlined. */
#define STIR(x) ((x) = ((x) ^ (x) >> 7) * 31 + 1)
#define CALLED __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned long sink;

INLINED unsigned long mix(unsigned long x)
{
	STIR(x);
	STIR(x), STIR(x), STIR(x);
	return x;
}

CALLED unsigned long small(unsigned long x)
{
	return x + sink;
}

CALLED unsigned long large(unsigned long x)
{
	STIR(x), STIR(x), STIR(x), STIR(x), STIR(x);
	return x;
}

CALLED unsigned long outer(unsigned long x)
{
	STIR(x);
	return large(x) + 1;
}

int main(void)
{
	unsigned long x = 1;

	for (int i = 0; i < 100000; i++) {
		x = mix(x);
		if (x & 64)
			sink = x;
		x = small(x);
		if (x & 16)
			x = outer(x);
		x = large(x);
	}
	return 0;
}
