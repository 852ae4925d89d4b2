#include "tests/unit/samples/recording.h"

enum { SP = 0x7000 };

/* The words of `stack` lie at SP and up. */
static void sample_with(uint64_t mask, struct words registers, struct words stack)
{
	r.b.attrs[0].sample_type |=
		PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	r.b.attrs[0].sample_regs_user = mask;
	add_sample((struct sample_spec){ .registers = registers, .stack = stack });
}

static void sample(const char *ip, uint64_t rbx, uint64_t rbp, struct words stack)
{
	sample_with(BIT(1) | BIT(6) | BIT(7) | BIT(8),
		    WORDS(PERF_SAMPLE_REGS_ABI_64, rbx, rbp, SP, at(ip)), stack);
}

static void a_stack_unwinds_to_its_start(void **state)
{
	sample("g+4", 0, 0, WORDS(0, at("f+6"), 0, at("main+2"), 0, at("_start+2"), 0xbad));
	assert_perfs_last_stack("g+4 f+5 main+1 _start+1");
	assert_last_stack("g+4 f+6 main+2 _start+2");
	assert_int_equal(r.stacks.frames[FRAME_UNWOUND], 3);
}

static void the_end_of_the_copy_cuts_it_short(void **state)
{
	sample("g+4", 0, 0, WORDS(0, at("f+6"), 0));
	assert_last_stack("g+4 f+6 | copy_size");
}

static void saved_registers_are_restored(void **state)
{
	sample("saves_rbx+1", 0xbad, 0, WORDS(SP + 24, at("framed_by_rbx+2"), 0, at("_start+2")));
	assert_last_stack("saves_rbx+1 framed_by_rbx+2 _start+2");
}

static void registers_that_are_not_saved_keep_their_values(void **state)
{
	sample("f", SP + 24, 0, WORDS(0, at("framed_by_rbx+2"), 0, at("_start+2")));
	assert_last_stack("f+0 framed_by_rbx+2 _start+2");
	sample("saves_rbx+2", SP + 16, 0, WORDS(at("framed_by_rbx+2"), 0, at("_start+2")));
	assert_last_stack("saves_rbx+2 framed_by_rbx+2 _start+2");
}

static void expressions_are_evaluated(void **state)
{
	sample("stub+10", 0, 0, WORDS(at("_start+2"), 0xbad));
	assert_last_stack("stub+10 _start+2");
	sample("stub+11", 0, 0, WORDS(0xbad, at("_start+2")));
	assert_last_stack("stub+11 _start+2");
}

static void a_signal_interrupts_and_does_not_call(void **state)
{
	sample("g", 0, 0, WORDS(0, at("sigreturn+1"), SP + 32, at("f"), 0, at("_start+2")));
	assert_last_stack("g+0 sigreturn+1 f+0 _start+2");
	assert_perfs_last_stack("g+0 sigreturn+0 f+0 _start+1");
}

static void a_frame_pointer_is_only_a_guess(void **state)
{
	sample("no_rules", 0, SP + 8, WORDS(0, 0, at("f+2"), 0, at("_start+2")));
	assert_last_stack("no_rules+0 f+2? _start+2");
	assert_perfs_last_stack("no_rules+0 | no_unwind_rules");
	sample("no_rules", 0, SP, WORDS(0, 0xbad));
	assert_last_stack("no_rules+0 | no_unwind_rules");
}

static void perf_shows_no_frame_at_address_0(void **state)
{
	sample_with(BIT(7) | BIT(8), WORDS(PERF_SAMPLE_REGS_ABI_64, SP, 0), WORDS(0));
	assert_last_stack("0 | no_unwind_rules");
	assert_perfs_last_stack(" | no_unwind_rules");
}

static void a_stack_that_leads_in_circles_ends(void **state)
{
	sample("framed_by_rbx", SP, 0, WORDS(at("framed_by_rbx+2")));
	assert_last_stack("framed_by_rbx+0 framed_by_rbx+2 | no_unwind_rules");
	sample("sigreturn+1", 0, 0, WORDS(SP, at("sigreturn+1")));
	assert_last_stack("sigreturn+1 | no_unwind_rules");
}

static void i386_has_words_of_four_bytes(void **state)
{
	run_program_for("i386");
	sample_with(BIT(6) | BIT(7) | BIT(8),
		    WORDS(PERF_SAMPLE_REGS_ABI_32, SP + 8, SP, at("leaf")),
		    WORDS(at("middle+5"), at("_start+5") << 32));
	assert_last_stack("leaf+0 middle+5 _start+5");
}

static void arm64_has_a_link_register_and_signed_addresses(void **state)
{
	wire_counted_string(perf_builder_feature(&r.b, PERF_FEATURE_ARCH), "aarch64");
	run_program_for("aarch64");
	sample_with(BIT(29) | BIT(30) | BIT(31) | BIT(32),
		    WORDS(PERF_SAMPLE_REGS_ABI_64, SP + 16, at("middle+4"), SP, at("leaf")),
		    WORDS(0, 0, 0, at("_start+4") | 0x2aull << 48));
	assert_last_stack("leaf+0 middle+4 _start+4");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RECORDING_TEST(a_stack_unwinds_to_its_start),
		RECORDING_TEST(the_end_of_the_copy_cuts_it_short),
		RECORDING_TEST(saved_registers_are_restored),
		RECORDING_TEST(registers_that_are_not_saved_keep_their_values),
		RECORDING_TEST(expressions_are_evaluated),
		RECORDING_TEST(a_signal_interrupts_and_does_not_call),
		RECORDING_TEST(a_frame_pointer_is_only_a_guess),
		RECORDING_TEST(perf_shows_no_frame_at_address_0),
		RECORDING_TEST(a_stack_that_leads_in_circles_ends),
		RECORDING_TEST(i386_has_words_of_four_bytes),
		RECORDING_TEST(arm64_has_a_link_register_and_signed_addresses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
