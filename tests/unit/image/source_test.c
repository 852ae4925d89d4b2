/* The expected lines are those of tests/image/inlines.c. */
#include "decoder/image/dwarf/cfi.h"
#include "decoder/image/dwarf/source.h"
#include "tests/unit/image/fixtures.h"

static struct source_location find_marker(struct image *image, uint64_t *offset)
{
	const struct function *walk = image_find_function(image, "walk");

	for (*offset = walk->start; *offset < walk->end && byte_at(image, *offset) != 0x90;)
		++*offset;
	return image_source_at(image, *offset);
}

static void inlined_calls_form_a_chain(void **state)
{
	static const struct source_frame chain[] = {
		{ .function = "leaf", .line = 8, .function_line = 6 },
		{ .function = "middle", .line = 14, .function_line = 11 },
		{ .function = "walk", .line = 19, .function_line = 17 },
	};
	struct image *image = get_fixture("inlines");
	uint64_t offset;
	struct source_location location = find_marker(image, &offset);

	assert_int_equal(location.count, ARRAY_SIZE(chain));
	for (size_t i = 0; i < ARRAY_SIZE(chain); i++) {
		assert_string_equal(location.frames[i].function, chain[i].function);
		assert_int_equal(location.frames[i].line, chain[i].line);
		assert_int_equal(location.frames[i].function_line, chain[i].function_line);
		assert_non_null(strstr(location.frames[i].file, "/tests/image/inlines.c"));
	}
	assert_ptr_equal(image_source_at(image, offset).frames, location.frames);
	assert_int_equal(image_source_at(image, 0).count, 0);
}

static void the_line_table_covers_the_code(void **state)
{
	struct image *image = get_fixture("inlines");
	const struct function *walk = image_find_function(image, "walk");
	uint64_t marker, covered = walk->start;
	size_t count;
	const struct source_row *rows = image_source_rows(image, &count);

	find_marker(image, &marker);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(rows[i].start, covered);
		if (rows[i].start <= marker && marker < rows[i].end)
			assert_int_equal(rows[i].line, 8);
		covered = rows[i].end;
	}
	assert_int_equal(covered, walk->end);
	image_source_rows(get_fixture("shapes"), &count);
	assert_int_equal(count, 0);
}

static bool read_frame_size(Dwarf_Frame *frame, void *size)
{
	Dwarf_Op *rule;
	size_t count;

	if (dwarf_frame_cfa(frame, &rule, &count) != 0 || count != 1)
		return false;
	*(uint64_t *)size = rule->number2;
	return true;
}

/* How far the caller's stack pointer is above the one at `distance` from `function`, or 0. */
static uint64_t frame_size(const char *name, const char *function, uint64_t distance)
{
	struct image *image = get_fixture(name);
	uint64_t size = 0;

	image_with_frame(image, image_find_function(image, function)->start + distance,
			 read_frame_size, &size);
	return size;
}

static void frames_come_from_either_section(void **state)
{
	assert_int_equal(frame_size("shapes", "_start", 0x00), 0);
	assert_int_equal(frame_size("shapes", "_start", 0x23), 8);
	assert_int_equal(frame_size("shapes", "_start", 0x24), 48);
	assert_int_equal(frame_size("inlines-debug-frame", "walk", 0), 8);
}

static int lowest_free_descriptor(void)
{
	int fd = dup(STDOUT_FILENO);

	close(fd);
	return fd;
}

static void no_descriptor_stays_open(void **state)
{
	int before = lowest_free_descriptor();
	uint64_t offset;

	assert_int_equal(find_marker(get_fixture("inlines"), &offset).count, 3);
	assert_int_equal(lowest_free_descriptor(), before);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(inlined_calls_form_a_chain),
		IMAGE_TEST(the_line_table_covers_the_code),
		IMAGE_TEST(frames_come_from_either_section),
		IMAGE_TEST(no_descriptor_stays_open),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
