#include "decoder/samples/pebs/in_trace.h"
#include "decoder/samples/pebs/pebs.h"
#include "decoder/samples/source.h"
#include "tests/unit/samples/recording.h"

enum { FIRST_ID = PERF_BUILDER_FIRST_ID };
enum { REGISTER_BLOCK = 1, BASIC_BLOCK = 4, MEMORY_BLOCK = 5, LBR_BLOCK = 8, XMM_BLOCK = 16 };

static struct perf_attr *use_pebs(uint64_t period)
{
	struct perf_attr *attr = &r.b.attrs[0];

	set_cpuid("GenuineIntel,6,190,0");
	attr->type = PERF_TYPE_HARDWARE;
	attr->precise_ip = 2;
	attr->freq = false;
	attr->sample_period = period;
	return attr;
}

static struct perf_attr *use_reads(void)
{
	struct perf_attr *attr = use_pebs(1000);

	attr->sample_type |= PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_ID;
	return attr;
}

static void read_values(struct words values)
{
	for (size_t i = 0; i < values.count; i++)
		add_sample((struct sample_spec){ .read = WORDS(values.items[i], FIRST_ID) });
}

static void expect_counter(size_t index, uint64_t value, uint64_t period,
			   enum counter_repair repair)
{
	assert_true(index < r.out.count);
	assert_int_equal(r.out.items[index].counter.value, value);
	assert_int_equal(r.out.items[index].sample.period, period);
	assert_int_equal(r.out.items[index].counter.repair, repair);
}

static void events_are_told_apart(void **state)
{
	use_pebs(1000);
	perf_builder_add_event(&r.b)->precise_ip = 0;
	perf_builder_add_event(&r.b)->type = PERF_TYPE_SOFTWARE;
	perf_builder_add_event(&r.b)->type = PERF_TYPE_TRACEPOINT;

	const char *const expected[] = { "pebs", "counter", "software", "tracepoint" };
	const struct perf_file *file = open_recording();

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_string_equal(sample_source_name(event_source(file, &file->events.items[i])),
				    expected[i]);

	set_cpuid("0x00000000410fd0c0");
	file = open_recording();
	assert_int_equal(event_source(file, file->events.items), SOURCE_COUNTER);
}

/* The counter went from -400 to -950 over three reloads: 2450 events, recorded as 2^48 - 550. */
static void reloads_are_added_back(void **state)
{
	assert_int_equal(pebs_lower_bound(600 + BIT(48) - 550, 1000, 3), 600 + 2450);
}

/* The readings in the kernel's report of the fault. */
static void values_alone_give_lower_bounds(void **state)
{
	static const uint64_t cases[][2] = {
		{ 0x71f0, 29168 },	     { 0x122c0, 74432 },
		{ 0x1000000001c54, 107252 }, { 0x100000001257d, 175133 },
		{ 0x200000000bdc5, 248581 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(pebs_lower_bound(cases[i][0], 100000, 0), cases[i][1]);
}

static void corrupt_values_are_repaired_exactly(void **state)
{
	use_reads();
	read_values(WORDS(7, 0x1000000000003, 0x100000000000c));
	decode();
	expect_counter(0, 1007, 1007, REPAIR_EXACT);
	expect_counter(1, 2003, 996, REPAIR_EXACT);
	expect_counter(2, 3012, 1009, REPAIR_EXACT);
	assert_int_equal(r.out.items[1].counter.raw, 0x1000000000003);
	assert_int_equal(r.quality.counters_repaired, 3);
}

static void healthy_values_are_left_alone(void **state)
{
	use_reads();
	read_values(WORDS(1007, 2003, 3012, 400));
	decode();
	expect_counter(0, 1007, 1007, REPAIR_NONE);
	expect_counter(2, 3012, 1009, REPAIR_NONE);
	expect_counter(3, 400, 400, REPAIR_NONE); /* it was reset */
	assert_int_equal(r.quality.counters_repaired + r.quality.counters_bounded, 0);
}

static void only_auto_reloaded_counters_are_repaired(void **state)
{
	struct perf_attr *attr = use_reads(), reloaded = *attr;

	read_values(WORDS(7));
	for (int variant = 0; variant < 3; variant++) {
		*attr = reloaded;
		attr->freq = variant == 0;
		attr->precise_ip = variant == 1 ? 0 : 2;
		attr->wakeup_events = variant == 2;
		decode();
		expect_counter(0, 7, 7, REPAIR_NONE);
	}
}

static void a_loss_leaves_lower_bounds(void **state)
{
	use_reads();
	read_values(WORDS(7));
	add_record(PERF_RECORD_LOST, 0, WORDS(FIRST_ID, 1));
	read_values(WORDS(0x1000000000003, 0x100000000000c));
	decode();
	expect_counter(0, 1007, 1007, REPAIR_EXACT);
	expect_counter(1, 2003, 996, REPAIR_LOWER_BOUND);
	expect_counter(2, 3012, 1009, REPAIR_LOWER_BOUND);
	assert_int_equal(r.quality.counters_bounded, 2);
}

static void a_missed_beginning_leaves_lower_bounds(void **state)
{
	use_reads();
	read_values(WORDS(0x5000000000003, 0x5000000000004));
	decode();
	expect_counter(0, 5003, 5003, REPAIR_LOWER_BOUND);
	expect_counter(1, 6004, 1001, REPAIR_LOWER_BOUND);
}

static void a_fixed_period_comes_from_the_attr(void **state)
{
	uint64_t total = 0;

	use_pebs(10007);
	for (int i = 0; i < 40; i++)
		add_sample((struct sample_spec){ .misc = PERF_CPUMODE_USER |
							 (i % 2 ? PERF_MISC_EXACT_IP : 0) });
	decode();
	vector_for_each(kept, &r.out)
		total += kept->sample.period;
	assert_int_equal(total, 400280);
	assert_false(r.out.items[0].sample.exact_ip);
	assert_true(r.out.items[1].sample.exact_ip);

	r.b.attrs[0].freq = true;
	decode();
	assert_false(r.out.items[0].sample.has_period);
}

static void loads_have_a_source_and_latencies(void **state)
{
	use_pebs(1000)->sample_type |=
		PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
	add_sample((struct sample_spec){
		.addr = 0x7f00, .data_src = 0x10268100142, .weight = 0x0003001400000064 });
	decode();

	const struct sample_memory *memory = &r.out.items[0].memory;

	assert_true(memory->has_address && memory->has_data_source &&
		    !memory->has_physical_address);
	assert_int_equal(memory->address, 0x7f00);
	assert_int_equal(memory->data_source, 0x10268100142);
	assert_int_equal(memory->latency, 100);
	assert_int_equal(memory->instruction_latency, 20);
	assert_int_equal(memory->retire_latency, 3);
}

static void bind_counter(uint64_t counter, size_t event)
{
	struct perf_origin origin = next_origin(0, 0);

	origin.event = event;
	perf_builder_begin(&r.b, PERF_RECORD_AUX_OUTPUT_HW_ID, 0);
	wire_u64(&r.b.records, counter);
	perf_builder_end(&r.b, origin);
}

static void deliver_at(uint64_t time, const struct pebs_items *items)
{
	struct error err;
	const struct perf_file *file = open_recording();
	struct pebs_bindings *bindings = pebs_bindings_create(file, &err);
	struct task task = machine_task(r.machine, PID, PID, time);
	struct sample in_trace = {
		.task = &task, .time = time, .has_time = true, .ip = { at("g") }
	};

	FOR_EACH_RECORD(record, file, pebs_bindings_apply(bindings, record, &err));
	assert_true(pebs_items_deliver(items, bindings, r.machine, 0, &in_trace,
				       (struct sample_sink){ keep_sample }, &err));
	pebs_bindings_destroy(bindings);
}

static struct perf_attr *use_aux_output(void)
{
	struct perf_attr *attr = use_pebs(1000);

	attr->flags |= BIT(31);
	return attr;
}

static void a_traced_record_counts_for_each_bound_counter(void **state)
{
	struct pebs_items items = { 0 };

	use_aux_output();
	perf_builder_add_event(&r.b)->sample_period = 77;
	bind_counter(0, 0);
	bind_counter(2, 1);
	r.time = 100;
	bind_counter(0, 1);
	pebs_items_add(&items, BASIC_BLOCK, 0, at("f+4"));
	pebs_items_add(&items, BASIC_BLOCK, 1, 0x5);
	pebs_items_add(&items, XMM_BLOCK, 1, 0);

	deliver_at(50, &items);
	assert_int_equal(r.out.count, 2);
	for (size_t i = 0; i < 2; i++) {
		const struct sample *sample = &r.out.items[i].sample;

		assert_int_equal(sample->event->index, i);
		assert_int_equal(sample->period, i ? 77 : 1000);
		assert_int_equal(sample->ip.offset, at("f+4") - LOAD_ADDRESS);
		assert_int_equal(sample->time, 50);
		assert_true(sample->exact_ip && sample->source == SOURCE_PEBS);
	}
	deliver_at(200, &items);
	assert_int_equal(r.out.items[0].sample.event->index, 1);
}

static void a_bare_traced_record_goes_to_the_first_event(void **state)
{
	use_aux_output();
	deliver_at(50, &(struct pebs_items){ 0 });
	assert_int_equal(r.out.count, 1);
	assert_int_equal(r.out.items[0].sample.ip.address, at("g"));
	assert_false(r.out.items[0].sample.exact_ip);
}

static void a_traced_record_has_memory_registers_and_branches(void **state)
{
	struct perf_attr *attr = use_aux_output();
	struct pebs_items items = { 0 };

	attr->config = 0x05d0;
	attr->sample_type |= PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_BRANCH_STACK;
	attr->sample_regs_intr = 0xff0fff;
	for (unsigned id = 0; id < 18; id++)
		pebs_items_add(&items, REGISTER_BLOCK, id, 100 + id);
	pebs_items_add(&items, MEMORY_BLOCK, 0, 0x7f00);
	pebs_items_add(&items, MEMORY_BLOCK, 1, 1);
	pebs_items_add(&items, MEMORY_BLOCK, 2, 0x6400000014);
	pebs_items_add(&items, LBR_BLOCK, 0, at("f"));
	pebs_items_add(&items, LBR_BLOCK, 1, at("g"));
	pebs_items_add(&items, LBR_BLOCK, 2, BIT(63) | 9);
	pebs_items_add(&items, LBR_BLOCK, 3, at("h"));
	deliver_at(50, &items);

	const struct kept *kept = r.out.items;
	/* perf's order is ax, bx, cx, dx, si, di, bp, sp, ip and flags. */
	const uint64_t registers[] = { 102, 105, 103, 104, 108, 109, 107, 106, 101, 100, 0 };

	assert_memory_equal(kept->registers, registers, sizeof(registers));
	assert_int_equal(kept->registers[23], 117);
	assert_int_equal(kept->memory.data_source, 0x10268100142);
	assert_int_equal(kept->memory.latency, 100);
	assert_int_equal(kept->memory.instruction_latency, 20);
	assert_int_equal(kept->branch_count, 1);
	assert_int_equal(kept->branch.to.address, at("g"));
	assert_true(kept->branch.recorded.mispredicted && kept->branch.recorded.cycles == 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RECORDING_TEST(events_are_told_apart),
		RECORDING_TEST(reloads_are_added_back),
		RECORDING_TEST(values_alone_give_lower_bounds),
		RECORDING_TEST(corrupt_values_are_repaired_exactly),
		RECORDING_TEST(healthy_values_are_left_alone),
		RECORDING_TEST(only_auto_reloaded_counters_are_repaired),
		RECORDING_TEST(a_loss_leaves_lower_bounds),
		RECORDING_TEST(a_missed_beginning_leaves_lower_bounds),
		RECORDING_TEST(a_fixed_period_comes_from_the_attr),
		RECORDING_TEST(loads_have_a_source_and_latencies),
		RECORDING_TEST(a_traced_record_counts_for_each_bound_counter),
		RECORDING_TEST(a_bare_traced_record_goes_to_the_first_event),
		RECORDING_TEST(a_traced_record_has_memory_registers_and_branches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
