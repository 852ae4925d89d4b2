#include "decoder/image/symbols/function.h"
#include "tests/unit/support/sideband.h"

enum { REGION = 0x10000, CODE = 0x10100, TSC_FLAG = 1 };

struct load_record {
	uint32_t type, size;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t vma, address, code_size, index;
	char name[4], code[4];
};

/* Process 7 loads "old" at time 100, and "new" at the same address at 200. */
static void announce_jitdump(struct sideband *s, uint64_t flags)
{
	struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
		struct load_record loads[2];
	} dump = { 0x4a695444,
		   1,
		   40,
		   62,
		   0,
		   7,
		   0,
		   flags,
		   {
			   { 0, sizeof(struct load_record), 100, 7, 7, CODE, CODE, 4, 1, "old",
			     "111" },
			   { 0, sizeof(struct load_record), 200, 7, 7, CODE, CODE, 4, 2, "new",
			     "222" },
		   } };

	sideband_write_file(s, "jit-7.dump", &dump, sizeof(dump));
	feed_mmap(s, 10, 7, 0x1000, 0x1000, 0, "/jit-7.dump");
	feed_mmap(s, 20, 7, REGION, 0x1000, 0, "//anon");
}

static const struct mapping *mapping_at(const struct machine *m, uint64_t address, uint64_t time)
{
	return address_space_find(machine_task(m, 7, 7, time).space, address, time);
}

static const char *symbol_at(const struct machine *m, uint64_t address, uint64_t time)
{
	const struct mapping *mapping = mapping_at(m, address, time);

	assert_non_null(mapping);
	return function_name(
		image_function_at(mapping->image, mapping_offset_of(mapping, address)));
}

static void anonymous_code_is_named_by_the_perf_map(void **state)
{
	static const char map[] = "10100 10 compiled\n";

	sideband_write_file(*state, "tmp/perf-7.map", map, strlen(map));
	feed_mmap(*state, 20, 7, REGION, 0x1000, 0, "//anon");
	assert_string_equal(symbol_at(sideband_seal(*state), CODE + 1, 20), "compiled");
}

static void loads_take_turns_at_an_address(void **state)
{
	struct sideband *s = *state;
	char code[4];

	s->event.attr.use_clockid = true;
	announce_jitdump(s, 0);

	const struct machine *m = sideband_seal(s);
	const struct mapping *second = mapping_at(m, CODE, 200);

	assert_string_equal(name_at(m, 7, CODE, 99), "//anon");
	assert_string_equal(symbol_at(m, CODE, 199), "old");
	assert_string_equal(symbol_at(m, CODE, 200), "new");
	assert_int_equal(mapping_read_code(second, second->pgoff, 0, code, sizeof(code)), 4);
	assert_string_equal(code, "222");
	assert_int_equal(address_space_next_change(second->space, 100), 200);
	assert_int_equal(machine_doubts(m)->untimed_jitdumps, 0);
}

static void a_region_announced_again_keeps_its_loads(void **state)
{
	struct sideband *s = *state;

	s->event.attr.use_clockid = true;
	announce_jitdump(s, 0);
	feed_mmap(s, 150, 7, REGION - 0x1000, 0x3000, 0, "//anon");

	const struct machine *m = sideband_seal(s);

	assert_string_equal(symbol_at(m, CODE, 150), "old");
	assert_int_equal(mapping_at(m, REGION - 1, 150)->end, CODE);
	assert_int_equal(mapping_at(m, REGION + 0x1000, 150)->start, CODE + 4);
}

static void cycles_are_converted_to_the_recordings_time(void **state)
{
	struct sideband *s = *state;

	s->file.time_conv = (struct perf_time_conv){
		.present = true, .cap_user_time_zero = true, .mult = 3, .shift = 1, .zero = 1000
	};
	announce_jitdump(s, TSC_FLAG);

	const struct machine *m = sideband_seal(s);

	assert_string_equal(symbol_at(m, CODE, 1299), "old");
	assert_string_equal(symbol_at(m, CODE, 1300), "new");
}

static void a_dump_on_another_clock_is_loaded_at_once_and_counted(void **state)
{
	announce_jitdump(*state, 0);

	const struct machine *m = sideband_seal(*state);

	assert_string_equal(symbol_at(m, CODE, 20), "new [uncertain]");
	assert_int_equal(machine_doubts(m)->untimed_jitdumps, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sideband_test(anonymous_code_is_named_by_the_perf_map),
		sideband_test(loads_take_turns_at_an_address),
		sideband_test(a_region_announced_again_keeps_its_loads),
		sideband_test(cycles_are_converted_to_the_recordings_time),
		sideband_test(a_dump_on_another_clock_is_loaded_at_once_and_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
