#include "decoder/image/jit.h"
#include "tests/unit/image/fixtures.h"

enum { LOAD, MOVE, DEBUG_INFO };

#define ADD(dump, type, ...) \
	text_add_bytes(dump, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

static struct text begin_dump(uint64_t flags)
{
	struct text dump = { 0 };

	ADD(&dump, uint32_t, 0x4a695444, 1, 40, 62, 0, 7);
	ADD(&dump, uint64_t, 1, flags);
	return dump;
}

/* The function's number is its time. */
static void add_load(struct text *dump, uint64_t time, uint64_t address, const char *name,
		     const char *code)
{
	ADD(dump, uint32_t, LOAD, 56 + strlen(name) + 1 + strlen(code));
	ADD(dump, uint64_t, time, 0, address, address, strlen(code), time);
	text_add_bytes(dump, name, strlen(name) + 1);
	text_add(dump, code);
}

static struct image *finish_dump(struct text *dump)
{
	write_file("jit-7.dump", dump->data, dump->length);
	text_deinit(dump);
	return get((struct image_spec){ .kind = IMAGE_JITDUMP, .path = "jit-7.dump" });
}

static void loads_have_their_own_names_and_bytes(void **state)
{
	struct text dump = begin_dump(1);

	add_load(&dump, 10, 0x5000, "first", "abc");
	ADD(&dump, uint32_t, DEBUG_INFO, 16, 0, 0);
	add_load(&dump, 20, 0x5000, "second", "XY");
	ADD(&dump, uint32_t, MOVE, 64);
	ADD(&dump, uint64_t, 30, 0, 0x6000, 0x5000, 0x6000, 2, 20);

	struct image *image = finish_dump(&dump);
	const struct jit_loads *loads = image_jit_loads(image);
	const struct jit_load moved = { 30, 0x6000, 2, loads->items[1].offset };

	assert_int_equal(loads->count, 3);
	assert_int_equal(loads->pid, 7);
	assert_true(loads->times_are_tsc);
	assert_int_equal(loads->items[0].time, 10);
	assert_int_equal(loads->items[0].address, 0x5000);
	assert_string_equal(name_at(image, loads->items[0].offset + 2), "first");
	assert_int_equal(byte_at(image, loads->items[0].offset + 2), 'c');
	assert_string_equal(name_at(image, loads->items[1].offset), "second");
	assert_int_equal(byte_at(image, loads->items[1].offset), 'X');
	assert_memory_equal(&loads->items[2], &moved, sizeof(moved));
	assert_false(image_explain(image, NULL));
}

static void a_dump_cut_short_keeps_its_whole_records(void **state)
{
	struct text dump = begin_dump(0);

	for (uint64_t time = 1; time <= 200000; time++)
		add_load(&dump, time, time % 1000 * 16, "f", "code");
	dump.length--;

	struct image *image = finish_dump(&dump);
	const struct jit_loads *loads = image_jit_loads(image);

	assert_int_equal(loads->count, 199999);
	assert_int_equal(loads->unread_size, 61);
	assert_string_equal(name_at(image, loads->items[199998].offset), "f");
	assert_non_null(strstr(image_origin(image)->damage, "cut short"));
}

static void another_file_is_no_dump(void **state)
{
	struct text dump = begin_dump(0);

	dump.data[0]++;

	struct image *image = finish_dump(&dump);

	assert_int_equal(image_jit_loads(image)->count, 0);
	assert_explains(image, "jit-7.dump: is not a jitdump");
}

static void a_perf_map_gives_names_and_the_last_one_counts(void **state)
{
	write_text("root/tmp/perf-7.map", "5000 20 replaced by the last\n"
					  "nonsense\n"
					  "0x6000 0x10 LazyCompile:*f a.js:1\r\n"
					  "5000 10 new");
	search_under("root");

	struct image *image =
		get((struct image_spec){ .kind = IMAGE_ANONYMOUS, .path = "//anon", .pid = 7 });

	assert_string_equal(name_at(image, 0x500f), "new");
	assert_string_equal(name_at(image, 0x600f), "LazyCompile:*f a.js:1");
	assert_string_equal(name_at(image, 0x6010), "[unknown]");
	assert_explains(image, "names but no code");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(loads_have_their_own_names_and_bytes),
		IMAGE_TEST(a_dump_cut_short_keeps_its_whole_records),
		IMAGE_TEST(another_file_is_no_dump),
		IMAGE_TEST(a_perf_map_gives_names_and_the_last_one_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
