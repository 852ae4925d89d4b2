#include "perfdata/bodies.h"
#include "tests/unit/perfdata/reading.h"

/* Ends the record in the making, and reads it back. It lasts until the next is begun. */
static struct perf_record finish(struct perf_builder *b)
{
	b->attrs[0].sample_id_all = false;
	perf_builder_end_bare(b);
	AUTO_READER(reader, perf_builder_open(b), PERF_FILE_ORDER);
	const struct perf_record *record = perf_reader_next(reader);

	assert_non_null(record);
	b->records.count = 0;
	return *record;
}

/* The parser must take the record, and refuse it once it lacks `padding` bytes and any more. */
#define PARSE(parser, b, padding, result)                              \
	do {                                                           \
		struct perf_record whole = finish(b), cut = whole;     \
		for (cut.body.size -= (padding); cut.body.size-- > 0;) \
			assert_false(parser(&cut, result));            \
		assert_true(parser(&whole, result));                   \
	} while (0)

static void every_field_of_a_sample_is_found(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct wire *w = &b.records;
	struct perf_sample s;
	uint64_t value = 0;

	b.attrs[0].sample_type = PERF_SAMPLE_KNOWN & ~PERF_SAMPLE_WEIGHT;
	b.attrs[0].read_format = PERF_FORMAT_KNOWN;
	b.attrs[0].branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS;
	b.attrs[0].sample_regs_user = BIT(7) | BIT(8);
	b.attrs[0].sample_regs_intr = BIT(0);
	perf_builder_begin(&b, PERF_RECORD_SAMPLE, 0);
	wire_list(w, 8, 100, 0x401000, 0, 5, 0x7000, 100, 100, 0, 4001);
	wire_list(w, 8, 2, 60, 50, 11, 100, 0, 22, 101, 3); /* a group of two */
	wire_list(w, 8, 2, PERF_CONTEXT_USER, 0x402000);
	wire_u32(w, 4);
	wire_bytes(w, "raw", 4);
	/* Mispredicted, after 0x123 cycles, a call, in privilege 2. */
	wire_list(w, 8, 1, 9, 0x10, 0x20, *state ? 0x8012340100000000 : 0x80401231, 0x33);
	wire_list(w, 8, PERF_SAMPLE_REGS_ABI_64, 0x77, 0x88);
	wire_u64(w, 8);
	wire_string(w, "stack");
	wire_list(w, 8, 5, 0x0003000200000001, 41, 42, PERF_SAMPLE_REGS_ABI_NONE, 43, 44, 45, 46,
		  8);
	wire_string(w, "aux");
	PARSE(perf_sample_parse, &b, 0, &s);

	struct perf_counter counter = perf_counter_at(&s.counters, 1);
	struct perf_branch branch = perf_branch_at(&s.branches, 0);

	assert_true(s.ip == 0x401000 && s.addr == 0x7000 && s.period == 4001);
	assert_true(s.counters.count == 2 && s.counters.time_running == 50);
	assert_true(counter.value == 22 && counter.id == 101 && counter.lost == 3);
	assert_true(s.callchain.count == 2 && perf_word(s.callchain, 1) == 0x402000);
	assert_string_equal(s.raw.data, "raw");
	assert_true(s.branches.hw_index == 9 && perf_word(s.branches.counters, 0) == 0x33);
	assert_true(branch.from == 0x10 && branch.to == 0x20);
	assert_true(branch.mispredicted && !branch.predicted && branch.cycles == 0x123);
	assert_true(branch.type == 4 && branch.privilege == 2 && branch.new_type == 0);
	assert_true(perf_regs_get(&s.user_regs, 8, &value) && value == 0x88);
	assert_false(perf_regs_get(&s.interrupt_regs, 0, &value));
	assert_true(s.user_stack.size == 5 && s.user_stack_capacity == 8);
	assert_true(s.weight == 1 && s.weight2 == 2 && s.weight3 == 3);
	assert_true(s.data_src == 41 && s.transaction == 42 && s.phys_addr == 43);
	assert_true(s.cgroup == 44 && s.data_page_size == 45 && s.code_page_size == 46);
	assert_string_equal(s.aux.data, "aux");
}

static void what_was_not_recorded_is_empty(void **state)
{
	AUTO_BUILDER(b);
	struct perf_sample s;

	b.attrs[0].sample_type = 0;
	perf_builder_begin(&b, PERF_RECORD_SAMPLE, 0);
	memset(&s, 0xff, sizeof(s));
	PARSE(perf_sample_parse, &b, 0, &s);
	assert_false(s.present || s.ip || s.addr || s.counters.count || s.callchain.count);
	assert_false(s.raw.size || s.branches.count || s.user_regs.mask || s.interrupt_regs.mask);
	assert_false(s.user_stack.size || s.user_stack_capacity || s.aux.size);
	assert_false(s.weight || s.weight2 || s.weight3 || s.data_src || s.code_page_size);
	assert_int_equal(s.period, 1);
}

static void an_empty_branch_stack_may_lack_its_index(void **state)
{
	for (int has_index = 0; has_index < 2; has_index++) {
		AUTO_BUILDER(b);
		struct perf_sample sample;

		b.attrs[0].sample_type = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT;
		b.attrs[0].branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX;
		b.attrs[0].sample_period = 10007;
		perf_builder_begin(&b, PERF_RECORD_SAMPLE, 0);
		wire_zeros(&b.records, 8 + 8 * has_index);
		wire_u64(&b.records, 55);

		struct perf_record record = finish(&b);

		assert_true(perf_sample_parse(&record, &sample));
		assert_int_equal(sample.branches.has_hw_index, has_index);
		assert_true(sample.weight == 55 && sample.period == 10007);
	}
}

static void an_unknown_field_that_takes_room_is_not_guessed_at(void **state)
{
	for (int words = 1; words <= 2; words++) {
		AUTO_BUILDER(b);
		struct perf_sample sample;

		b.attrs[0].sample_type = PERF_SAMPLE_WEIGHT | BIT(40);
		perf_builder_begin(&b, PERF_RECORD_SAMPLE, 0);
		wire_zeros(&b.records, 8 * words);

		struct perf_record record = finish(&b);

		assert_int_equal(perf_sample_parse(&record, &sample), words == 1);
	}
}

static void mappings_are_parsed(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct wire *w = &b.records;
	struct perf_mmap m;

	perf_builder_begin(&b, PERF_RECORD_MMAP, PERF_MISC_MMAP_DATA);
	wire_list(w, 4, -1, 0);
	wire_list(w, 8, 0x1000, 0x2000, 0x3000);
	wire_string(w, "/bin/sh");
	PARSE(perf_mmap_parse, &b, 0, &m);
	assert_true(m.pid == -1 && m.start == 0x1000 && m.size == 0x2000 && m.pgoff == 0x3000);
	assert_false(m.executable);

	for (int has_id = 0; has_id < 2; has_id++) {
		perf_builder_begin(&b, PERF_RECORD_MMAP2, has_id ? PERF_MISC_MMAP_BUILD_ID : 0);
		wire_zeros(w, 32);
		if (has_id) {
			wire_bytes(w, "\3\0\0\0abcdefghijklmnopqrst", 24);
		} else {
			wire_list(w, 4, 8, 1);
			wire_list(w, 8, 1234, 0);
		}
		wire_list(w, 4, 5, 2);
		wire_string(w, "/bin/sh");
		PARSE(perf_mmap_parse, &b, 0, &m);
		assert_string_equal(m.path, "/bin/sh");
		assert_true(m.executable && m.flags == 2 && m.has_build_id == has_id);
		assert_int_equal(m.inode, has_id ? 0 : 1234);
		assert_string_equal(m.build_id.bytes, has_id ? "abc" : "");
	}
}

static void task_records_are_parsed(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct wire *w = &b.records;
	struct perf_comm comm;
	struct perf_task task;
	struct perf_switch change;
	struct perf_namespaces namespaces;
	struct perf_cgroup cgroup;

	perf_builder_begin(&b, PERF_RECORD_COMM, PERF_MISC_COMM_EXEC);
	wire_list(w, 4, 7, 8);
	wire_string(w, "sleeper");
	PARSE(perf_comm_parse, &b, 0, &comm);
	assert_true(comm.pid == 7 && comm.tid == 8 && comm.exec && !strcmp(comm.name, "sleeper"));

	perf_builder_begin(&b, PERF_RECORD_FORK, PERF_MISC_FORK_EXEC);
	wire_list(w, 4, 1, 2, 3, 4);
	wire_u64(w, 5);
	PARSE(perf_task_parse, &b, 0, &task);
	assert_true(task.parent_pid == 2 && task.tid == 3 && task.time == 5 && task.made_up);

	perf_builder_begin(&b, PERF_RECORD_SWITCH_CPU_WIDE, PERF_MISC_SWITCH_OUT);
	wire_list(w, 4, 1, 2);
	PARSE(perf_switch_parse, &b, 0, &change);
	assert_true(change.out && !change.preempted && change.other_tid == 2);

	perf_builder_begin(&b, PERF_RECORD_SWITCH, 0);
	PARSE(perf_switch_parse, &b, 0, &change);
	assert_true(!change.out && !change.cpu_wide && change.other_tid == -1);

	perf_builder_begin(&b, PERF_RECORD_NAMESPACES, 0);
	wire_list(w, 8, 0, 1, 3, 4);
	PARSE(perf_namespaces_parse, &b, 0, &namespaces);
	assert_true(namespaces.count == 1 && perf_word(namespaces.links, 1) == 4);

	perf_builder_begin(&b, PERF_RECORD_CGROUP, 0);
	wire_u64(w, 6);
	wire_string(w, "/system");
	PARSE(perf_cgroup_parse, &b, 0, &cgroup);
	assert_true(cgroup.id == 6 && !strcmp(cgroup.path, "/system"));
}

static void code_changes_are_parsed(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct wire *w = &b.records;
	struct perf_ksymbol symbol;
	struct perf_bpf_event bpf;
	struct perf_text_poke poke;

	perf_builder_begin(&b, PERF_RECORD_KSYMBOL, 0);
	wire_u64(w, 0xa000);
	wire_u32(w, 64);
	wire_list(w, 2, PERF_KSYMBOL_OUT_OF_LINE, 1);
	wire_string(w, "kprobes");
	PARSE(perf_ksymbol_parse, &b, 0, &symbol);
	assert_true(symbol.size == 64 && symbol.type == 2 && symbol.unregistered);

	perf_builder_begin(&b, PERF_RECORD_BPF_EVENT, 0);
	wire_list(w, 2, PERF_BPF_EVENT_PROG_LOAD, 0);
	wire_u32(w, 42);
	wire_string(w, "tag");
	PARSE(perf_bpf_event_parse, &b, 0, &bpf);
	assert_true(bpf.type == 1 && bpf.program_id == 42 && bpf.tag[2] == 'g');

	perf_builder_begin(&b, PERF_RECORD_TEXT_POKE, 0);
	wire_u64(w, 0xb000);
	wire_list(w, 2, 1, 2);
	wire_bytes(w, "\x90\xeb\x05", 4);
	PARSE(perf_text_poke_parse, &b, 1, &poke);
	assert_true(poke.address == 0xb000 && poke.old_code.data[0] == 0x90);
	assert_true(poke.new_code.size == 2 && poke.new_code.data[0] == 0xeb);
}

static void counts_and_losses_are_parsed(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct wire *w = &b.records;
	struct perf_lost lost;
	struct perf_throttle throttle;
	struct perf_read read;
	struct perf_deferred_callchain deferred;

	perf_builder_begin(&b, PERF_RECORD_LOST, 0);
	wire_list(w, 8, 100, 9);
	PARSE(perf_lost_parse, &b, 0, &lost);
	assert_true(lost.id == 100 && lost.count == 9);

	perf_builder_begin(&b, PERF_RECORD_LOST_SAMPLES, 0);
	wire_u64(w, 4);
	PARSE(perf_lost_parse, &b, 0, &lost);
	assert_int_equal(lost.count, 4);

	perf_builder_begin(&b, PERF_RECORD_THROTTLE, 0);
	wire_list(w, 8, 1, 2, 3);
	PARSE(perf_throttle_parse, &b, 0, &throttle);
	assert_true(throttle.time == 1 && throttle.stream_id == 3);

	b.attrs[0].read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID;
	perf_builder_begin(&b, PERF_RECORD_READ, 0);
	wire_list(w, 8, 0, 500, 60, 100);
	PARSE(perf_read_parse, &b, 0, &read);
	assert_true(read.counters.count == 1 && read.counters.time_enabled == 60);
	assert_int_equal(perf_counter_at(&read.counters, 0).value, 500);
	assert_int_equal(perf_counter_at(&read.counters, 0).id, 100);

	perf_builder_begin(&b, PERF_RECORD_CALLCHAIN_DEFERRED, 0);
	wire_list(w, 8, 77, 1, 0x401000);
	PARSE(perf_deferred_callchain_parse, &b, 0, &deferred);
	assert_true(deferred.cookie == 77 && perf_word(deferred.callchain, 0) == 0x401000);
}

static void notes_on_the_trace_are_parsed(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct wire *w = &b.records;
	struct perf_aux aux;
	struct perf_itrace_start start;
	struct perf_auxtrace_error error;
	uint64_t hw_id;

	perf_builder_begin(&b, PERF_RECORD_AUX, 0);
	wire_list(w, 8, 4096, 512, PERF_AUX_FLAG_TRUNCATED);
	PARSE(perf_aux_parse, &b, 0, &aux);
	assert_true(aux.offset == 4096 && aux.size == 512 && aux.flags == 1);

	perf_builder_begin(&b, PERF_RECORD_ITRACE_START, 0);
	wire_list(w, 4, 7, 8);
	PARSE(perf_itrace_start_parse, &b, 0, &start);
	assert_true(start.pid == 7 && start.tid == 8);

	perf_builder_begin(&b, PERF_RECORD_AUX_OUTPUT_HW_ID, 0);
	wire_u64(w, 3);
	PARSE(perf_aux_output_hw_id_parse, &b, 0, &hw_id);
	assert_int_equal(hw_id, 3);

	perf_builder_begin(&b, PERF_RECORD_AUXTRACE_ERROR, 0);
	wire_list(w, 4, 1, 8, 2, 7, 7, 1);
	wire_list(w, 8, 0x401000, 99);
	wire_string(w, "Lost it");
	PARSE(perf_auxtrace_error_parse, &b, 0, &error);
	assert_true(error.code == 8 && error.time == 99 && !strcmp(error.message, "Lost it"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_BOTH_ORDERS(every_field_of_a_sample_is_found),
		cmocka_unit_test(what_was_not_recorded_is_empty),
		cmocka_unit_test(an_empty_branch_stack_may_lack_its_index),
		cmocka_unit_test(an_unknown_field_that_takes_room_is_not_guessed_at),
		IN_BOTH_ORDERS(mappings_are_parsed),
		IN_BOTH_ORDERS(task_records_are_parsed),
		IN_BOTH_ORDERS(code_changes_are_parsed),
		IN_BOTH_ORDERS(counts_and_losses_are_parsed),
		IN_BOTH_ORDERS(notes_on_the_trace_are_parsed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
