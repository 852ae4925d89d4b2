/* The expected names and lines are those of tests/image/go_table.S. */
#include "decoder/image/dwarf/source.h"
#include "tests/unit/image/fixtures.h"

static const char *const versions[] = { "go-1.16", "go-1.16-pie", "go-1.18-i386", "go-1.20-pie" };

static void functions_have_names_and_bounds(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		struct image *image = get_fixture(versions[i]);
		const struct function *work = image_find_function(image, "main.(*T).work");

		assert_non_null(work);
		assert_int_equal(byte_at(image, work->start - 1), 0xcc);
		assert_int_equal(byte_at(image, work->start), 0x90);
		assert_int_equal(work->end - work->start, 6);
		assert_string_equal(name_at(image, work->end + 1), "main.main");
		assert_string_equal(name_at(image, work->end + 2), "[unknown]");
		assert_string_equal(function_name(image_perf_symbol_at(image, work->end)),
				    "main.main");
	}
}

static void each_byte_has_its_file_and_line(void **state)
{
	static const uint32_t lines[] = { 10, 11, 11, 300, 300, 12 };

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		struct image *image = get_fixture(versions[i]);
		uint64_t start = image_find_function(image, "main.(*T).work")->start;
		size_t count;

		for (size_t at = 0; at < ARRAY_SIZE(lines); at++) {
			struct source_location source = image_source_at(image, start + at);

			assert_int_equal(source.count, 1);
			assert_int_equal(source.frames->line, lines[at]);
			assert_string_equal(source.frames->file,
					    lines[at] == 300 ? "/src/inlined.go" : "/src/app.go");
		}
		assert_int_equal(image_source_at(image, start + ARRAY_SIZE(lines)).count, 0);
		assert_int_equal(image_source_rows(image, &count)[0].start, start);
		assert_int_equal(count, 4);
	}
}

static void an_unknown_version_gives_nothing(void **state)
{
	assert_null(image_find_function(get_fixture("go-unknown"), "main.main"));
}

/* Or else every function could run through the same endless pairs. */
static void a_pair_of_no_length_ends_the_lines(void **state)
{
	size_t count;
	const struct source_row *rows = image_source_rows(get_fixture("go-still"), &count);

	assert_int_equal(count, 1);
	assert_int_equal(rows->line, 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(functions_have_names_and_bounds),
		IMAGE_TEST(each_byte_has_its_file_and_line),
		IMAGE_TEST(an_unknown_version_gives_nothing),
		IMAGE_TEST(a_pair_of_no_length_ends_the_lines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
