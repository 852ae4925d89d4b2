#include "tests/unit/samples/recording.h"

#define NO_INDEX UINT64_MAX

/* System-wide, unless a test says otherwise. */
static void use_lbr(const char *depth)
{
	r.b.attrs[0].sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK;
	r.b.attrs[0].branch_sample_type = 0x2c801;
	if (!depth)
		return;

	struct wire *caps = perf_builder_feature(&r.b, PERF_FEATURE_CPU_PMU_CAPS);

	wire_u32(caps, 1);
	wire_counted_string(caps, "branches");
	wire_counted_string(caps, depth);
}

static void bind_to_thread(void)
{
	perf_builder_begin(&r.b, PERF_RECORD_ID_INDEX, 0);
	wire_list(&r.b.records, 8, 1, PERF_BUILDER_FIRST_ID, 0, 0, PID);
	perf_builder_end_bare(&r.b);
}

static void sample_on(int32_t tid, int32_t cpu, const char *ip, uint64_t hw_index, const char *lbr)
{
	add_sample((struct sample_spec){ .ip = at(ip),
					 .tid = tid,
					 .cpu = cpu,
					 .chain = WORDS(PERF_CONTEXT_USER, at(ip), 0xbad),
					 .hw_index = hw_index,
					 .lbr = lbr });
}

static void sample(const char *ip, uint64_t hw_index, const char *lbr)
{
	sample_on(PID, 0, ip, hw_index, lbr);
}

static void switch_in(void)
{
	add_record(PERF_RECORD_SWITCH_CPU_WIDE, 0, WORDS(0));
}

static void leaf_is_the_ip_and_not_the_entry_point(void **state)
{
	use_lbr("16");
	sample("h+32", 2, "g+8>h f+4>g main+10>f");
	assert_last_stack("h+32 g+8 f+4 main+10");
	assert_perfs_last_stack("h+0 g+8 f+4 main+10");
}

static void plain_branches_are_no_stack(void **state)
{
	use_lbr("16");
	r.b.attrs[0].branch_sample_type &= ~PERF_SAMPLE_BRANCH_CALL_STACK;
	add_sample(
		(struct sample_spec){ .ip = at("h+32"),
				      .chain = WORDS(PERF_CONTEXT_USER, at("h+32"), at("main+2")),
				      .lbr = "g+8>h f+4>g main+10>f" });
	decode();
	assert_string_equal(stack_of(0), "h+32 main+2");
	assert_int_equal(r.out.items[0].branch_count, 3);
	assert_int_equal(r.out.items[0].branch.from.offset, at("g+8") - LOAD_ADDRESS);
	assert_ptr_equal(r.out.items[0].branch.to.image, r.image);
}

static void kernel_frames_come_first(void **state)
{
	use_lbr("16");
	add_sample((struct sample_spec){
		.ip = 0xc1,
		.misc = PERF_CPUMODE_KERNEL,
		.chain = WORDS(PERF_CONTEXT_KERNEL, 0xc1, 0xc2, PERF_CONTEXT_USER, at("main+6")) });
	assert_last_stack("c1 c2 main+6");
	assert_perfs_last_stack("c1 c2 main+6");
}

static void kernel_threads_have_no_use_for_the_lbr(void **state)
{
	use_lbr("16");
	add_sample((struct sample_spec){ .ip = 0xc1,
					 .misc = PERF_CPUMODE_KERNEL,
					 .chain = WORDS(PERF_CONTEXT_KERNEL, 0xc1, 0xc2),
					 .lbr = "f+4>g" });
	assert_last_stack("c1 c2");
	assert_perfs_last_stack("c1 c2");
}

static void overflow_the_ring(const char *depth, uint64_t first, uint64_t second)
{
	use_lbr(depth);
	bind_to_thread();
	sample("c5", first, "c4>c5 c3>c4 c2>c3 main>c2");
	sample("c7", second, "c6>c7 c5>c6 c4>c5 c3>c4");
}

static void overlapping_rings_are_stitched(void **state)
{
	overflow_the_ring("4", 3, 1);
	assert_perfs_last_stack("c7+0 c6+0 c5+0 c4+0 c3+0 c2+0~ main+0~");
	assert_last_stack("c7+0 c6+0 c5+0 c4+0 c3+0 c2+0~ main+0~");
	assert_int_equal(r.stacks.frames[FRAME_STITCHED], 2);

	/* The ring is not full after returns, and still lacks the same frames. */
	sample("c4+2", 2, "c3>c4");
	assert_last_stack("c4+2 c3+0 c2+0~ main+0~");
}

static void rings_that_differ_are_not_stitched(void **state)
{
	use_lbr("4");
	bind_to_thread();
	sample("c5", 3, "c4>c5 c3>c4 c2>c3 main>c2");
	sample("c7", 1, "c6>c7 c5>c6 c4>c5 g>c4");
	assert_last_stack("c7+0 c6+0 c5+0 c4+0 g+0 | lbr_depth");
	assert_perfs_last_stack("c7+0 c6+0 c5+0 c4+0 g+0 | lbr_depth");
}

static void an_overlap_of_the_newest_entry_escapes_only_perf(void **state)
{
	use_lbr("4");
	bind_to_thread();
	sample("c3", 1, "c2>c3 main>c2");
	sample("c6", 0, "c5>c6 c4>c5 c3>c4 c2>c3");
	assert_last_stack("c6+0 c5+0 c4+0 c3+0 c2+0 main+0~");
	assert_perfs_last_stack("c6+0 c5+0 c4+0 c3+0 c2+0 | lbr_depth");
}

static void no_index_means_no_stitching(void **state)
{
	overflow_the_ring("4", NO_INDEX, NO_INDEX);
	assert_last_stack("c7+0 c6+0 c5+0 c4+0 c3+0 c2+0? main+0?");
}

static void an_index_that_is_always_0_is_not_trusted(void **state)
{
	use_lbr("16");
	bind_to_thread();
	sample("G", 0, "F>G A>F main>A");
	sample("G", 0, "F>G");
	assert_last_stack("G+0 F+0");

	sample("G", 2, "F>G A>F main>A");
	sample("G", 2, "F>G");
	assert_last_stack("G+0 F+0 A+0~ main+0~");
}

static void no_depth_means_no_stitching(void **state)
{
	overflow_the_ring(NULL, 3, 1);
	assert_last_stack("c7+0 c6+0 c5+0 c4+0 c3+0");
	assert_perfs_last_stack("c7+0 c6+0 c5+0 c4+0 c3+0");
}

static void a_chain_follows_its_thread_and_no_other(void **state)
{
	use_lbr("16");
	sample("h+2", 2, "g+8>h f+4>g main+10>f");
	sample_on(PID + 1, 0, "h+2", 2, "g+8>h");
	switch_in();
	sample_on(PID, 1, "h+4", 9, "g+6>h");
	decode();
	assert_string_equal(stack_of(1), "h+2 g+8 | lbr_wiped");
	assert_string_equal(stack_of(2), "h+4 g+6 f+4? main+10?");
	assert_int_equal(r.stacks.frames[FRAME_INFERRED], 2);
	assert_int_equal(stack_quality_cut_short(&r.stacks), 1);
}

/* The truth may be main > B > F, and nothing can tell. */
static void a_guess_never_loses_its_label(void **state)
{
	use_lbr("16");
	sample("F", 1, "A>F main>A");
	switch_in();
	sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0 A+0? main+0?");
	sample("G+2", 5, "F>G");
	assert_last_stack("G+2 F+0 A+0? main+0?");
}

static void recursion_across_a_switch_is_not_guessed(void **state)
{
	use_lbr("16");
	sample("F", 2, "A>F F+2>A main>F");
	switch_in();
	sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0 | lbr_wiped");
}

static void the_index_settles_recursion_between_switches(void **state)
{
	use_lbr("16");
	sample("A", 1, "F+2>A main>F");
	switch_in();
	sample("F", 7, "A>F");
	sample("F+4", 5, "");
	assert_last_stack("F+4 main+0?");
}

static void earlier_callers_bridge_to_the_last_chain(void **state)
{
	use_lbr("16");
	sample("h", 2, "g+8>h f+4>g main+10>f");
	sample("f+6", 0, "main+10>f");
	switch_in();
	sample("h+2", 9, "");
	assert_last_stack("h+2 g+8? f+4? main+10?");
}

static void a_caller_that_keeps_changing_is_not_guessed(void **state)
{
	use_lbr("16");
	for (int i = 0; i < 6; i++)
		sample("F", 1, i % 2 ? "A>F main>A" : "B>F main+2>B");
	switch_in();
	sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0 | lbr_wiped");
}

static void the_callers_of_a_function_once_seen_to_recur_are_not_guessed(void **state)
{
	use_lbr("16");
	sample("F", 1, "A>F F+2>A");
	switch_in();
	sample("G", 5, "A+2>G");
	assert_last_stack("G+0 A+2 | lbr_wiped");
}

static void a_caller_from_long_ago_is_shown_only_for_a_while(void **state)
{
	use_lbr("16");
	sample("F", 1, "A>F main>A");
	for (int i = 0; i < 20; i++)
		sample("B", 0, "main+2>B");
	switch_in();
	sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0 A+0? main+0?");
	for (int i = 0; i < 10; i++)
		sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0 | lbr_wiped");
}

static void exec_again(void)
{
	perf_builder_begin(&r.b, PERF_RECORD_COMM, PERF_MISC_COMM_EXEC);
	wire_list(&r.b.records, 4, PID, PID);
	wire_string(&r.b.records, "again");
	perf_builder_end(&r.b, next_origin(0, 0));
	map_file(r.program);
}

static void exit_thread(void)
{
	add_record(PERF_RECORD_EXIT, 0, WORDS(PID, PID, r.time + 1));
}

static void lose_records(void)
{
	add_record(PERF_RECORD_LOST, 0, WORDS(PERF_BUILDER_FIRST_ID, 1));
}

static void wait_a_minute(void)
{
	r.time += 60000000000;
}

static void the_chain_is_dropped_when_it_is_out_of_date(void **state)
{
	void (*const events[])(void) = { exec_again, lose_records, wait_a_minute, exit_thread };

	use_lbr("16");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		sample("F", 1, "A>F main>A");
		events[i]();
		switch_in();
		sample("G", 5, "F>G");
		assert_last_stack("G+0 F+0 | lbr_wiped");
	}
}

static void frames_whose_code_was_replaced_are_dropped(void **state)
{
	use_lbr("16");
	sample("F", 1, "A>F main>A");
	perf_builder_begin(&r.b, PERF_RECORD_MMAP, PERF_CPUMODE_USER);
	wire_list(&r.b.records, 4, PID, PID);
	wire_list(&r.b.records, 8, at("main"), 8, 0);
	wire_string(&r.b.records, "/no/such/library");
	perf_builder_end(&r.b, next_origin(0, 0));
	switch_in();
	sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0 A+0? | lbr_wiped");
}

static void a_threads_own_shallow_stack_is_left_alone(void **state)
{
	use_lbr("16");
	bind_to_thread();
	sample("F", 1, "A>F main>A");
	switch_in();
	sample("G", 5, "F>G");
	assert_last_stack("G+0 F+0");
}

static void dead_entries_are_flagged_and_not_passed_on(void **state)
{
	use_lbr("16");
	sample("g", 2, "main+2>g main>f _start>main");
	assert_last_stack("g+0 main+2 main+0! _start+0");
	assert_int_equal(r.stacks.doubtful_frames, 1);
	switch_in();
	sample("h", 5, "g>h");
	assert_last_stack("h+0 g+0 main+2? _start+0?");
}

static void links_and_sites_are_held_against_the_code(void **state)
{
	static const char *const cases[][2] = {
		{ "main>jumps_to_f", "f+0 main+0" },
		{ "main>jumps_anywhere", "f+0 main+0" },
		{ "main>longjmp", "f+0 main+0!" },
		{ "main>g", "f+0 main+0!" },
		{ "main+1>f", "f+0 main+1!" },
		{ "calls_f>f main>calls_f", "f+0 calls_f+0 main+0" },
		{ "calls_f>jumps_to_f main>calls_f", "f+0 calls_f+0! main+0" },
	};

	use_lbr("16");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		sample("f", NO_INDEX, cases[i][0]);
		assert_last_stack(cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RECORDING_TEST(leaf_is_the_ip_and_not_the_entry_point),
		RECORDING_TEST(plain_branches_are_no_stack),
		RECORDING_TEST(kernel_frames_come_first),
		RECORDING_TEST(kernel_threads_have_no_use_for_the_lbr),
		RECORDING_TEST(overlapping_rings_are_stitched),
		RECORDING_TEST(rings_that_differ_are_not_stitched),
		RECORDING_TEST(an_overlap_of_the_newest_entry_escapes_only_perf),
		RECORDING_TEST(no_index_means_no_stitching),
		RECORDING_TEST(an_index_that_is_always_0_is_not_trusted),
		RECORDING_TEST(no_depth_means_no_stitching),
		RECORDING_TEST(a_chain_follows_its_thread_and_no_other),
		RECORDING_TEST(a_guess_never_loses_its_label),
		RECORDING_TEST(recursion_across_a_switch_is_not_guessed),
		RECORDING_TEST(the_index_settles_recursion_between_switches),
		RECORDING_TEST(earlier_callers_bridge_to_the_last_chain),
		RECORDING_TEST(a_caller_that_keeps_changing_is_not_guessed),
		RECORDING_TEST(the_callers_of_a_function_once_seen_to_recur_are_not_guessed),
		RECORDING_TEST(a_caller_from_long_ago_is_shown_only_for_a_while),
		RECORDING_TEST(the_chain_is_dropped_when_it_is_out_of_date),
		RECORDING_TEST(frames_whose_code_was_replaced_are_dropped),
		RECORDING_TEST(a_threads_own_shallow_stack_is_left_alone),
		RECORDING_TEST(dead_entries_are_flagged_and_not_passed_on),
		RECORDING_TEST(links_and_sites_are_held_against_the_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
