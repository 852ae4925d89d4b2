#include "base/pool.h"

#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/unit/support/test.h"

enum { JOBS = 500, MOST_WORKERS = 7 };

struct shared {
	atomic_int busy[MOST_WORKERS], clashes, started;
};

struct counting_job {
	struct job job;
	struct shared *shared;
	int runs, turn;
};

static void count(struct job *job, unsigned worker)
{
	struct counting_job *self = CONTAINER_OF(job, struct counting_job, job);

	self->shared->clashes += self->shared->busy[worker]++;
	self->turn = self->shared->started++;
	self->runs++;
	if (self->turn % 50 == 0)
		sched_yield();
	self->shared->busy[worker]--;
}

static void every_job_runs_once_and_no_worker_runs_two(void **state)
{
	for (unsigned workers = 1; workers <= MOST_WORKERS; workers += 3) {
		struct pool *pool = pool_create(workers);
		struct counting_job jobs[JOBS];
		struct shared shared = { 0 };

		assert_int_equal(pool_workers(pool), workers);
		for (int i = 0; i < JOBS; i++) {
			jobs[i] = (struct counting_job){ { count }, &shared };
			pool_submit(pool, &jobs[i].job);
		}
		for (int i = JOBS; i--;) {
			pool_wait(pool, &jobs[i].job);
			assert_int_equal(jobs[i].runs, 1);
			assert_true(workers > 1 || jobs[i].turn == i);
		}
		assert_int_equal(shared.clashes, 0);
		pool_destroy(pool);
	}
}

static void the_owner_begins_no_long_job_while_it_waits_for_a_brief_one(void **state)
{
	struct pool *pool = pool_create(1);
	struct shared shared = { 0 };
	struct counting_job jobs[4];

	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
		jobs[i] = (struct counting_job){ { count, .is_brief = i == 1 || i == 2 }, &shared };
	for (size_t i = 0; i < 3; i++)
		pool_submit(pool, &jobs[i].job);
	pool_wait(pool, &jobs[2].job);
	assert_int_equal(jobs[0].runs, 0);
	assert_int_equal(jobs[1].runs, 1);
	pool_submit(pool, &jobs[3].job);
	pool_wait(pool, &jobs[3].job);
	assert_int_equal(jobs[0].turn, 2);
	assert_int_equal(jobs[3].turn, 3);
	pool_destroy(pool);
}

struct meeting_job {
	struct job job;
	_Atomic int *missing;
	bool has_met_all;
};

static void meet(struct job *embedded, unsigned worker)
{
	struct meeting_job *job = CONTAINER_OF(embedded, struct meeting_job, job);

	--*job->missing;
	for (unsigned waited_ms = 0; *job->missing && waited_ms < 20000; waited_ms++)
		usleep(1000);
	job->has_met_all = !*job->missing;
}

static void a_burst_of_jobs_wakes_every_worker(void **state)
{
	struct meeting_job jobs[8];
	struct pool *pool = pool_create(ARRAY_SIZE(jobs));

	/* The first round starts the threads, and the others find them asleep. */
	for (unsigned round = 0; round < 5; round++) {
		_Atomic int missing = ARRAY_SIZE(jobs);

		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
			jobs[i] = (struct meeting_job){ { meet }, &missing };
			pool_submit(pool, &jobs[i].job);
		}
		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
			pool_wait(pool, &jobs[i].job);
		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
			assert_true(jobs[i].has_met_all);
	}
	pool_destroy(pool);
}

static size_t thread_count(void)
{
	glob_t threads;

	assert_int_equal(glob("/proc/self/task/*", 0, NULL, &threads), 0);

	size_t count = threads.gl_pathc;

	globfree(&threads);
	return count;
}

static void a_pool_starts_no_more_threads_than_it_had_jobs(void **state)
{
	size_t before = thread_count();
	struct pool *pool = pool_create(MOST_WORKERS);
	struct shared shared = { 0 };
	struct counting_job only = { { count }, &shared };

	assert_true(thread_count() <= before);
	pool_submit(pool, &only.job);
	pool_wait(pool, &only.job);
	assert_true(thread_count() <= before + 1);
	pool_destroy(pool);
}

static void a_signal_waits_for_the_program_though_a_worker_could_take_it(void **state)
{
	struct pool *pool = pool_create(2);
	struct shared shared = { 0 };
	struct counting_job only = { { count }, &shared };
	sigset_t wanted;

	pool_submit(pool, &only.job);
	pool_wait(pool, &only.job);
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &wanted, NULL);
	kill(getpid(), SIGUSR1);
	pool_destroy(pool);
	assert_int_equal(sigtimedwait(&wanted, NULL, &(struct timespec){ 0 }), SIGUSR1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_job_runs_once_and_no_worker_runs_two),
		cmocka_unit_test(the_owner_begins_no_long_job_while_it_waits_for_a_brief_one),
		cmocka_unit_test(a_burst_of_jobs_wakes_every_worker),
		cmocka_unit_test(a_pool_starts_no_more_threads_than_it_had_jobs),
		cmocka_unit_test(a_signal_waits_for_the_program_though_a_worker_could_take_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
