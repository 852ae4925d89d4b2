/*
 * A program for diff to explain. With NEW, four changes are planted in it, each on the line that a
 * comment names.
 */
#include <stdio.h>

#define APART static __attribute__((noinline))

static volatile int sink;

#ifdef NEW
#define PARSES 3
#define FORMAT "%.30f"
#else
#define PARSES 1
#define FORMAT "%.1f"
#endif

static inline __attribute__((always_inline)) void backend(int id)
{
#ifdef NEW
	char name[32];

	sink = snprintf(name, sizeof(name), "request %d", id); /* new call */
#endif
	sink = id;
}

APART void scan(void)
{
	for (int i = 0; i < 50; i++)
		sink = i;
}

APART void parse(void)
{
	scan();
	sink = 0;
}

#define SPIN(turns)                       \
	for (int i = 0; i < (turns); i++) \
	sink = i

APART void score(void)
{
	SPIN(100);
#ifdef NEW
	SPIN(40); /* longer loop */
#else
	SPIN(10); /* shorter loop */
#endif
	SPIN(100);
}

APART void reply(int id)
{
	char body[64];

	sink = snprintf(body, sizeof(body), FORMAT, id % 50 * 0.1); /* dearer */
}

APART void handle(int id)
{
	parse();
	backend(id);
	for (int i = sink & 0; i < PARSES; i++)
		parse(); /* more calls */
	score();
	reply(id);
}

int main(int count, char **words)
{
	(void)words;
	for (int id = 0; id < 50 * count; id++)
		handle(id); /* requests */
	return 0;
}
