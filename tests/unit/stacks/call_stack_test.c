#include "decoder/stacks/call_stack.h"

#include "base/text.h"
#include "decoder/image/elf/landing_pad.h"
#include "tests/unit/support/test.h"

/* The function named by the letter L lies at L * 0x100. Those from 'w' on are the kernel's. */
struct rig {
	struct stack_observer observer;
	struct stack_setup setup;
	struct call_stack stack;
	struct function functions[128];
	long open;
};

/* Stands in for the library's, as these functions are in no binary. */
bool image_landing_pad(struct image *image, uint64_t offset, uint64_t *pad)
{
	return false;
}

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	CONTAINER_OF(observer, struct rig, observer)->open++;
}

static void leave(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_exit how)
{
	CONTAINER_OF(observer, struct rig, observer)->open--;
}

static struct code_site site(char name, unsigned offset)
{
	uint64_t address = name * 0x100 + offset;

	return (struct code_site){ address, address };
}

static struct code_point point(struct rig *rig, char name, unsigned offset)
{
	uint64_t address = site(name, offset).address;

	return (struct code_point){ &rig->functions[(int)name], address, address, ROLE_ORDINARY,
				    !offset };
}

static void resume(struct rig *rig, char name, unsigned offset)
{
	struct code_point at = point(rig, name, offset);

	call_stack_resume(&rig->stack, &at);
}

/* Every branch is made from offset 8 of the top function. */
static void branch(struct rig *rig, enum branch_kind kind, char name, unsigned offset)
{
	char from = (char)(call_stack_top(&rig->stack)->function - rig->functions);
	struct code_point to = point(rig, name, offset);

	call_stack_branch(&rig->stack, kind, site(from, 8), &to);
}

static int set_up(void **state)
{
	struct rig *rig = *state = calloc(1, sizeof(*rig));

	rig->observer = (struct stack_observer){ enter, leave };
	rig->setup = (struct stack_setup){ &rig->observer, 'w' * 0x100 };
	rig->stack.setup = &rig->setup;
	resume(rig, 'a', 4);
	branch(rig, BRANCH_CALL, 'b', 0);
	branch(rig, BRANCH_CALL, 'c', 0);
	return 0;
}

/* Every frame that was entered must be left. */
static int tear_down(void **state)
{
	struct rig *rig = *state;

	call_stack_end(&rig->stack);

	bool is_unbalanced = rig->open != 0;

	call_stack_deinit(&rig->stack);
	free(rig);
	return is_unbalanced;
}

/* A hole is '.', and a frame that is presumed is a capital. */
static void assert_stack(const struct rig *rig, const char *expected)
{
	struct text found = { 0 };

	for (size_t i = 0; i < rig->stack.frames.count; i++) {
		const struct function *function = rig->stack.frames.items[i].function;
		int shift = i < rig->stack.presumed ? 'A' - 'a' : 0;

		text_add_char(&found, function ? (char)(function - rig->functions + shift) : '.');
	}
	assert_string_equal(text_string(&found), expected);
	text_deinit(&found);
}

static void callers_are_learnt_from_returns(void **state)
{
	branch(*state, BRANCH_RETURN, 'b', 8);
	branch(*state, BRANCH_RETURN, 'a', 8);
	branch(*state, BRANCH_RETURN, 'm', 8);
	assert_stack(*state, ".m");
}

static void frames_are_presumed_until_a_return_confirms_them(void **state)
{
	struct rig *rig = *state;

	call_stack_suspend(&rig->stack, ABSENCE_GAP, site('c', 2));
	resume(rig, 'e', 4);
	assert_stack(rig, ".ABC.e");
	branch(rig, BRANCH_RETURN, 'd', 8);
	assert_stack(rig, ".ABC.d");
	branch(rig, BRANCH_RETURN, 'b', 8);
	assert_stack(rig, ".Ab");
}

static void a_return_from_missing_code_leaves_no_doubt(void **state)
{
	struct rig *rig = *state;

	call_stack_suspend(&rig->stack, ABSENCE_NO_CODE, site('c', 0));
	resume(rig, 'b', 8);
	assert_stack(rig, ".ab");
}

static void a_signal_comes_on_the_way_out_of_the_kernel(void **state)
{
	branch(*state, BRANCH_INTERRUPT, 'x', 0);
	branch(*state, BRANCH_CALL, 'y', 0);
	branch(*state, BRANCH_FAR_RETURN, 'h', 0);
	assert_stack(*state, ".abch");
	branch(*state, BRANCH_RETURN, 'r', 0);
	branch(*state, BRANCH_SYSCALL, 'x', 0);
	branch(*state, BRANCH_FAR_RETURN, 'c', 8);
	assert_stack(*state, ".abc");
}

/* Go preempts so: after the handler, p runs as if c had called it. */
static void a_signal_handler_may_forge_a_call(void **state)
{
	branch(*state, BRANCH_INTERRUPT, 'x', 0);
	branch(*state, BRANCH_FAR_RETURN, 'h', 0);
	branch(*state, BRANCH_RETURN, 'r', 0);
	branch(*state, BRANCH_SYSCALL, 'x', 0);
	branch(*state, BRANCH_FAR_RETURN, 'p', 0);
	assert_stack(*state, ".abcp");
	branch(*state, BRANCH_RETURN, 'c', 8);
	assert_stack(*state, ".abc");
}

/* As Boost.Context does it, with c as the switch. */
static void coroutines_may_switch_by_jumps(void **state)
{
	branch(*state, BRANCH_INDIRECT_JUMP, 'k', 0);
	for (int turn = 0; turn < 3; turn++) {
		branch(*state, BRANCH_CALL, 'c', 0);
		branch(*state, BRANCH_INDIRECT_JUMP, 'b', 8);
		assert_stack(*state, ".ab");
		branch(*state, BRANCH_CALL, 'c', 0);
		branch(*state, BRANCH_INDIRECT_JUMP, 'k', 8);
		assert_stack(*state, ".k");
	}
}

/* Whether the stack can carry an upper part in which a thunk returns to these two places. */
static bool carries_retpolines(struct rig *rig, struct code_point one, struct code_point other)
{
	struct rig upper = { { enter, leave },
			     { &upper.observer, rig->setup.kernel_start },
			     { &upper.setup } };
	struct code_point thunk = point(rig, 't', 0), targets[] = { one, other };
	struct stack_demands demands = { 0 };
	struct call_frame base = { call_stack_top(&rig->stack)->function };

	thunk.role = ROLE_STUB;
	assert_true(vector_push(&upper.stack.frames, base));
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		assert_true(call_stack_branch_above_base(&upper.stack, BRANCH_CALL, site('k', 8),
							 &thunk, &demands));
		assert_true(call_stack_branch_above_base(&upper.stack, BRANCH_RETPOLINE_CALL,
							 site('t', 5), &thunk, &demands));
		assert_true(call_stack_branch_above_base(&upper.stack, BRANCH_RETURN, site('t', 9),
							 &targets[i], &demands));
	}
	call_stack_deinit(&upper.stack);
	return call_stack_can_carry(&rig->stack, &base, &demands);
}

static void a_parked_stack_only_bars_retpolines_that_may_switch_to_it(void **state)
{
	struct rig *rig = *state;

	branch(rig, BRANCH_RETURN, 'k', 0);
	assert_stack(rig, ".k");
	assert_true(carries_retpolines(rig, point(rig, 'x', 0), point(rig, 'y', 0)));
	assert_true(carries_retpolines(rig, point(rig, 'a', 0), point(rig, 'a', 4)));
	assert_false(carries_retpolines(rig, point(rig, 'x', 0), point(rig, 'b', 8)));
	assert_false(carries_retpolines(rig, point(rig, 'a', 8), point(rig, 'a', 0)));
}

static void any_branches_leave_the_stack_sound(void **state)
{
	struct rig *rig = *state;
	unsigned seed = 1;

	for (int i = 0; i < 200000; i++) {
		char name = (char)('q' + rand_r(&seed) % 9);
		unsigned offset = rand_r(&seed) % 3 * 4, kind = rand_r(&seed) % (BRANCH_ABORT + 2);

		if (kind <= BRANCH_ABORT) {
			branch(rig, kind, name, offset);
		} else {
			call_stack_suspend(&rig->stack, 1 + rand_r(&seed) % ABSENCE_GAP,
					   site('q', 4));
			resume(rig, name, offset);
		}
		assert_in_range(rig->stack.frames.count, 2, MOST_FRAMES);
		assert_int_equal(rig->open, rig->stack.frames.count);
		assert_non_null(call_stack_top(&rig->stack)->function);
		assert_true(rig->stack.presumed <= rig->stack.frames.count);
	}
}

#define TEST_ON_ABC(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST_ON_ABC(callers_are_learnt_from_returns),
		TEST_ON_ABC(frames_are_presumed_until_a_return_confirms_them),
		TEST_ON_ABC(a_return_from_missing_code_leaves_no_doubt),
		TEST_ON_ABC(a_signal_comes_on_the_way_out_of_the_kernel),
		TEST_ON_ABC(a_signal_handler_may_forge_a_call),
		TEST_ON_ABC(coroutines_may_switch_by_jumps),
		TEST_ON_ABC(a_parked_stack_only_bars_retpolines_that_may_switch_to_it),
		TEST_ON_ABC(any_branches_leave_the_stack_sound),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
