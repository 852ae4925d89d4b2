#include "decoder/queue/sync_switch.h"

#include "tests/unit/support/test.h"

enum { A = 1, B, C, NOBODY = 0, UNKNOWN_TASK = -1 };

enum input { SWITCH_POINT, TRACE_ENDS, MARKER, TRACE_BEGINS, ANNOUNCE_C, SWITCH_IN_C };

static struct task_id task(int32_t tid)
{
	return (struct task_id){ tid, tid };
}

static struct sync_switch machine(enum sync_state state, int32_t current, int32_t pending)
{
	return (struct sync_switch){ state, task(current), task(pending), pending != NOBODY };
}

static void feed(struct sync_switch *sync, enum input input)
{
	switch (input) {
	case SWITCH_POINT:
		sync_switch_pass_switch_point(sync);
		break;
	case TRACE_ENDS:
		sync_switch_trace_ends(sync);
		break;
	case MARKER:
		sync_switch_pass_marker(sync);
		break;
	case TRACE_BEGINS:
		sync_switch_trace_begins(sync);
		break;
	case ANNOUNCE_C:
		sync_switch_announce(sync, task(C));
		break;
	case SWITCH_IN_C:
		sync_switch_switch_in(sync, task(C));
	}
}

static void assert_machine(struct sync_switch sync, enum sync_state state, int32_t current,
			   int32_t pending)
{
	assert_int_equal(sync.state, state);
	assert_int_equal(sync.current.tid, current);
	assert_int_equal(sync.has_pending ? sync.pending.tid : NOBODY, pending);
}

/* A is current before each. */
static const struct {
	enum sync_state state;
	int32_t pending;
	enum input input;
	enum sync_state next_state;
	int32_t next_current, next_pending;
} transitions[] = {
	{ SYNC_NOT_TRACING, B, SWITCH_POINT, SYNC_TRACING, B, NOBODY },
	{ SYNC_NOT_TRACING, B, TRACE_ENDS, SYNC_NOT_TRACING, A, B },
	{ SYNC_NOT_TRACING, B, MARKER, SYNC_UNKNOWN, A, B },
	{ SYNC_NOT_TRACING, B, TRACE_BEGINS, SYNC_UNKNOWN, A, B },
	{ SYNC_NOT_TRACING, B, ANNOUNCE_C, SYNC_NOT_TRACING, C, NOBODY },
	{ SYNC_NOT_TRACING, B, SWITCH_IN_C, SYNC_NOT_TRACING, C, NOBODY },
	{ SYNC_UNKNOWN, B, SWITCH_POINT, SYNC_TRACING, B, NOBODY },
	{ SYNC_UNKNOWN, NOBODY, SWITCH_POINT, SYNC_TRACING, A, NOBODY },
	{ SYNC_UNKNOWN, NOBODY, TRACE_ENDS, SYNC_NOT_TRACING, A, NOBODY },
	{ SYNC_UNKNOWN, NOBODY, MARKER, SYNC_TRACING, A, NOBODY },
	{ SYNC_UNKNOWN, NOBODY, ANNOUNCE_C, SYNC_EXPECTING_IP, A, C },
	{ SYNC_UNKNOWN, NOBODY, SWITCH_IN_C, SYNC_UNKNOWN, C, NOBODY },
	{ SYNC_TRACING, NOBODY, SWITCH_POINT, SYNC_EXPECTING_EVENT, A, NOBODY },
	{ SYNC_TRACING, NOBODY, TRACE_ENDS, SYNC_NOT_TRACING, A, NOBODY },
	{ SYNC_TRACING, NOBODY, MARKER, SYNC_TRACING, A, NOBODY },
	{ SYNC_TRACING, NOBODY, ANNOUNCE_C, SYNC_EXPECTING_IP, A, C },
	{ SYNC_TRACING, NOBODY, SWITCH_IN_C, SYNC_TRACING, C, NOBODY },
	{ SYNC_EXPECTING_EVENT, NOBODY, ANNOUNCE_C, SYNC_TRACING, C, NOBODY },
	{ SYNC_EXPECTING_EVENT, NOBODY, SWITCH_IN_C, SYNC_TRACING, C, NOBODY },
	{ SYNC_EXPECTING_IP, B, SWITCH_POINT, SYNC_TRACING, B, NOBODY },
	{ SYNC_EXPECTING_IP, B, TRACE_ENDS, SYNC_NOT_TRACING, A, B },
	{ SYNC_EXPECTING_IP, B, MARKER, SYNC_EXPECTING_IP, A, B },
	{ SYNC_EXPECTING_IP, B, ANNOUNCE_C, SYNC_EXPECTING_IP, C, NOBODY },
	{ SYNC_EXPECTING_IP, B, SWITCH_IN_C, SYNC_TRACING, C, NOBODY },
	{ SYNC_OFF, NOBODY, SWITCH_POINT, SYNC_OFF, A, NOBODY },
	{ SYNC_OFF, NOBODY, TRACE_ENDS, SYNC_OFF, A, NOBODY },
	{ SYNC_OFF, NOBODY, TRACE_BEGINS, SYNC_OFF, A, NOBODY },
	{ SYNC_OFF, NOBODY, ANNOUNCE_C, SYNC_OFF, C, NOBODY },
	{ SYNC_OFF, NOBODY, SWITCH_IN_C, SYNC_OFF, C, NOBODY },
};

static void each_state_takes_each_input_as_the_table_says(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++) {
		struct sync_switch sync = machine(transitions[i].state, A, transitions[i].pending);

		feed(&sync, transitions[i].input);
		assert_machine(sync, transitions[i].next_state, transitions[i].next_current,
			       transitions[i].next_pending);
	}
}

static void turning_off_commits_and_arming_starts_from_unknown(void **state)
{
	struct sync_switch sync = machine(SYNC_EXPECTING_IP, A, B);

	sync_switch_arm(&sync, true);
	assert_machine(sync, SYNC_EXPECTING_IP, A, B);
	sync_switch_turn_off(&sync);
	assert_machine(sync, SYNC_OFF, B, NOBODY);
	sync_switch_arm(&sync, true);
	assert_machine(sync, SYNC_UNKNOWN, B, NOBODY);
}

static void a_parked_queue_goes_on_when_the_records_end(void **state)
{
	struct sync_switch sync = machine(SYNC_EXPECTING_EVENT, A, NOBODY);

	sync_switch_give_up_waiting(&sync);
	assert_machine(sync, SYNC_TRACING, UNKNOWN_TASK, NOBODY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_state_takes_each_input_as_the_table_says),
		cmocka_unit_test(turning_off_commits_and_arming_starts_from_unknown),
		cmocka_unit_test(a_parked_queue_goes_on_when_the_records_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
