#include "tests/unit/samples/recording.h"

enum { FIRST_ID = PERF_BUILDER_FIRST_ID };

static void chain_sample(struct words chain)
{
	r.b.attrs[0].sample_type |= PERF_SAMPLE_CALLCHAIN;
	add_sample((struct sample_spec){ .ip = at("h+2"), .chain = chain });
}

static void a_sample_knows_who_where_and_when(void **state)
{
	r.b.attrs[0].sample_type |= PERF_SAMPLE_PERIOD;
	add_sample((struct sample_spec){ .ip = at("f+4"), .tid = 9, .cpu = 3, .period = 250 });
	map_file("/no/such/library");
	add_sample((struct sample_spec){ .ip = at("f+4") });
	add_sample((struct sample_spec){ .ip = at("f+4"), .misc = PERF_CPUMODE_GUEST_USER });
	decode();

	const struct sample *sample = &r.out.items[0].sample;

	assert_int_equal(r.out.items[0].tid, 9);
	assert_int_equal(sample->cpu, 3);
	assert_int_equal(sample->time, 2);
	assert_int_equal(sample->period, 250);
	assert_ptr_equal(sample->ip.image, r.image);
	assert_int_equal(sample->ip.offset, at("f+4") - LOAD_ADDRESS);
	assert_null(sample->stack);
	assert_string_equal(image_name(r.out.items[1].sample.ip.image), "/no/such/library");
	assert_null(r.out.items[2].sample.ip.image);
}

static void each_member_that_moved_gets_a_sample(void **state)
{
	r.b.attrs[0].sample_type |= PERF_SAMPLE_READ;
	r.b.attrs[0].read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	perf_builder_add_event(&r.b);
	add_sample((struct sample_spec){ .read = WORDS(2, 100, FIRST_ID, 30, FIRST_ID + 1) });
	add_sample((struct sample_spec){ .read = WORDS(2, 250, FIRST_ID, 30, FIRST_ID + 1) });
	add_sample((struct sample_spec){ .read = WORDS(2, 999, 12345, 35, FIRST_ID + 1) });
	decode();

	const uint64_t expected[][2] = { { 0, 100 }, { 1, 30 }, { 0, 150 }, { 1, 5 } };

	assert_int_equal(r.out.count, ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_int_equal(r.out.items[i].sample.event->index, expected[i][0]);
		assert_int_equal(r.out.items[i].sample.period, expected[i][1]);
	}
	assert_int_equal(r.quality.records, 3);
}

static void inherited_counters_are_kept_for_each_thread(void **state)
{
	r.b.attrs[0].sample_type |= PERF_SAMPLE_READ;
	r.b.attrs[0].read_format = PERF_FORMAT_ID;
	r.b.attrs[0].flags |= BIT(1);
	add_sample((struct sample_spec){ .tid = 8, .read = WORDS(100, FIRST_ID) });
	add_sample((struct sample_spec){ .tid = 9, .read = WORDS(130, FIRST_ID) });
	add_sample((struct sample_spec){ .tid = 8, .read = WORDS(210, FIRST_ID) });
	add_record(PERF_RECORD_FORK, 0, WORDS(PID * (BIT(32) + 1), 8 + PID * BIT(32), 0));
	add_sample((struct sample_spec){ .tid = 8, .read = WORDS(250, FIRST_ID) });
	decode();
	assert_int_equal(r.out.items[1].sample.period, 130);
	assert_int_equal(r.out.items[2].sample.period, 110);
	assert_int_equal(r.out.items[3].sample.period, 250);
}

static void only_samples_that_stand_alone_may_come_in_file_order(void **state)
{
	struct sampler_options adding = { .any_order = true };
	struct sampler_options with_stacks = { .any_order = true, .stacks = STACKS_REPAIRED };
	const struct perf_file *file = open_recording();

	assert_int_equal(sampler_record_order(file, &adding), PERF_FILE_ORDER);
	assert_int_equal(sampler_record_order(file, &with_stacks), PERF_TIME_ORDER);
	assert_int_equal(sampler_record_order(file, &(struct sampler_options){ 0 }),
			 PERF_TIME_ORDER);
	r.b.attrs[0].sample_type |= PERF_SAMPLE_READ;
	assert_int_equal(sampler_record_order(open_recording(), &adding), PERF_TIME_ORDER);
}

static void no_loss_is_counted_twice(void **state)
{
	r.b.attrs[0].read_format = PERF_FORMAT_LOST;
	add_record(PERF_RECORD_LOST, 0, WORDS(FIRST_ID, 30));
	add_record(PERF_RECORD_LOST, 0, WORDS(FIRST_ID, 10));
	add_record(PERF_RECORD_LOST_SAMPLES, 0, WORDS(2));
	add_record(PERF_RECORD_LOST_SAMPLES, PERF_MISC_LOST_SAMPLES_BPF, WORDS(500));
	add_record(PERF_RECORD_THROTTLE, 0, WORDS(0, FIRST_ID, FIRST_ID));
	perf_builder_begin(&r.b, PERF_RECORD_LOST_SAMPLES, 0);
	wire_u64(&r.b.records, 45);
	perf_builder_end(&r.b, (struct perf_origin){ 0 });
	decode();
	assert_int_equal(r.quality.lost_records, 45);
	assert_int_equal(r.quality.lost_samples, 2);
	assert_int_equal(r.quality.filtered_samples, 500);
	assert_int_equal(r.quality.throttles, 1);
}

static void a_sample_that_is_too_short_is_counted(void **state)
{
	add_sample((struct sample_spec){ 0 });
	chain_sample(WORDS(PERF_CONTEXT_USER, at("main")));
	decode();
	assert_int_equal(r.out.count, 1);
	assert_int_equal(r.quality.unparsable_samples, 1);
}

static void a_return_address_belongs_to_its_call(void **state)
{
	chain_sample(WORDS(PERF_CONTEXT_USER, at("h"), at("calls_f+6"), at("main+2")));
	assert_last_stack("h+0 calls_f+6 main+2");
}

static void chains_say_why_they_end_early(void **state)
{
	chain_sample(WORDS(PERF_CONTEXT_USER, at("h+2")));
	assert_last_stack("h+2 | no_frame_pointer");
	chain_sample(WORDS(PERF_CONTEXT_USER, at("h+2"), at("g+2"), 0xbad));
	assert_last_stack("h+2 g+2 bad | no_frame_pointer");
	chain_sample(WORDS(PERF_CONTEXT_USER, at("h+2"), at("main+2"), 0xbad));
	assert_last_stack("h+2 main+2 bad");

	r.b.attrs[0].sample_max_stack = 3;
	assert_last_stack("h+2 main+2 bad | kernel_limit");
	decode_with((struct sampler_options){ .stacks = STACKS_REPAIRED, .max_stack = 2 });
	assert_string_equal(stack_of(2), "h+2 main+2 | max_stack");
	decode_with((struct sampler_options){ .stacks = STACKS_NONE });
	assert_null(r.out.items[2].sample.stack);
}

static void lost_maps_are_not_blamed_on_frame_pointers(void **state)
{
	chain_sample(WORDS(PERF_CONTEXT_USER, 0xa1, 0xa2, 0xa3));
	assert_last_stack("a1 a2 a3");
}

static void a_sample_in_the_kernel_is_the_leaf_of_a_chain_of_user_code(void **state)
{
	r.b.attrs[0].sample_type |= PERF_SAMPLE_CALLCHAIN;
	add_sample(
		(struct sample_spec){ .ip = 0xc1,
				      .misc = PERF_CPUMODE_KERNEL,
				      .chain = WORDS(PERF_CONTEXT_USER, at("h+2"), at("main+2")) });
	assert_last_stack("c1 h+2 main+2");
	assert_perfs_last_stack("h+2 main+2");
	r.b.attrs[0].sample_max_stack = 2;
	assert_last_stack("c1 h+2 main+2 | kernel_limit");
}

static void only_perf_discards_a_guests_chain(void **state)
{
	chain_sample(WORDS(PERF_CONTEXT_GUEST_KERNEL, 0xc1, 0xc2));
	assert_last_stack("c1 c2");
	assert_perfs_last_stack("");
}

static void deferred_stacks_join_their_samples(void **state)
{
	chain_sample(WORDS(PERF_CONTEXT_KERNEL, 0xc0, PERF_CONTEXT_USER_DEFERRED, 41));
	chain_sample(WORDS(PERF_CONTEXT_KERNEL, 0xc1, PERF_CONTEXT_USER_DEFERRED, 42));
	chain_sample(WORDS(PERF_CONTEXT_KERNEL, 0xc2, PERF_CONTEXT_USER_DEFERRED, 42));
	add_record(PERF_RECORD_CALLCHAIN_DEFERRED, 0, WORDS(42, 2, at("f"), at("main+2")));
	chain_sample(WORDS(PERF_CONTEXT_KERNEL, 0xc3, PERF_CONTEXT_USER_DEFERRED, 43));
	for (int compressed = 0; compressed < 2; compressed++) {
		if (compressed)
			perf_builder_compress(&r.b, PERF_RECORD_COMPRESSED, 40);
		decode();
		assert_string_equal(stack_of(0), "c0 | no_user_part");
		assert_string_equal(stack_of(1), "c1 f+0 main+2");
		assert_string_equal(stack_of(2), "c2 f+0 main+2");
		assert_string_equal(stack_of(3), "c3 | no_user_part");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RECORDING_TEST(a_sample_knows_who_where_and_when),
		RECORDING_TEST(each_member_that_moved_gets_a_sample),
		RECORDING_TEST(inherited_counters_are_kept_for_each_thread),
		RECORDING_TEST(only_samples_that_stand_alone_may_come_in_file_order),
		RECORDING_TEST(no_loss_is_counted_twice),
		RECORDING_TEST(a_sample_that_is_too_short_is_counted),
		RECORDING_TEST(a_return_address_belongs_to_its_call),
		RECORDING_TEST(chains_say_why_they_end_early),
		RECORDING_TEST(lost_maps_are_not_blamed_on_frame_pointers),
		RECORDING_TEST(a_sample_in_the_kernel_is_the_leaf_of_a_chain_of_user_code),
		RECORDING_TEST(only_perf_discards_a_guests_chain),
		RECORDING_TEST(deferred_stacks_join_their_samples),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
