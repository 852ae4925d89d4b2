/* Recursions that one call in a hundred runs into. */
#define APART __attribute__((noipa))

static volatile unsigned sink;

/* These two are named like parts of other functions. */
APART void ping(int depth) __asm__("ping.cold");
APART void pong(int depth) __asm__("pong.cold");

void ping(int depth)
{
	if (depth)
		pong(depth - 1); /* enters pong */
	sink++;
}

void pong(int depth)
{
	if (depth)
		ping(depth - 1);
	sink++;
}

APART static void serve(int turn)
{
	if (turn == 75)
		ping(1000);
	sink++;
}

APART static void descend(int depth);

static inline __attribute__((always_inline)) void step_down(int depth)
{
	descend(depth - 1);
	sink++;
}

static void descend(int depth)
{
	if (depth)
		step_down(depth);
	sink++;
}

APART static void explore(int turn)
{
	descend(turn == 75 ? 3000 : 0);
	sink++;
}

int main(void)
{
	for (int turn = 0; turn < 100; turn++) {
		serve(turn);
		explore(turn);
	}
	return 0;
}
