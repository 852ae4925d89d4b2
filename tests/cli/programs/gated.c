/*
 * A program for gates to judge. Each macro is a change that a commit could make. It needs no libc.
 */
#ifndef HELPER
#define HELPER noinline
#endif
#ifndef HANDLE
#define HANDLE noinline
#endif
#ifndef HELPER_TURNS
#define HELPER_TURNS 100
#endif
#ifndef PARSE_TURNS
#define PARSE_TURNS 50
#endif
#ifndef LOG_CALLS
#define LOG_CALLS 100
#endif
#ifndef SETUP_TURNS
#define SETUP_TURNS 10000
#endif
#ifndef STEP
#define STEP one
#endif

static volatile int sink, one = 1;

#define SPIN(turns, step)                         \
	for (int i = 0; i < (turns); i += (step)) \
	sink = i

static inline __attribute__((HELPER)) void inner(void)
{
	SPIN(HELPER_TURNS, 1);
}

static inline __attribute__((HELPER)) void helper(void)
{
	inner();
	SPIN(HELPER_TURNS, 1);
}

static inline __attribute__((HANDLE)) void handle(void)
{
	helper();
	sink = 0;
}

static __attribute__((noinline)) void handle_once(void)
{
	static void (*volatile indirectly)(void) = handle;

	indirectly();
	sink = 0;
}

static __attribute__((noinline)) void parse(int step)
{
	SPIN(PARSE_TURNS, step);
}

static __attribute__((noinline)) void write_log(void)
{
	SPIN(200, 1);
}

static __attribute__((noinline)) void set_up(void)
{
	SPIN(SETUP_TURNS, 1);
}

void _start(void)
{
	set_up();
	handle_once();
	for (int request = 0; request < 100; request++) {
		parse(STEP);
		handle();
	}
	for (int line = 0; line < LOG_CALLS; line++)
		write_log();
	__asm__ volatile("syscall" : : "a"(60), "D"(0));
}
