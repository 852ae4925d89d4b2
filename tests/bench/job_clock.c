/*
 * Linked into a copy of ptdecode with --wrap=pool_wait, this prints at exit how many seconds of CPU
 * went into jobs: all that other threads used, and what the first used while it waited for them.
 *
 * That thread is named "jobs" while it waits, so that a profile can tell the two apart as well.
 */
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/pool.h"

void real_pool_wait(struct pool *pool, struct job *job) __asm__("__real_pool_wait");
void timed_pool_wait(struct pool *pool, struct job *job) __asm__("__wrap_pool_wait");

static _Thread_local double seconds_waiting;

static double seconds_of(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void timed_pool_wait(struct pool *pool, struct job *job)
{
	double start = seconds_of(CLOCK_THREAD_CPUTIME_ID);

	prctl(PR_SET_NAME, "jobs");
	real_pool_wait(pool, job);
	prctl(PR_SET_NAME, "serial");
	seconds_waiting += seconds_of(CLOCK_THREAD_CPUTIME_ID) - start;
}

__attribute__((destructor)) static void print_job_seconds(void)
{
	double others = seconds_of(CLOCK_PROCESS_CPUTIME_ID) - seconds_of(CLOCK_THREAD_CPUTIME_ID);

	fprintf(stderr, "seconds in jobs: %f\n", others + seconds_waiting);
}
