/* The library's contract with a C program: sizes, wrong arguments, stopping and threads. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "decoder/ptdecode.h"
#include "tests/unit/support/test.h"

/* From testdata/demo/truth.json. */
enum { INSTRUCTIONS = 2292490, INSTRUCTIONS_OF_4002 = 924630 };

/* It asserts nothing, so that any thread can call it. */
static ptd_recording *open_demo(void)
{
	static const struct ptd_option options[] = {
		{ "symfs", "testdata/demo/symfs" }, { "jobs", "3" }, { "chunk-size", "4096" }, { 0 }
	};
	ptd_recording *recording;

	ptd_open("testdata/demo/perf.data", options, &recording, NULL);
	return recording;
}

struct fixture {
	ptd_recording *recording;
	ptd_query *query;
	unsigned calls;
	int status;
	sem_t has_begun, is_cancelled;
};

static int set_up(void **state)
{
	struct fixture *fixture = *state = calloc(1, sizeof(*fixture));

	sem_init(&fixture->has_begun, 0, 0);
	sem_init(&fixture->is_cancelled, 0, 0);
	fixture->recording = open_demo();
	return ptd_query_new(fixture->recording, &fixture->query);
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	/* A query may outlast its recording. */
	ptd_close(fixture->recording);
	ptd_query_free(fixture->query);
	free(fixture);
	return 0;
}

static int add_rows(void *sum, const void *items, size_t count)
{
	for (const struct ptd_row *row = items; count--; row++)
		*(uint64_t *)sum += row->self;
	return 0;
}

static uint64_t instructions_of(ptd_query *query)
{
	uint64_t sum = 0;

	return ptd_profile(query, sizeof(struct ptd_row), add_rows, &sum) ? 0 : sum;
}

enum question { PROFILE, CALL_TREE, SLICES, SAMPLES, EXPORT, QUESTION_COUNT };

static int ask(enum question question, ptd_query *query, size_t size, ptd_batch_fn *take,
	       void *context)
{
	switch (question) {
	case PROFILE:
		return ptd_profile(query, size, take, context);
	case CALL_TREE:
		return ptd_call_tree(query, size, take, context);
	case SLICES:
		return ptd_slices(query, 0, 0, size, take, context);
	case SAMPLES:
		return ptd_samples(query, size, take, context);
	default:
		return ptd_export(query, "chrome", take, context);
	}
}

static int count_call(void *fixture, const void *items, size_t count)
{
	((struct fixture *)fixture)->calls++;
	return 0;
}

static int stop(void *fixture, const void *items, size_t count)
{
	return !count_call(fixture, items, count);
}

static int stop_progress(void *context, uint64_t done, uint64_t total)
{
	return 1;
}

static void a_callback_stops_one_question(void **state)
{
	struct fixture *fixture = *state;

	for (enum question question = 0; question < QUESTION_COUNT; question++) {
		fixture->calls = 0;
		assert_int_equal(ask(question, fixture->query, 8, stop, fixture), PTD_ERR_STOPPED);
		assert_int_equal(ptd_query_error(fixture->query)->code, PTD_ERR_STOPPED);
		ptd_query_progress(fixture->query, stop_progress, NULL);
		assert_int_equal(ask(question, fixture->query, 8, stop, fixture), PTD_ERR_STOPPED);
		assert_int_equal(fixture->calls, 1);
		ptd_query_progress(fixture->query, NULL, NULL);
		assert_int_equal(instructions_of(fixture->query), INSTRUCTIONS);
		assert_string_equal(ptd_query_error(fixture->query)->message, "");
	}
	ptd_query_progress(fixture->query, stop_progress, NULL);
	assert_int_equal(ptd_index(fixture->query), PTD_ERR_STOPPED);
	ptd_query_progress(fixture->query, NULL, NULL);
	assert_int_equal(ptd_index(fixture->query), PTD_OK);
}

static void *cancel_when_begun(void *argument)
{
	struct fixture *fixture = argument;

	sem_wait(&fixture->has_begun);
	ptd_cancel(fixture->query);
	sem_post(&fixture->is_cancelled);
	return NULL;
}

static int wait_until_cancelled(void *context, uint64_t done, uint64_t total)
{
	struct fixture *fixture = context;

	if (!fixture->status++) {
		sem_post(&fixture->has_begun);
		sem_wait(&fixture->is_cancelled);
	}
	return 0;
}

static void another_thread_cancels_a_query_for_good(void **state)
{
	struct fixture *fixture = *state;
	pthread_t thread;

	for (enum question question = 0; question < QUESTION_COUNT; question++) {
		fixture->status = 0;
		ptd_query_progress(fixture->query, wait_until_cancelled, fixture);
		assert_int_equal(pthread_create(&thread, NULL, cancel_when_begun, fixture), 0);
		assert_int_equal(ask(question, fixture->query, 8, count_call, fixture),
				 PTD_ERR_CANCELLED);
		pthread_join(thread, NULL);
		assert_int_equal(ptd_index(fixture->query), PTD_ERR_CANCELLED);
		assert_int_equal(fixture->calls, 0);
		ptd_query_free(fixture->query);
		assert_int_equal(ptd_query_new(fixture->recording, &fixture->query), PTD_OK);
		assert_int_equal(instructions_of(fixture->query), INSTRUCTIONS);
	}
}

/* Rows of some size, one after the other. */
struct copy {
	size_t item_size, count;
	char bytes[1 << 14];
};

static int copy_items(void *context, const void *items, size_t count)
{
	struct copy *copy = context;

	assert_true((copy->count + count) * copy->item_size <= sizeof(copy->bytes));
	memcpy(copy->bytes + copy->count * copy->item_size, items, count * copy->item_size);
	copy->count += count;
	return 0;
}

static void arrays_have_the_callers_size(void **state)
{
	enum {
		SIZE = sizeof(struct ptd_row),
		OLDER = offsetof(struct ptd_row, self_ns),
		MORE = 24
	};
	struct copy same = { SIZE }, older = { OLDER }, newer = { SIZE + MORE };
	struct copy *copies[] = { &same, &older, &newer };
	ptd_query *query = ((struct fixture *)*state)->query;

	for (size_t i = 0; i < ARRAY_SIZE(copies); i++) {
		assert_int_equal(ptd_profile(query, copies[i]->item_size, copy_items, copies[i]),
				 0);
		assert_int_equal(copies[i]->count, 13); /* the functions of demo.c */
	}
	for (size_t i = 0; i < same.count; i++) {
		assert_memory_equal(older.bytes + i * OLDER, same.bytes + i * SIZE, OLDER);
		assert_memory_equal(newer.bytes + i * (SIZE + MORE), same.bytes + i * SIZE, SIZE);
		assert_memory_equal(newer.bytes + i * (SIZE + MORE) + SIZE, (char[MORE]){ 0 },
				    MORE);
	}
}

static void a_struct_has_the_callers_size(void **state)
{
	ptd_recording *recording = ((struct fixture *)*state)->recording;
	struct {
		struct ptd_info info;
		uint64_t later;
	} newer = { .info.last_ns = 7, .later = 7 };

	assert_int_equal(ptd_info(recording, &newer.info, offsetof(struct ptd_info, last_ns)), 0);
	assert_int_equal(newer.info.first_ns / 1000000, 568584);
	assert_int_equal(newer.info.last_ns, 7);
	assert_int_equal(ptd_info(recording, &newer.info, sizeof(newer)), 0);
	assert_int_equal(newer.info.has_trace, 1);
	assert_int_equal(newer.later, 0);
}

/* Programs that were built against the first release depend on these. */
static void released_structs_keep_their_layout(void **state)
{
	const size_t sizes[][2] = {
		{ sizeof(struct ptd_error), 1540 },
		{ sizeof(struct ptd_option), 16 },
		{ sizeof(struct ptd_key), 48 },
		{ sizeof(struct ptd_place), 32 },
		{ sizeof(struct ptd_problem), 24 },
		{ offsetof(struct ptd_info, has_trace), 36 },
		{ offsetof(struct ptd_event, kind), 8 },
		{ offsetof(struct ptd_thread, cpu), 16 },
		{ offsetof(struct ptd_function, flags), 48 },
		{ offsetof(struct ptd_line, column), 20 },
		{ offsetof(struct ptd_row, flags), 104 },
		{ offsetof(struct ptd_node, link), 108 },
		{ offsetof(struct ptd_slice, flags), 38 },
		{ offsetof(struct ptd_sample, flags), 116 },
		{ offsetof(struct ptd_quality, slices_left_out), 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		assert_int_equal(sizes[i][0], sizes[i][1]);
}

#define assert_refused(call) assert_int_equal(call, PTD_ERR_ARGUMENT)

static void wrong_arguments_are_refused(void **state)
{
	struct fixture *fixture = *state;
	ptd_recording *recording = fixture->recording, *other = recording;
	ptd_query *query = fixture->query, *none = query;
	void *room = (uint64_t[64]){ 0 };

	assert_refused(ptd_open("perf.data", NULL, NULL, NULL));
	assert_refused(ptd_open(NULL, NULL, &other, NULL));
	assert_refused(ptd_query_new(NULL, &none));
	assert_true(!other && !none && !ptd_query_error(NULL));
	assert_refused(ptd_query_new(recording, NULL));
	assert_refused(ptd_info(NULL, room, 8));
	assert_refused(ptd_info(recording, NULL, 8));
	assert_refused(ptd_info(recording, room, 0));
	assert_refused(ptd_event(recording, 3, room, 8));
	assert_refused(ptd_thread(recording, 0, room, 8));
	assert_refused(ptd_function(recording, 1, room, 8));
	assert_refused(ptd_function(NULL, PTD_NO_FUNCTION, room, 8));
	assert_refused(ptd_source(recording, PTD_NO_FUNCTION, 0, 8, stop, fixture));
	assert_refused(ptd_query_set(NULL, "inline", NULL));
	assert_refused(ptd_query_time(NULL, 0, 1));
	assert_refused(ptd_index(NULL));
	assert_refused(ptd_export(query, NULL, stop, fixture));
	assert_refused(ptd_total(NULL, 0, room, 8));
	assert_refused(ptd_quality(query, NULL, 8));
	for (enum question question = 0; question < QUESTION_COUNT; question++) {
		assert_refused(ask(question, NULL, 8, stop, fixture));
		assert_refused(ask(question, query, 8, NULL, NULL));
	}
	assert_refused(ptd_profile(query, 0, stop, fixture));
	assert_refused(ptd_profile(query, SIZE_MAX, stop, fixture));
	assert_int_equal(ptd_quality(query, room, 8), PTD_ERR_NO_DATA);
	assert_int_equal(ptd_total(query, 0, room, 8), PTD_ERR_NO_DATA);
	ptd_query_progress(NULL, NULL, NULL);
	ptd_cancel(NULL);
	ptd_query_free(NULL);
	ptd_close(NULL);
	assert_int_equal(instructions_of(query), INSTRUCTIONS);
}

static void a_filter_is_never_dropped(void **state)
{
	struct fixture *fixture = *state;

	assert_refused(ptd_query_time(fixture->query, 2, 1));
	assert_refused(ptd_query_set(fixture->query, "tid", "4002"));
	assert_refused(ptd_profile(fixture->query, 8, stop, fixture));
	assert_non_null(strstr(ptd_query_error(fixture->query)->message, "window"));
}

static void values_are_copied(void **state)
{
	struct fixture *fixture = *state;
	char name[] = "swap";

	assert_int_equal(ptd_query_set(fixture->query, "callers", name), PTD_OK);
	name[0] = 'x';
	assert_int_equal(ptd_call_tree(fixture->query, 8, count_call, fixture), PTD_OK);
}

static int ask_again(void *context, const void *items, size_t count)
{
	struct fixture *fixture = context;

	assert_refused(ptd_profile(fixture->query, 8, stop, fixture));
	return count_call(fixture, items, count);
}

static int change_query(void *fixture, const void *items, size_t count)
{
	assert_refused(ptd_query_set(((struct fixture *)fixture)->query, "tid", "4002"));
	return 0;
}

static void a_callback_cannot_disturb_its_question(void **state)
{
	struct fixture *fixture = *state;

	assert_int_equal(ptd_samples(fixture->query, 8, ask_again, fixture), PTD_OK);
	assert_true(fixture->calls > 1);
	assert_refused(ptd_samples(fixture->query, 8, change_query, fixture));
}

static void *use_a_recording(void *argument)
{
	struct fixture *fixture = argument;

	fixture->recording = open_demo();
	fixture->status = ptd_query_new(fixture->recording, &fixture->query) ||
			  ptd_query_set(fixture->query, "tid", "4002") ||
			  ptd_query_set(fixture->query, "sort", "symbol,srcline") ||
			  ptd_index(fixture->query);
	for (enum question question = 0; question < QUESTION_COUNT; question++)
		fixture->status |= ask(question, fixture->query, 8, count_call, fixture);
	fixture->status |= instructions_of(fixture->query) != INSTRUCTIONS_OF_4002;
	ptd_query_free(fixture->query);
	ptd_close(fixture->recording);
	return NULL;
}

static void two_threads_use_two_recordings(void **state)
{
	struct fixture users[2] = { 0 };
	pthread_t threads[2];

	for (size_t i = 0; i < 2; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, use_a_recording, &users[i]), 0);
	for (size_t i = 0; i < 2; i++) {
		pthread_join(threads[i], NULL);
		assert_int_equal(users[i].status, 0);
	}
}

#define WITH_DEMO(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		/* First, while nothing that a process does only once has been done. */
		cmocka_unit_test(two_threads_use_two_recordings),
		cmocka_unit_test(released_structs_keep_their_layout),
		WITH_DEMO(a_callback_stops_one_question),
		WITH_DEMO(another_thread_cancels_a_query_for_good),
		WITH_DEMO(arrays_have_the_callers_size),
		WITH_DEMO(a_struct_has_the_callers_size),
		WITH_DEMO(wrong_arguments_are_refused),
		WITH_DEMO(a_filter_is_never_dropped),
		WITH_DEMO(values_are_copied),
		WITH_DEMO(a_callback_cannot_disturb_its_question),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
