/* Which of the viewer's jobs run, in what order, and which are cancelled. */
#include <semaphore.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/unit/support/test.h"
#include "view/jobs.h"

enum { NOT_RUN = 1 };

struct fixture {
	ptd_recording *recording;
	struct jobs jobs;
	sem_t has_begun, may_ask;
	struct text ends; /* the names of the jobs, as they end */
};

struct test_job {
	struct view_job job;
	struct fixture *fixture;
	char name;
	bool waits; /* for `may_ask` */
	int status;
};

static int ignore_rows(void *context, const void *rows, size_t count)
{
	return 0;
}

static void ask(struct view_job *job)
{
	struct test_job *test = CONTAINER_OF(job, struct test_job, job);
	struct fixture *fixture = test->fixture;
	ptd_query *query;

	ptd_query_new(fixture->recording, &query);
	job_watch_query(job, query);
	if (test->waits) {
		sem_post(&fixture->has_begun);
		sem_wait(&fixture->may_ask);
	}
	test->status = ptd_profile(query, sizeof(struct ptd_row), ignore_rows, NULL);
	job_watch_query(job, NULL);
	ptd_query_free(query);
	text_add_char(&fixture->ends, test->name);
}

/* The first job has begun when this returns, and waits for finish_all() before it asks. */
static void add_all(struct fixture *fixture, struct test_job *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		tests[i].job.work = ask;
		tests[i].job.socket = tests[i].job.socket ? tests[i].job.socket : -1;
		tests[i].fixture = fixture;
		tests[i].name = (char)('a' + i);
		tests[i].waits = i == 0;
		tests[i].status = NOT_RUN;
		jobs_add(&fixture->jobs, &tests[i].job);
		if (i == 0)
			sem_wait(&fixture->has_begun);
	}
}

static const char *finish_all(struct fixture *fixture, struct test_job *tests, size_t count)
{
	sem_post(&fixture->may_ask);
	for (size_t i = 0; i < count; i++)
		job_wait(&tests[i].job);
	return text_string(&fixture->ends);
}

static void the_latest_of_a_pane_cancels_the_others(void **state)
{
	struct test_job tests[] = {
		{ { .urgency = PATIENT, "flame", 1 } },	 { { .urgency = PATIENT, "flame", 2 } },
		{ { .urgency = PATIENT, "flame", 4 } },	 { { .urgency = PATIENT, "flame", 3 } },
		{ { .urgency = PATIENT, "source", 1 } },
	};
	const int expected[] = { PTD_ERR_CANCELLED, NOT_RUN, PTD_OK, NOT_RUN, PTD_OK };

	add_all(*state, tests, ARRAY_SIZE(tests));
	finish_all(*state, tests, ARRAY_SIZE(tests));
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++)
		assert_int_equal(tests[i].status, expected[i]);
}

static void urgent_jobs_end_within_slower_ones(void **state)
{
	struct test_job tests[] = { { { .urgency = BACKGROUND } },
				    { { .urgency = BACKGROUND } },
				    { { .urgency = PATIENT } },
				    { { .urgency = URGENT } } };

	add_all(*state, tests, ARRAY_SIZE(tests));
	assert_string_equal(finish_all(*state, tests, ARRAY_SIZE(tests)), "dcab");
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++)
		assert_int_equal(tests[i].status, PTD_OK);
}

static void a_slow_job_waits_for_one_that_has_no_patience(void **state)
{
	struct test_job tests[] = { { { .urgency = BACKGROUND, .patience_ns = 1 } },
				    { { .urgency = BACKGROUND } },
				    { { .urgency = PATIENT } },
				    { { .urgency = URGENT } } };

	add_all(*state, tests, ARRAY_SIZE(tests));
	assert_string_equal(finish_all(*state, tests, ARRAY_SIZE(tests)), "dcacb");
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++)
		assert_int_equal(tests[i].status, PTD_OK);
}

static void a_client_that_hangs_up_stops_its_job(void **state)
{
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);

	struct test_job test = { { .urgency = PATIENT, .socket = ends[1] } };

	add_all(*state, &test, 1);
	close(ends[0]);
	finish_all(*state, &test, 1);
	assert_int_equal(test.status, PTD_ERR_STOPPED);
	assert_true(test.job.total > 0);
	close(ends[1]);
}

static void the_job_of_a_client_that_is_gone_does_not_wait(void **state)
{
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	close(ends[0]);

	struct test_job tests[] = { { { .urgency = PATIENT } },
				    { { .urgency = PATIENT, .socket = ends[1] } },
				    { { .urgency = PATIENT } } };

	add_all(*state, tests, ARRAY_SIZE(tests));
	assert_string_equal(finish_all(*state, tests, ARRAY_SIZE(tests)), "ac");
	close(ends[1]);
}

static int set_up(void **state)
{
	static const struct ptd_option options[] = { { "symfs", "testdata/demo/symfs" },
						     { "chunk-size", "4096" },
						     { 0 } };
	struct fixture *fixture = *state = calloc(1, sizeof(*fixture));
	struct error err;

	sem_init(&fixture->has_begun, 0, 0);
	sem_init(&fixture->may_ask, 0, 0);
	return ptd_open("testdata/demo/perf.data", options, &fixture->recording, NULL) ||
	       !jobs_init(&fixture->jobs, &err);
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	jobs_close(&fixture->jobs);
	ptd_close(fixture->recording);
	text_deinit(&fixture->ends);
	free(fixture);
	return 0;
}

#define WITH_DEMO(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_DEMO(the_latest_of_a_pane_cancels_the_others),
		WITH_DEMO(urgent_jobs_end_within_slower_ones),
		WITH_DEMO(a_slow_job_waits_for_one_that_has_no_patience),
		WITH_DEMO(a_client_that_hangs_up_stops_its_job),
		WITH_DEMO(the_job_of_a_client_that_is_gone_does_not_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
