#include "tests/unit/support/sideband.h"

enum { PAGE = 0x1000 };

static void assert_mapping(const struct mapping *mapping, uint64_t start, uint64_t end,
			   uint64_t pgoff, uint64_t born, uint64_t died)
{
	assert_non_null(mapping);
	assert_int_equal(mapping->start, start);
	assert_int_equal(mapping->end, end);
	assert_int_equal(mapping->pgoff, pgoff);
	assert_int_equal(mapping->born, born);
	assert_int_equal(mapping->died, died);
}

static void a_new_mapping_splits_an_old_one(void **state)
{
	size_t count;

	feed_mmap(*state, 10, 7, 0x1000, 0x4000, 0x100, "/wide");
	feed_mmap(*state, 20, 7, 0x2000, 0x1000, 0, "/narrow");

	const struct machine *m = sideband_seal(*state);
	const struct address_space *space = machine_task(m, 7, 7, 0).space;

	assert_null(address_space_find(space, 0x1000, 9));
	assert_mapping(address_space_find(space, 0x2000, 19), 0x1000, 0x5000, 0x100, 10, 20);
	assert_mapping(address_space_find(space, 0x1fff, 20), 0x1000, 0x2000, 0x100, 20,
		       END_OF_TIME);
	assert_mapping(address_space_find(space, 0x2000, 20), 0x2000, 0x3000, 0, 20, END_OF_TIME);
	assert_mapping(address_space_find(space, 0x3000, 20), 0x3000, 0x5000, 0x2100, 20,
		       END_OF_TIME);
	assert_null(address_space_find(space, 0x5000, 20));
	assert_string_equal(machine_mappings(m, &count)[1]->name, "/narrow");
	assert_int_equal(count, 2);
}

static void feed_data(struct sideband *s, uint64_t time, uint64_t start)
{
	feed(s, time, PERF_RECORD_MMAP, PERF_CPUMODE_USER | PERF_MISC_MMAP_DATA, "wwqqqs", 7, 7,
	     start, (uint64_t)PAGE, UINT64_C(0), "//anon");
}

static void only_changes_to_code_end_a_cache(void **state)
{
	feed_mmap(*state, 10, 7, 0x1000, PAGE, 0, "/code");
	feed_data(*state, 20, 0x8000);
	feed_data(*state, 25, 0x8000);
	feed_data(*state, 30, 0x1000);

	const struct address_space *space = machine_task(sideband_seal(*state), 7, 7, 0).space;

	assert_int_equal(address_space_next_change(space, 0), 10);
	assert_int_equal(address_space_next_change(space, 10), 30);
	assert_int_equal(address_space_next_change(space, 30), END_OF_TIME);
	assert_int_equal(address_space_last_change(space, 9), 0);
	assert_int_equal(address_space_last_change(space, 29), 10);
	assert_false(address_space_find(space, 0x8000, 20)->executable);
}

static void finds_the_next_holder_of_an_address(void **state)
{
	feed_mmap(*state, 10, 7, 0x1000, 0x2000, 0, "/first");
	feed_mmap(*state, 20, 7, 0x2000, PAGE, 0, "/beside");
	feed_mmap(*state, 30, 7, 0x1000, PAGE, 0, "/second");

	const struct address_space *space = machine_task(sideband_seal(*state), 7, 7, 0).space;

	assert_string_equal(address_space_find_later(space, 0x1000, 9)->name, "/first");
	assert_string_equal(address_space_find_later(space, 0x1000, 10)->name, "/second");
	assert_null(address_space_find_later(space, 0x1000, 30));
	assert_null(address_space_find_later(space, 0x3000, 0));
}

static void sizes_of_zero_and_past_the_top_do_no_harm(void **state)
{
	feed_mmap(*state, 1, 7, 0x1000, UINT64_MAX, 0, "/huge");
	feed_mmap(*state, 2, 7, 0x2000, 0, 0, "/empty");

	const struct address_space *space = machine_task(sideband_seal(*state), 7, 7, 0).space;

	assert_mapping(address_space_find(space, 0x2000, 2), 0x1000, UINT64_MAX, 0, 1, END_OF_TIME);
}

static void list_build_id(struct sideband *s, const char *path, uint8_t id)
{
	struct perf_build_id_entry entry = { path, { { id, id }, 2, true }, -1, PERF_CPUMODE_USER };

	assert_true(vector_push(&s->file.features.build_ids, entry));
}

static const char *build_id_at(const struct machine *m, uint64_t address)
{
	const struct address_space *space = machine_task(m, 7, 7, 0).space;

	return image_origin(address_space_find(space, address, END_OF_TIME)->image)->build_id;
}

static void a_build_id_comes_from_the_record_or_else_the_table(void **state)
{
	list_build_id(*state, "/app", 0x11);
	list_build_id(*state, "[vdso]", 0x64);
	list_build_id(*state, "[vdso32]", 0x32);
	feed_mmap(*state, 1, 7, 0x1000, PAGE, 0, "/app");
	feed(*state, 2, PERF_RECORD_MMAP2, PERF_CPUMODE_USER | PERF_MISC_MMAP_BUILD_ID,
	     "wwqqq"
	     "wrqq"
	     "wws",
	     7, 7, UINT64_C(0x2000), (uint64_t)PAGE, UINT64_C(0), 4, "\xab\xcd\xef\x01",
	     UINT64_C(0), UINT64_C(0), 5, 2, "/app");
	feed_mmap(*state, 3, 7, 0xf7000000, PAGE, 0, "[vdso]");
	feed_mmap(*state, 3, 7, 0x7fff00000000, PAGE, 0, "[vdso]");

	const struct machine *m = sideband_seal(*state);

	assert_string_equal(build_id_at(m, 0x1000), "1111");
	assert_string_equal(build_id_at(m, 0x2000), "abcdef01");
	assert_string_equal(build_id_at(m, 0xf7000000), "3232");
	assert_string_equal(build_id_at(m, 0x7fff00000000), "6464");
}

static void a_machine_needs_no_recording(void **state)
{
	struct sideband *s = *state;
	struct image_spec raw = { IMAGE_RAW_FILE, sideband_write_file(s, "code", "abcdef", 6) };
	struct error err;
	char code[8] = "";

	s->images = image_store_create(&s->search, &err);
	s->machine = machine_create(NULL, s->images, &err);

	struct mapping_spec spec = { .pid = -1,
				     .start = 0x1000,
				     .size = 4,
				     .pgoff = 2,
				     .image = image_store_get(s->images, &raw) };

	assert_true(machine_add_mapping(s->machine, &spec, &err));

	const struct address_space *space = machine_task(sideband_seal(s), -1, -1, 0).space;
	const struct mapping *mapping = address_space_find(space, 0x1001, 0);

	mapping_read_code(mapping, mapping_offset_of(mapping, 0x1001), 0, code, sizeof(code));
	assert_string_equal(code, "def");
	assert_string_equal(name_at(s->machine, 7, 0x1001, 0), "nothing");
}

/* The model is a table of every page of every process at every time: 0, or its offset. */
static void agrees_with_a_page_table_on_random_histories(void **state)
{
	enum { TIMES = 150, PROCESSES = 12, PAGES = 64, CHANGES_PER_TIME = 4 };
	static uint64_t model[TIMES][PROCESSES + 1][PAGES];
	unsigned seed = 1, serial = 0;

	for (unsigned time = 1; time < TIMES; time++) {
		memcpy(model[time], model[time - 1], sizeof(model[0]));
		for (int i = 0; i < CHANGES_PER_TIME; i++) {
			int pid = 1 + rand_r(&seed) % PROCESSES,
			    parent = 1 + rand_r(&seed) % PROCESSES;
			unsigned first = rand_r(&seed) % PAGES, size = 1 + rand_r(&seed) % 12;
			uint64_t pgoff = (uint64_t)++serial << 32;

			if (rand_r(&seed) % 8 == 0 && pid != parent) {
				feed_fork(*state, time, pid, pid, parent);
				memcpy(model[time][pid], model[time][parent], sizeof(model[0][0]));
				continue;
			}
			feed_mmap(*state, time, pid, first * PAGE, size * PAGE, pgoff, "/file");
			for (unsigned page = first; page < MIN(first + size, PAGES); page++)
				model[time][pid][page] = pgoff + (page - first) * PAGE;
		}
	}

	const struct machine *m = sideband_seal(*state);

	for (unsigned i = 0; i < TIMES * PROCESSES * PAGES; i++) {
		unsigned time = i / PAGES / PROCESSES, pid = 1 + i / PAGES % PROCESSES;
		uint64_t address = i % PAGES * PAGE;
		const struct mapping *found =
			address_space_find(machine_task(m, pid, pid, time).space, address, time);

		assert_int_equal(found ? mapping_offset_of(found, address) : 0,
				 model[time][pid][i % PAGES]);
	}
}

/* With copies, or with lookups that climb the chain of parents, this would not finish. */
static void a_long_chain_of_forks_of_a_large_process_is_cheap(void **state)
{
	enum { MAPPINGS = 100000, FORKS = 50000, LAST = FORKS + 1 };
	uint64_t time = 1;

	for (uint64_t i = 1; i <= MAPPINGS; i++)
		feed_mmap(*state, time++, 1, i * PAGE, PAGE, i, "/library");
	for (int pid = 2; pid <= LAST; pid++) {
		feed_fork(*state, time++, pid, pid, pid - 1);
		feed_fork(*state, time++, pid + FORKS, pid + FORKS, pid);
		if (pid % 4 == 0)
			feed_mmap(*state, time++, pid + FORKS, 0, BIT(40), 0, "/everything");
	}

	const struct machine *m = sideband_seal(*state);
	const struct address_space *last = machine_task(m, LAST, LAST, time).space;

	for (uint64_t i = 1; i <= MAPPINGS; i++)
		assert_int_equal(address_space_find(last, i * PAGE, time)->pgoff, i);
	assert_string_equal(name_at(m, 4 + FORKS, PAGE, time), "/everything");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sideband_test(a_new_mapping_splits_an_old_one),
		sideband_test(only_changes_to_code_end_a_cache),
		sideband_test(finds_the_next_holder_of_an_address),
		sideband_test(sizes_of_zero_and_past_the_top_do_no_harm),
		sideband_test(a_build_id_comes_from_the_record_or_else_the_table),
		sideband_test(a_machine_needs_no_recording),
		sideband_test(agrees_with_a_page_table_on_random_histories),
		sideband_test(a_long_chain_of_forks_of_a_large_process_is_cheap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
