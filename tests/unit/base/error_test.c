#include "base/error.h"

#include <errno.h>

#include "tests/unit/support/test.h"

static void only_the_cause_tells_that_memory_ran_out(void **state)
{
	struct error err;

	error_format_no_memory(&err);
	error_format_prefix(&err, "perf.data");
	assert_string_equal(err.message, "perf.data: out of memory");
	assert_true(err.lacks_memory);
	error_format(&err, "out of memory/perf.data: is empty");
	assert_false(err.lacks_memory);
	errno = ENOMEM;
	error_format_errno(&err, "cannot map");
	assert_true(err.lacks_memory);
	errno = ENOENT;
	error_format_errno(&err, "cannot open");
	assert_false(err.lacks_memory);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_cause_tells_that_memory_ran_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
