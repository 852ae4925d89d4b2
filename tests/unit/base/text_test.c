#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lines.h"
#include "tests/unit/support/test.h"

static void assert_like_printf(uint64_t value)
{
	AUTO(text_deinit) struct text text = { 0 };
	char expected[128];

	snprintf(expected, sizeof(expected),
		 "%" PRIu64 "%9" PRIu64 "%" PRIx64 "%08" PRIx64 "%" PRId64, value, value, value,
		 value, (int64_t)value);
	text_add_decimal(&text, value, 0, ' ');
	text_add_decimal(&text, value, 9, ' ');
	text_add_hex(&text, value, 0, ' ');
	text_add_hex(&text, value, 8, '0');
	text_add_signed(&text, (int64_t)value);
	assert_string_equal(text_string(&text), expected);
}

static void numbers_of_every_length_match_printf(void **state)
{
	for (uint64_t i = 0, power = 1; i < 64; i++, power *= 10) {
		assert_like_printf(power);
		assert_like_printf(power - 1);
		assert_like_printf(BIT(i));
		assert_like_printf(UINT64_MAX >> i);
	}
}

static void formatting_grows_the_text(void **state)
{
	AUTO(text_deinit) struct text text = { 0 };

	assert_string_equal(text_string(&text), "");
	for (int width = 1; width <= 300; width++) {
		text_clear(&text);
		text_printf(&text, "%*c", width, 'x');
		assert_int_equal(strspn(text_string(&text), " "), width - 1);
		assert_string_equal(text_string(&text) + width - 1, "x");
	}
}

static void a_failure_to_grow_is_remembered(void **state)
{
	AUTO(text_deinit) struct text text = { 0 };

	text_add(&text, "kept");
	assert_false(text_reserve(&text, SIZE_MAX));
	assert_true(text.failed);
	assert_string_equal(text_string(&text), "kept");
}

static void assert_bytes(struct bytes bytes, const char *expected)
{
	assert_int_equal(bytes.size, strlen(expected));
	assert_memory_equal(bytes.data, expected, bytes.size);
}

static void lines_are_read_as_people_save_them(void **state)
{
	struct lines lines = lines_over(bytes_of_string("\xef\xbb\xbfone\r\n\r\n \t\n a\tb c  d"));
	struct bytes line;

	assert_true(lines_next(&lines, &line));
	assert_bytes(line, "one");
	assert_true(lines_next(&lines, &line));
	assert_int_equal(lines.number, 4);
	assert_bytes(line_take_word(&line), "a");
	assert_bytes(line_take_last_word(&line), "d");
	assert_bytes(line, "b c");
	assert_false(lines_next(&lines, &line));
}

static void a_word_is_a_number_only_as_a_whole(void **state)
{
	static const char *const neither[] = { "", "0x", "-1", "1 ", "g", "18446744073709551616" };
	uint64_t value;

	assert_true(word_to_hex(bytes_of_string("0XfF"), &value));
	assert_int_equal(value, 255);
	assert_true(word_to_decimal(bytes_of_string("18446744073709551615"), &value));
	assert_int_equal(value, UINT64_MAX);
	assert_false(word_to_decimal(bytes_of_string("a"), &value));
	for (size_t i = 0; i < ARRAY_SIZE(neither); i++) {
		assert_false(word_to_hex(bytes_of_string(neither[i]), &value));
		assert_false(word_to_decimal(bytes_of_string(neither[i]), &value));
	}
}

static void an_error_gains_context_and_stays_in_bounds(void **state)
{
	struct error err;

	error_format(&err, ERROR_BAD_INPUT, "cause %d", 1);
	error_format_prefix(&err, "file");
	assert_string_equal(err.message, "file: cause 1");
	error_format_prefix(&err, "%765s", "long");
	assert_int_equal(strlen(err.message), sizeof(err.message) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_of_every_length_match_printf),
		cmocka_unit_test(formatting_grows_the_text),
		cmocka_unit_test(a_failure_to_grow_is_remembered),
		cmocka_unit_test(lines_are_read_as_people_save_them),
		cmocka_unit_test(a_word_is_a_number_only_as_a_whole),
		cmocka_unit_test(an_error_gains_context_and_stays_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
