#include "tests/unit/perfdata/reading.h"

static void attrs_of_any_size_load(void **state)
{
	static const size_t sizes[] = { 64, 136, 160 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		AUTO_BUILDER_IN(b, *state);

		b.attr_size = sizes[i];
		b.attrs[0].config1 = 1;
		b.attrs[0].config2 = 2;
		b.attrs[0].config3 = 3;
		b.attrs[0].precise_ip = 2;
		b.attrs[0].flags = BIT(5) | BIT(33);
		perf_builder_add_event(&b);

		const struct perf_attr *attr = &perf_builder_open(&b)->events.items[1].attr;

		assert_int_equal(attr->config1, 1);
		assert_int_equal(attr->config2, sizes[i] > 64 ? 2 : 0);
		assert_int_equal(attr->config3, sizes[i] > 64 ? 3 : 0);
		assert_int_equal(attr->precise_ip, 2);
		assert_true(attr->exclude_kernel && attr->text_poke && !attr->exclude_user);
		assert_int_equal(attr->flags, BIT(5) | BIT(16) | BIT(18) | BIT(33));
	}
}

static void nameless_events_get_the_names_that_perf_gives(void **state)
{
	enum { NO_KERNEL = 1 << 5, NO_HV = 1 << 6, NO_GUEST = 1 << 20 };
	static const struct {
		const char *name;
		struct perf_attr attr;
	} cases[] = {
		{ "cycles", { .flags = NO_GUEST } },
		{ "cycles:HG", { 0 } },
		{ "cycles:ppH", { .flags = NO_GUEST, .precise_ip = 2 } },
		{ "instructions:u", { .config = 1, .flags = NO_KERNEL | NO_HV } },
		{ "page-faults", { .type = 1, .config = 2, .flags = NO_GUEST } },
		{ "LLC-store-misses", { .type = 3, .config = 0x10102, .flags = NO_GUEST } },
		{ "raw 0x1cd", { .type = 4, .config = 0x1cd, .flags = NO_GUEST } },
		{ "mem:0x10:rw", { .type = 5, .config1 = 16, .bp_type = 3, .flags = NO_GUEST } },
		{ "unknown attr type: 11", { .type = 11 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_BUILDER(b);

		b.attrs[0] = cases[i].attr;
		assert_string_equal(perf_builder_open(&b)->events.items[0].name, cases[i].name);
	}
}

static void simpleperf_names_tracepoints_that_have_no_format(void **state)
{
	static const char info[] = "clockid\0perf\0event_type_info\0"
				   "other,0,47\n,2,47\nsched:sched_switch,2,47\nsched:other,2,4";
	AUTO_BUILDER(b);

	b.attrs[0].type = PERF_TYPE_TRACEPOINT;
	b.attrs[0].config = 47;
	wire_bytes(perf_builder_feature(&b, PERF_FEATURE_SIMPLEPERF_META_INFO), info, sizeof(info));
	assert_string_equal(perf_builder_open(&b)->events.items[0].name, "sched:sched_switch");
}

#define add_strings(wire, ...)                                       \
	do {                                                         \
		const char *strings_[] = { __VA_ARGS__ };            \
		for (size_t i_ = 0; i_ < ARRAY_SIZE(strings_); i_++) \
			wire_counted_string(wire, strings_[i_]);     \
	} while (0)

static void describe_events(struct perf_builder *b)
{
	struct wire *w = perf_builder_feature(b, PERF_FEATURE_EVENT_DESC);

	b->attrs[0].type = PERF_TYPE_HARDWARE;
	b->attrs[0].config = UINT64_C(8) << 32;
	perf_builder_add_event(b);
	*perf_builder_add_event(b) = (struct perf_attr){ .type = PERF_TYPE_TRACEPOINT,
							 .config = 316,
							 .sample_type = PERF_BUILDER_FIELDS,
							 .sample_id_all = true };
	wire_list(w, 4, 1, 64);
	wire_zeros(w, 64);
	wire_u32(w, 1);
	add_strings(w, "described");
	wire_u64(w, 101);

	w = perf_builder_feature(b, PERF_FEATURE_GROUP_DESC);
	wire_u32(w, 1);
	add_strings(w, "{anon_group}");
	wire_list(w, 4, 1, 2);

	w = perf_builder_feature(b, PERF_FEATURE_PMU_MAPPINGS);
	wire_list(w, 4, 1, 8);
	add_strings(w, "cpu_atom");

	perf_builder_begin(b, PERF_RECORD_EVENT_UPDATE, 0);
	wire_list(&b->records, 8, 2, 100);
	wire_string(&b->records, "updated");
	perf_builder_end_bare(b);

	perf_builder_begin(b, PERF_RECORD_ID_INDEX, 0);
	wire_list(&b->records, 8, 2, 100, 0, 2, -1, 101, 1, 5, 77, 0, 0, 900, 3);
	perf_builder_end_bare(b);
}

static void describe_tracepoints(struct perf_builder *b)
{
	static const char format[] =
		"name: sched_switch\nID: 316\nformat:\n"
		"\tfield:char next_comm[16];\toffset:40;\tsize:16;\tsigned:0;\n"
		"\tfield:pid_t next_pid;\toffset:56;\tsize:4;\tsigned:1;\n";
	struct wire *w = perf_builder_feature(b, PERF_FEATURE_TRACING_DATA);

	wire_bytes(w, "\x17\x08\x44tracing0.6", 14);
	wire_list(w, 1, w->big_endian, 8);
	wire_u32(w, 4096);
	wire_bytes(w, "header_page", 12);
	wire_list(w, 8, 8, 0);
	wire_bytes(w, "header_event", 13);
	wire_u64(w, 0);
	wire_list(w, 4, 0, 1);
	wire_bytes(w, "sched", 6);
	wire_u32(w, 1);
	wire_u64(w, strlen(format));
	wire_bytes(w, format, strlen(format));
}

static void describe_machine(struct perf_builder *b)
{
	struct wire *w = perf_builder_feature(b, PERF_FEATURE_CPU_TOPOLOGY);

	wire_u32(w, 1);
	add_strings(w, "0-3");
	wire_u32(w, 2);
	add_strings(w, "0,3", "1-2");
	wire_list(w, 4, 0, 7, 1, 7, 1, 7, 0, 7, 1);
	add_strings(w, "0-3");
	wire_list(w, 4, 5, 5, 5, 5);
	wire_list(perf_builder_feature(b, PERF_FEATURE_NRCPUS), 4, 4, 3);
	add_strings(perf_builder_feature(b, PERF_FEATURE_CPUID), "GenuineIntel,6,85,4");
	wire_u64(perf_builder_feature(b, PERF_FEATURE_TOTAL_MEM), 1024);
	wire_u64(perf_builder_feature(b, 40), UINT64_MAX);

	w = perf_builder_feature(b, PERF_FEATURE_PMU_CAPS);
	wire_list(w, 4, 1, 1);
	add_strings(w, "branches", "32", "cpu_atom");

	w = perf_builder_feature(b, PERF_FEATURE_CLOCK_DATA);
	wire_list(w, 4, 1, 4);
	wire_list(w, 8, 1000, 20);

	w = perf_builder_feature(b, PERF_FEATURE_BUILD_ID);
	wire_u32(w, 0);
	wire_list(w, 2, PERF_MISC_BUILD_ID_SIZE | PERF_CPUMODE_USER, 44);
	wire_u32(w, -1);
	wire_bytes(w, "0123456789abcdefghij\x10\0\0", 24);
	wire_string(w, "/bin/sh");
}

static void describe_bpf_program(struct perf_builder *b)
{
	struct wire *w = perf_builder_feature(b, PERF_FEATURE_BPF_PROG_INFO);

	wire_list(w, 4, 1, 128, 32);
	wire_u64(w, 0x19);
	wire_list(w, 4, 0, 42, 0, 0, 5, 0);
	wire_list(w, 8, 24, 0, 0, 0, 0);
	wire_bytes(w, "sixteen_letters_", 16);
	wire_zeros(w, 24);
	wire_list(w, 4, 2, 2);
	wire_list(w, 8, 0, 16, 0xa000, 0xb000);
	wire_list(w, 4, 2, 3);
	wire_string(w, "abcde");
}

static void describe_all(struct perf_builder *b)
{
	describe_events(b);
	describe_tracepoints(b);
	describe_machine(b);
	describe_bpf_program(b);
}

static void expect_events(const struct perf_file *file)
{
	const struct perf_event *events = file->events.items;
	const struct perf_id *host = perf_events_find_id(&file->events, 100);
	const struct perf_id *guest = perf_events_find_id(&file->events, 101);
	const struct perf_tracepoint *tracepoint = perf_file_tracepoint(file, &events[2]);
	struct perf_tracepoint_field field;

	assert_string_equal(events[0].name, "updated");
	assert_string_equal(events[1].name, "described");
	assert_string_equal(events[2].name, "sched:sched_switch");
	assert_string_equal(events[0].pmu, "cpu_atom");
	assert_true(events[0].group_size == 1 && events[2].group_size == 2);
	assert_true(events[2].leader == 1 && !events[2].group_name);
	assert_true(host->idx == 0 && host->cpu == 2 && host->tid == -1 && host->vcpu == -1);
	assert_true(guest->idx == 1 && guest->machine_pid == 900 && guest->vcpu == 3);
	assert_true(perf_tracepoint_field(tracepoint, "next_pid", &field));
	assert_true(field.offset == 56 && field.size == 4);
	assert_true(perf_tracepoint_field(tracepoint, "next_comm", &field));
	assert_true(field.offset == 40 && field.size == 16);
	assert_false(perf_tracepoint_field(tracepoint, "pid", &field));
}

static void expect_machine(const struct perf_features *features)
{
	const struct perf_cpu *cpus = features->cpus.items;
	const struct perf_build_id_entry *binary = features->build_ids.items;
	const struct perf_bpf_function *second = &features->bpf_functions.items[1];

	assert_true(features->unknown_count == 1);
	assert_string_equal(features->cpuid, "GenuineIntel,6,85,4");
	assert_true(features->cpus_available == 4 && features->cpus_online == 3);
	assert_int_equal(features->total_memory_kb, 1024);
	assert_true(cpus[3].sibling_set == 0 && cpus[2].sibling_set == 1);
	assert_true(cpus[2].core == 1 && cpus[2].socket == 7 && cpus[2].die == 5);
	assert_string_equal(perf_features_pmu_cap(features, "cpu_atom", "branches"), "32");
	assert_null(perf_features_pmu_cap(features, "cpu", "branches"));
	assert_true(features->clock.present && features->clock.wall_ns == 1000);
	assert_string_equal(binary->path, "/bin/sh");
	assert_true(binary->id.size == 16 && binary->id.size_is_exact);
	assert_memory_equal(binary->id.bytes, "0123456789abcdef\0\0\0", 20);
	assert_string_equal(second->program_name, "sixteen_letters_");
	assert_true(second->program_id == 42 && second->address == 0xb000);
	assert_int_equal(second->code.size, 3);
	assert_memory_equal(second->code.data, "cde", 3);
}

static void files_and_pipes_describe_the_same(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	describe_all(&b);
	expect_events(perf_builder_open(&b));
	expect_machine(&b.file->features);
	expect_events(perf_builder_open_bytes(&b, perf_builder_pipe(&b)));
	expect_machine(&b.file->features);
	assert_int_equal(b.file->damage.kind, PERF_INTACT);
}

static void a_damaged_feature_leaves_the_others_alone(void **state)
{
	AUTO_BUILDER(b);

	describe_all(&b);
	wire_patch(&b.features[PERF_FEATURE_CPU_TOPOLOGY], 0, UINT32_MAX, 4);
	expect_events(perf_builder_open(&b));
	assert_int_equal(b.file->damage.kind, PERF_BAD_FEATURE);
	assert_non_null(strstr(b.file->damage.message, "CPU_TOPOLOGY"));
}

static void the_trace_set_up_is_known_at_once(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	perf_builder_begin(&b, PERF_RECORD_TIME_CONV, 0);
	wire_list(&b.records, 8, 31, 700, 12);
	perf_builder_end_bare(&b);
	perf_builder_begin(&b, PERF_RECORD_AUXTRACE_INFO, 0);
	wire_list(&b.records, 4, PERF_AUXTRACE_INTEL_PT, 0);
	wire_list(&b.records, 8, 8, 31);
	perf_builder_end_bare(&b);

	const struct perf_auxtrace_info *info = &perf_builder_open(&b)->auxtrace_info;
	const struct perf_time_conv *conv = &b.file->time_conv;

	assert_true(info->present && info->type == PERF_AUXTRACE_INTEL_PT);
	assert_true(info->word_count == 2 && info->words[0] == 8 && info->words[1] == 31);
	assert_true(conv->shift == 31 && conv->mult == 700 && conv->zero == 12);
	assert_true(conv->cap_user_time_zero && !conv->cap_user_time_short);
}

static void any_damaged_byte_gives_a_file_or_a_message(void **state)
{
	AUTO_BUILDER(b);

	describe_all(&b);
	for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
		struct bytes bytes = is_pipe ? perf_builder_pipe(&b) : perf_builder_file(&b);

		for (size_t i = 0; i < bytes.size; i++) {
			AUTO_FREE uint8_t *copy =
				memcpy(malloc(bytes.size), bytes.data, bytes.size);
			struct error err = { "" };

			copy[i] ^= 0xff;

			struct perf_file *file = perf_file_open_memory(
				(struct bytes){ copy, bytes.size }, "x", &err);

			assert_true(file ? *file->events.items[0].name : strlen(err.message) > 10);
			perf_file_destroy(file);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_BOTH_ORDERS(attrs_of_any_size_load),
		cmocka_unit_test(nameless_events_get_the_names_that_perf_gives),
		cmocka_unit_test(simpleperf_names_tracepoints_that_have_no_format),
		IN_BOTH_ORDERS(files_and_pipes_describe_the_same),
		cmocka_unit_test(a_damaged_feature_leaves_the_others_alone),
		IN_BOTH_ORDERS(the_trace_set_up_is_known_at_once),
		cmocka_unit_test(any_damaged_byte_gives_a_file_or_a_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
