/* Two functions that are named like parts of others, and call each other on a rare path. */
#define APART __attribute__((noipa))

static volatile unsigned sink;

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

int main(void)
{
	for (int turn = 0; turn < 100; turn++)
		serve(turn);
	return 0;
}
