#include "base/pool.h"

#include <sched.h>
#include <stdatomic.h>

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_job_runs_once_and_no_worker_runs_two),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
