/* The expected places are those of tests/image/shapes.S. */
#include <elf.h>
#include <pthread.h>

#include "decoder/image/dwarf/source.h"
#include "tests/unit/image/fixtures.h"
#include "tests/unit/support/random.h"

enum { TEXT = 0x401000, THREADS = 4 };

static uint64_t text_offset(struct image *image)
{
	uint64_t offset, address;

	assert_true(image_address_to_offset(image, TEXT, &offset));
	assert_true(image_offset_to_address(image, offset + 2, &address));
	assert_int_equal(address, TEXT + 2);
	assert_int_equal(byte_at(image, offset + 2), 0xc3);
	return offset;
}

static void assert_shapes(const char *name)
{
	static const struct {
		uint64_t start, end, entry;
		enum function_kind kind;
		const char *name;
	} shapes[] = {
		{ 0x00, 0x03, 0x00, FUNCTION_SYMBOL, "_start" },
		{ 0x03, 0x10, 0x03, FUNCTION_UNKNOWN, "[unknown]" },
		{ 0x10, 0x18, 0x10, FUNCTION_SYMBOL, "chosen" },
		{ 0x20, 0x2c, 0x20, FUNCTION_UNNAMED },
		{ 0x30, 0x40, 0x30, FUNCTION_SYMBOL, "sizeless" },
		{ 0x40, 0x48, 0x40, FUNCTION_SYMBOL, "outer" },
		{ 0x48, 0x50, 0x48, FUNCTION_SYMBOL, "inner" },
		{ 0x50, 0x60, 0x40, FUNCTION_SYMBOL, "outer" },
		{ 0x60, 0x70, 0x60, FUNCTION_SYMBOL, "space::Widget::draw" },
		{ 0x70, 0x80, 0x70, FUNCTION_SYMBOL, "core::fmt::write" },
		{ 0x80, 0x90, 0x80, FUNCTION_SYMBOL, "mycrate::run" },
	};
	struct image *image = get_fixture(name);
	uint64_t text = text_offset(image);

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		const struct function *function = image_function_at(image, text + shapes[i].start);

		assert_ptr_equal(image_function_at(image, text + shapes[i].end - 1), function);
		assert_int_equal(function->start, text + shapes[i].start);
		assert_int_equal(function->end, text + shapes[i].end);
		assert_int_equal(function->entry, text + shapes[i].entry);
		assert_int_equal(function->kind, shapes[i].kind);
		if (shapes[i].name)
			assert_string_equal(function_name(function), shapes[i].name);
	}
}

static void symbols_of_every_shape_in_every_kind_of_elf(void **state)
{
	assert_shapes("shapes");
	assert_shapes("shapes-i386");
	assert_shapes("shapes-big-endian");
	assert_int_equal(image_address_bits(get_fixture("shapes-i386")), 32);
	assert_int_equal(image_machine(get_fixture("shapes-big-endian")), EM_PPC64);
}

static void a_stripped_library_has_its_exports_and_its_frames(void **state)
{
	struct image *image = get_fixture("shapes-shared");
	uint64_t text = text_offset(image);
	char unnamed[32];

	snprintf(unnamed, sizeof(unnamed), "0x%llx", (unsigned long long)text + 0x20);
	assert_string_equal(name_at(image, text + 0x48), "outer");
	assert_string_equal(name_at(image, text + 0x24), unnamed);
	assert_null(image_perf_symbol_at(image, text + 0x24));
}

static void functions_are_found_by_any_alias(void **state)
{
	struct image *image = get_fixture("shapes");
	const struct function *chosen = image_function_at(image, text_offset(image) + 0x10);
	const struct function *draw = image_find_function(image, "_ZN5space6Widget4drawEi");

	assert_ptr_equal(image_find_function(image, "local_and_long"), chosen);
	assert_true(chosen->is_global);
	assert_false(image_find_function(image, "inner")->is_global);
	assert_string_equal(function_linkage_name(draw), "_ZN5space6Widget4drawEi");
	assert_null(image_find_function(image, "table"));
}

static void variables_are_apart_from_functions(void **state)
{
	struct image *image = get_fixture("shapes");
	uint64_t table = text_offset(image);

	while (table < 0x10000 && !image_variable_at(image, table))
		table++;
	assert_string_equal(function_name(image_variable_at(image, table + 23)), "table");
	assert_string_equal(function_name(image_variable_at(image, table + 24)), "counter");
	assert_null(image_variable_at(image, table + 32));
	assert_string_equal(name_at(image, table), "[unknown]");
}

static void a_memo_gives_the_answers_of_the_table(void **state)
{
	struct image *images[] = { get_fixture("shapes"), get_fixture("shapes-shared") };
	struct perf_symbol_memo memo = { 0 };
	uint64_t seed = 1;
	unsigned named = 0;

	for (unsigned i = 0; i < 200000; i++) {
		struct image *image = images[!random_below(&seed, 8)];
		uint64_t offset = random_below(&seed, 0x4000);
		const struct function *expected = image_perf_symbol_at(image, offset);

		assert_ptr_equal(image_recall_perf_symbol(image, offset, &memo), expected);
		named += expected != NULL;
	}
	assert_true(named > 1000);
}

static void *name_everything(void *image)
{
	for (uint64_t offset = 0; offset < 0x2000; offset++) {
		name_at(image, offset);
		image_perf_symbol_at(image, offset);
		image_source_at(image, offset);
	}
	return (void *)function_name(image_find_function(image, "_ZN5space6Widget4drawEi"));
}

static void threads_that_race_to_load_agree(void **state)
{
	struct image *image = get_fixture("shapes");
	pthread_t threads[THREADS];
	void *names[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, name_everything, image), 0);
	for (size_t i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &names[i]);
		assert_ptr_equal(names[i], names[0]);
	}
	assert_string_equal(names[0], "space::Widget::draw");
}

static void assert_tiles(struct image *image)
{
	size_t count;
	const struct function *all = image_functions(image, &count);

	assert_int_equal(all[0].start, 0);
	assert_ptr_equal(image_function_at(image, UINT64_MAX), &all[count - 1]);
	for (size_t i = 0; i < count; i++) {
		assert_true(all[i].start < all[i].end);
		assert_int_equal(all[i].end, i + 1 < count ? all[i + 1].start : UINT64_MAX);
		assert_ptr_equal(image_function_at(image, all[i].start), &all[i]);
		assert_ptr_equal(image_function_at(image, all[i].end - 1), &all[i]);
		assert_non_null(function_name(&all[i]));
		image_perf_symbol_at(image, all[i].start);
		image_variable_at(image, all[i].start);
		image_source_at(image, all[i].start);
	}
	image_source_rows(image, &count);
}

static void functions_tile_a_file_however_it_is_damaged(void **state)
{
	static uint8_t bytes[1 << 16];
	unsigned seed = 1;

	for (int round = 0; round < 1500; round++) {
		struct mapped_file file =
			map_fixture(LIST("shapes", "shapes-shared", "inlines")[round % 3]);
		size_t size = MIN(file.bytes.size, sizeof(bytes));

		memcpy(bytes, file.bytes.data, size);
		mapped_file_deinit(&file);
		for (int hits = 0; hits < 6;) {
			size_t at = rand_r(&seed) % size;

			if (bytes[at] || rand_r(&seed) % 8 == 0) {
				bytes[at] = rand_r(&seed);
				hits++;
			}
		}
		search_with((struct image_search){ 0 });
		unlink("damaged");
		write_file("damaged", bytes, size);
		assert_tiles(get((struct image_spec){ .path = "damaged" }));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(symbols_of_every_shape_in_every_kind_of_elf),
		IMAGE_TEST(a_stripped_library_has_its_exports_and_its_frames),
		IMAGE_TEST(functions_are_found_by_any_alias),
		IMAGE_TEST(variables_are_apart_from_functions),
		IMAGE_TEST(a_memo_gives_the_answers_of_the_table),
		IMAGE_TEST(threads_that_race_to_load_agree),
		IMAGE_TEST(functions_tile_a_file_however_it_is_damaged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
