/*
 * Ends in the way that its argument names, in a thread of that name. The tests find its lines by
 * the comments on them.
 * Usage: dying WAY [IDLE-THREADS]
 */
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define INLINED inline __attribute__((always_inline))

struct node {
	struct node *next;
	long value;
};

static volatile long sink, zero;
static void (*volatile callback)(void);
static int idlers, uncounted, counted;

static INLINED long value_of(const struct node *node)
{
	return node->value; /* load */
}

/* It takes one step more than the list has. */
static APART void sum_list(const struct node *node, int count)
{
	for (int i = 0; i <= count; i++) {
		sink = value_of(node); /* calls value_of */
		node = node->next;
	}
}

static APART void load(void)
{
	static struct node nodes[100];

	for (int i = 0; i < 99; i++)
		nodes[i].next = &nodes[i + 1];
	sum_list(nodes, 100); /* calls sum_list */
	sink++;
}

static APART void null(void)
{
	callback(); /* null */
	sink++;
}

static APART void wild(void)
{
	callback = (void (*)(void))0x1234;
	null();
	sink++;
}

static APART void smash(void)
{
	((void *volatile *)__builtin_frame_address(0))[1] = (void *)0x4141414141;
} /* smash */

static APART void divide(void)
{
	sink = 1000 / zero; /* divide */
}

static APART void trap(void)
{
	__builtin_trap(); /* trap */
}

static APART void give_up(void)
{
	abort(); /* abort */
}

static APART void overflow(void)
{
	volatile char room[500] = { 1 };

	if (!zero)
		overflow(); /* recurses */
	sink += room[0];
}

static APART void on_fault(int number)
{
	_exit(1); /* handler */
}

static APART void handled(void)
{
	signal(SIGSEGV, on_fault);
	load();
	sink++;
}

static APART void expire(void)
{
	ualarm(200, 0);
	while (!zero)
		sink++;
}

static APART void leave(void)
{
	exit(0); /* exit */
}

static APART void *idle(void *unused)
{
	syscall(SYS_futex, &uncounted, FUTEX_WAIT_PRIVATE, 0, NULL); /* idles */
	return NULL;
}

static APART void *run(void *way)
{
	static const struct {
		const char *name;
		void (*end)(void);
	} ways[] = {
		{ "load", load },	{ "null", null },     { "wild", wild },
		{ "smash", smash },	{ "divide", divide }, { "trap", trap },
		{ "abort", give_up },	{ "exit", leave },    { "overflow", overflow },
		{ "handled", handled }, { "alarm", expire },
	};

	prctl(PR_SET_NAME, way);
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(way, ways[i].name))
			ways[i].end(); /* chooses */
	return NULL;
}

/* Moving the others to another futex tells how many are asleep. */
static APART void *run_among_others(void *way)
{
	for (long asleep = 0; asleep < idlers + 1; usleep(1000))
		asleep += syscall(SYS_futex, &uncounted, FUTEX_CMP_REQUEUE_PRIVATE, 0, INT_MAX,
				  &counted, 0);
	return run(way);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	idlers = argc > 2 ? atoi(argv[2]) : 0;
	if (!idlers)
		return run(argv[1]) != NULL;
	for (int i = 0; i < idlers; i++)
		pthread_create(&thread, NULL, idle, NULL);
	pthread_create(&thread, NULL, run_among_others, argv[1]);
	syscall(SYS_futex, &uncounted, FUTEX_WAIT_PRIVATE, 0, NULL); /* waits */
	return 0;
}
