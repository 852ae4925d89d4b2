#include "base/mapped_file.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/unit/support/test.h"

static void released_pages_can_be_read_again(void **state)
{
	FILE *stream = tmpfile();
	struct mapped_file file;
	struct error err;

	assert_true(mapped_file_init_fd(&file, fileno(stream), &err));
	assert_int_equal(file.bytes.size, 0);
	fprintf(stream, "%200000s", "end");
	fflush(stream);
	assert_true(mapped_file_init_fd(&file, fileno(stream), &err));
	fclose(stream);
	mapped_file_release(&file, file.bytes);
	assert_int_equal(file.bytes.size, 200000);
	assert_int_equal(file.bytes.data[0], ' ');
	assert_memory_equal(file.bytes.data + 199997, "end", 3);
	mapped_file_deinit(&file);
}

static void only_regular_files_are_mapped(void **state)
{
	struct mapped_file file;
	struct error err;

	assert_false(mapped_file_init(&file, ".", &err));
	assert_string_equal(err.message, "is a folder, not a file");
	assert_false(mapped_file_init(&file, "/dev/null", &err));
	assert_string_equal(err.message, "is not a regular file");
	assert_false(mapped_file_init(&file, "no such file", &err));
	assert_int_equal(errno, ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(released_pages_can_be_read_again),
		cmocka_unit_test(only_regular_files_are_mapped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
