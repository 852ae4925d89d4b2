#include "base/error.h"

#include <errno.h>
#include <string.h>

#include "tests/unit/support/test.h"

static void only_the_cause_tells_that_memory_ran_out(void **state)
{
	struct error err;

	error_format_no_memory(&err);
	error_format_prefix(&err, "perf.data");
	assert_string_equal(err.message, "perf.data: out of memory");
	assert_int_equal(err.code, ERROR_NO_MEMORY);
	error_format(&err, ERROR_BAD_INPUT, "out of memory/perf.data: is empty");
	assert_int_equal(err.code, ERROR_BAD_INPUT);
	errno = ENOMEM;
	error_format_errno(&err, "cannot map");
	assert_int_equal(err.code, ERROR_NO_MEMORY);
	errno = ENOENT;
	error_format_errno(&err, "cannot open");
	assert_int_equal(err.code, ERROR_SYSTEM);
}

static void the_hint_is_kept_apart(void **state)
{
	struct error err;

	error_format(&err, ERROR_BAD_INPUT, "%s is cut at %d; copy %s again; or not", "a; b", 7,
		     "it");
	error_format_prefix(&err, "in %s", "c; d");
	assert_string_equal(err.message, "in c; d: a; b is cut at 7");
	assert_string_equal(err.hint, "copy it again; or not");
	assert_string_equal(error_text(&err).text,
			    "in c; d: a; b is cut at 7; copy it again; or not");
	error_format(&err, ERROR_BAD_INPUT, "%s is empty", "a; b");
	assert_string_equal(error_text(&err).text, "a; b is empty");
	assert_string_equal(err.hint, "");
	error_format(&err, ERROR_BAD_INPUT, "is empty; %s", "");
	assert_string_equal(error_text(&err).text, "is empty");
	error_format_sentence(&err, ERROR_NO_DATA, "100% is missing; pass --symfs");
	assert_string_equal(err.message, "100% is missing");
	assert_string_equal(err.hint, "pass --symfs");
}

static void a_message_of_any_length_is_cut_to_fit(void **state)
{
	struct error err;

	for (int width = 1; width < 3 * ERROR_TEXT_SIZE; width++) {
		error_format(&err, ERROR_BAD_INPUT, "%*d; hint", width, 1);
		assert_int_equal(strlen(err.message), MIN(width, ERROR_TEXT_SIZE - 1));
		assert_int_equal(strlen(error_text(&err).text),
				 MIN(width + 6, ERROR_TEXT_SIZE - 1));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_cause_tells_that_memory_ran_out),
		cmocka_unit_test(the_hint_is_kept_apart),
		cmocka_unit_test(a_message_of_any_length_is_cut_to_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
