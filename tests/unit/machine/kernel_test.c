#include "decoder/image/symbols/function.h"
#include "tests/unit/support/sideband.h"

#define TEXT UINT64_C(0xffffffff9a000000)
#define MODULES UINT64_C(0xffffffffc0000000)
#define KERNEL "[kernel.kallsyms]"

static void give_kallsyms(struct sideband *s)
{
	static const char kallsyms[] = "ffffffff81000000 T _text\n"
				       "ffffffff81001200 T __switch_to\n"
				       "ffffffff81002000 T _etext\n";

	s->search.kallsyms = sideband_write_file(s, "kallsyms", kallsyms, strlen(kallsyms));
}

static const struct mapping *kernel_at(const struct machine *m, uint64_t address, uint64_t time)
{
	return address_space_find(machine_kernel_space(m), address, time);
}

static const char *symbol_at(const struct machine *m, uint64_t address, uint64_t time)
{
	const struct mapping *mapping = kernel_at(m, address, time);

	assert_non_null(mapping);
	return function_name(
		image_function_at(mapping->image, mapping_offset_of(mapping, address)));
}

static void assert_code(const struct machine *m, uint64_t address, uint64_t time, const char *code)
{
	const struct mapping *mapping = kernel_at(m, address, time);
	char buffer[16];
	size_t size = mapping_read_code(mapping, mapping_offset_of(mapping, address),
					mapping_code_version(mapping, time), buffer, 8);

	buffer[size] = 0;
	assert_string_equal(buffer, code);
}

static void feed_ksymbol(struct sideband *s, uint64_t time, bool gone, const char *name)
{
	feed(s, time, PERF_RECORD_KSYMBOL, 0, "qwhhs", MODULES, 4, PERF_KSYMBOL_BPF, gone, name);
}

static void feed_poke(struct sideband *s, uint64_t time, uint64_t address, const char *before,
		      const char *after)
{
	feed(s, time, PERF_RECORD_TEXT_POKE, PERF_CPUMODE_KERNEL, "qhhrr", address,
	     (int)strlen(before), (int)strlen(after), before, after);
}

static void the_kernel_is_relocated_and_shared_by_all_tasks(void **state)
{
	give_kallsyms(*state);
	feed_mmap(*state, 0, -1, TEXT, 0x2000, TEXT, KERNEL "_text");
	feed_mmap(*state, 0, -1, MODULES, 0x1000, 0, "/lib/modules/kvm.ko.xz");
	feed_mmap(*state, 0, 7, 0xffffffffff600000, 0x1000, 0, "[vsyscall]");

	const struct machine *m = sideband_seal(*state);

	assert_string_equal(symbol_at(m, TEXT + 0x1234, 1), "__switch_to");
	assert_int_equal(machine_kernel_function(m, "__switch_to"), TEXT + 0x1200);
	assert_int_equal(machine_kernel_function(m, "absent"), 0);
	assert_string_equal(name_at(m, 7, TEXT, 1), KERNEL);
	assert_string_equal(name_at(m, 7, 0xffffffffff600000, 1), "[vsyscall]");
	assert_string_equal(image_short_name(kernel_at(m, MODULES, 1)->image), "[kvm]");
	assert_true(machine_is_kernel_address(m, BIT(63)));
	assert_false(machine_is_kernel_address(m, 0xc0000000));
}

static void an_old_map_from_address_0_spares_users_and_modules(void **state)
{
	give_kallsyms(*state);
	feed_mmap(*state, 1, -1, MODULES, 0x1000, 0, "[kvm]");
	feed_mmap(*state, 2, -1, 0, UINT64_MAX, TEXT, KERNEL "_text");

	const struct machine *m = sideband_seal(*state);

	assert_null(kernel_at(m, 0x400000, 3));
	assert_string_equal(kernel_at(m, MODULES, 3)->name, "[kvm]");
	/* Such a map has no length by which to know a kallsyms of another boot. */
	assert_string_equal(symbol_at(m, TEXT + 0x1234, 3), "__switch_to [uncertain]");
}

static void a_map_with_hidden_addresses_covers_the_upper_half(void **state)
{
	feed_mmap(*state, 0, -1, 0, 0, 0, KERNEL "_text");

	const struct machine *m = sideband_seal(*state);

	assert_string_equal(name_at(m, 7, TEXT, 1), KERNEL);
	assert_null(kernel_at(m, 0x400000, 1));
}

static void with_no_map_there_is_no_kernel(void **state)
{
	struct sideband *s = *state;
	struct perf_build_id_entry listed = { KERNEL, { { 1 }, 20 }, -1, PERF_CPUMODE_KERNEL };

	/* A build-id does not say where the kernel was loaded. */
	assert_true(vector_push(&s->file.features.build_ids, listed));

	const struct machine *m = sideband_seal(s);

	assert_null(machine_kernel_image(m));
	assert_int_equal(machine_kernel_function(m, "__switch_to"), 0);
}

static void a_supplied_kernel_needs_no_map(void **state)
{
	give_kallsyms(*state);
	machine_assume_kernel(sideband_machine(*state));
	assert_string_equal(symbol_at(sideband_seal(*state), 0xffffffff81001234, 1), "__switch_to");
}

static void a_kcore_stands_behind_every_kernel_address(void **state)
{
	struct sideband *s = *state;

	s->file.kcore_dir = s->folder;
	feed_mmap(s, 0, -1, TEXT, 0x2000, TEXT, KERNEL "_text");

	const struct mapping *mapping = kernel_at(sideband_seal(s), MODULES, 1);

	assert_ptr_equal(mapping->image, machine_kernel_image(s->machine));
	assert_int_equal(mapping_offset_of(mapping, MODULES), MODULES);
}

static void a_32_bit_kernel_begins_where_its_maps_do(void **state)
{
	feed_mmap(*state, 0, -1, 0x80008000, 0x400000, 0x80008000, KERNEL "_text");
	feed_mmap(*state, 0, -1, 0x7f000000, 0x1000, 0, "[usb]");

	const struct machine *m = sideband_seal(*state);

	assert_string_equal(name_at(m, 7, 0x80008000, 1), KERNEL);
	assert_string_equal(name_at(m, 7, 0x7f000000, 1), "[usb]");
	assert_false(machine_is_kernel_address(m, 0x7effffff));
}

static void an_entry_trampoline_is_a_view_of_the_kernel(void **state)
{
	give_kallsyms(*state);
	feed_mmap(*state, 0, -1, 0xfffffe0000006000, 0x1000, TEXT + 0x1000,
		  "__entry_SYSCALL_64_trampoline");
	feed_mmap(*state, 0, -1, TEXT, 0x2000, TEXT, KERNEL "_text");
	assert_string_equal(symbol_at(sideband_seal(*state), 0xfffffe0000006234, 1), "__switch_to");
}

static void poked_code_is_read_as_it_was_at_each_time(void **state)
{
	struct sideband *s = *state;
	struct image_spec raw = { IMAGE_RAW_FILE, sideband_write_file(s, "text", "a???efgh", 8) };
	struct machine *machine = sideband_machine(s);
	struct mapping_spec spec = { .in_kernel = true,
				     .start = TEXT,
				     .size = 8,
				     .image = image_store_get(s->images, &raw) };
	struct error err;

	assert_true(machine_add_mapping(machine, &spec, &err));
	feed_mmap(s, 0, -1, MODULES, 0x1000, 0, "[kvm]");
	feed_poke(s, 100, TEXT + 1, "nop", "jmp");
	feed_poke(s, 200, TEXT + 3, "pe", "XY");
	feed_poke(s, 300, TEXT + 0x1000, "a", "b");

	const struct machine *m = sideband_seal(s);

	assert_code(m, TEXT, 110, "ajmpefgh");
	assert_code(m, TEXT, 90, "anopefgh");
	assert_code(m, TEXT + 2, 200, "mXYfgh");
	assert_int_equal(mapping_code_version(kernel_at(m, TEXT, 99), 99), 0);
	assert_int_equal(mapping_code_version(kernel_at(m, MODULES, 300), 300), 0);
	assert_int_equal(address_space_next_change(machine_kernel_space(m), 100), 200);
	assert_int_equal(machine_doubts(m)->stray_pokes, 1);
}

static void a_trampoline_has_only_the_bytes_poked_into_it(void **state)
{
	feed_ksymbol(*state, 10, false, "ftrace_trampoline");
	feed_poke(*state, 11, MODULES, "", "long");
	feed_poke(*state, 19, MODULES, "long", "");
	feed_ksymbol(*state, 20, true, "ftrace_trampoline");
	feed_ksymbol(*state, 30, false, "ftrace_trampoline");
	feed_poke(*state, 31, MODULES, "", "hi");
	feed_poke(*state, 31, MODULES + 3, "", "!");

	const struct machine *m = sideband_seal(*state);

	assert_code(m, MODULES, 10, "");
	assert_code(m, MODULES, 11, "long");
	assert_null(kernel_at(m, MODULES, 20));
	assert_code(m, MODULES, 31, "hi");
	assert_int_equal(kernel_at(m, MODULES, 10)->died, 20);
	assert_int_equal(address_space_find_later(machine_kernel_space(m), MODULES, 10)->born, 30);
	assert_int_not_equal(mapping_code_version(kernel_at(m, MODULES, 11), 11),
			     mapping_code_version(kernel_at(m, MODULES, 31), 31));
}

static void bpf_programs_at_one_address_keep_their_own_code(void **state)
{
	static const char *const names[] = { "bpf_prog_a", "bpf_prog_missed", "bpf_prog_c" };
	struct sideband *s = *state;
	struct perf_bpf_function first = { 1, "a", MODULES, { (const uint8_t *)"AAAA", 4 } };
	struct perf_bpf_function third = { 3, "c", MODULES, { (const uint8_t *)"CCCC", 4 } };

	assert_true(vector_push(&s->file.features.bpf_functions, first));
	assert_true(vector_push(&s->file.features.bpf_functions, third));
	for (int id = 1; id <= 3; id++) {
		feed_ksymbol(s, 10 * id, false, names[id - 1]);
		feed(s, 10 * id + 1, PERF_RECORD_BPF_EVENT, 0, "hhwq", PERF_BPF_EVENT_PROG_LOAD, 0,
		     id, UINT64_C(0));
		feed_ksymbol(s, 10 * id + 5, true, names[id - 1]);
	}

	const struct machine *m = sideband_seal(s);

	assert_code(m, MODULES, 10, "AAAA");
	assert_code(m, MODULES, 20, "");
	assert_code(m, MODULES, 30, "CCCC");
	assert_string_equal(symbol_at(m, MODULES + 3, 20), "bpf_prog_missed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sideband_test(the_kernel_is_relocated_and_shared_by_all_tasks),
		sideband_test(an_old_map_from_address_0_spares_users_and_modules),
		sideband_test(a_map_with_hidden_addresses_covers_the_upper_half),
		sideband_test(with_no_map_there_is_no_kernel),
		sideband_test(a_supplied_kernel_needs_no_map),
		sideband_test(a_kcore_stands_behind_every_kernel_address),
		sideband_test(a_32_bit_kernel_begins_where_its_maps_do),
		sideband_test(an_entry_trampoline_is_a_view_of_the_kernel),
		sideband_test(poked_code_is_read_as_it_was_at_each_time),
		sideband_test(a_trampoline_has_only_the_bytes_poked_into_it),
		sideband_test(bpf_programs_at_one_address_keep_their_own_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
