#include <math.h>

#include "base/format/human.h"
#include "base/format/json.h"
#include "decoder/format/display.h"
#include "tests/unit/support/test.h"

static void assert_and_clear(struct text *text, const char *expected)
{
	assert_string_equal(text_string(text), expected);
	text_deinit(text);
}

static void numbers_are_rounded_into_the_right_unit(void **state)
{
	assert_string_equal(human_count(999).text, "999");
	assert_string_equal(human_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(human_bytes(1023).text, "1023 B");
	assert_string_equal(human_bytes(1536).text, "1.50 KiB");
	assert_string_equal(human_bytes((1 << 20) - 1).text, "1.00 MiB");
	assert_string_equal(human_bytes(UINT64_MAX).text, "16.0 EiB");
	assert_string_equal(human_duration(0).text, "0 ns");
	assert_string_equal(human_duration(9999).text, "10.0 us");
	assert_string_equal(human_duration(999999).text, "1.00 ms");
	assert_string_equal(human_duration(125000000000).text, "2 min 05 s");
	assert_string_equal(human_duration(3720000000000).text, "1 h 02 min");
}

static void a_percentage_does_not_round_to_all_or_nothing(void **state)
{
	assert_string_equal(human_percent(1, 3).text, "33.33%");
	assert_string_equal(human_percent(0, 3).text, "0.00%");
	assert_string_equal(human_percent(3, 3).text, "100.00%");
	assert_string_equal(human_percent(1, 1000000).text, "<0.01%");
	assert_string_equal(human_percent(999999, 1000000).text, "99.99%");
	assert_string_equal(human_percent(0, 0).text, "-");
}

static void json_has_a_line_for_each_outermost_value(void **state)
{
	struct text text = { 0 };
	struct json json = json_into(&text);

	json_begin_object(&json, NULL);
	json_begin_array(&json, "a");
	json_signed(&json, NULL, INT64_MIN);
	json_begin_object(&json, NULL);
	json_end_object(&json);
	json_double(&json, NULL, NAN, 2);
	json_double(&json, NULL, 0.5, 2);
	json_end_array(&json);
	json_optional_string(&json, "absent", NULL);
	json_string(&json, "s", NULL);
	json_end_object(&json);
	json_begin_array(&json, NULL);
	json_hex(&json, NULL, UINT64_MAX);
	json_time(&json, NULL, 12000001000);
	json_end_array(&json);
	assert_and_clear(&text, "{\"a\":[-9223372036854775808,{},null,0.50],\"s\":null}\n"
				"[\"0xffffffffffffffff\",\"12.000001000\"]\n");
}

static void any_name_is_harmless_in_json_and_on_a_terminal(void **state)
{
	static const char *const cases[][3] = {
		{ "é漢😀", "\"é漢😀\"", "é漢😀" },
		{ "\"\\", "\"\\\"\\\\\"", "\"\\" },
		{ "\033[m\n\177", "\"\\u001b[m\\u000a\\u007f\"", "\\x1b[m\\x0a\\x7f" },
		{ "\xc2\x9b", "\"\\u009b\"", "\\xc2\\x9b" },
		{ "\xc0\xaf", "\"\\ufffd\\ufffd\"", "\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\"", "\\xed\\xa0\\x80" },
		{ "\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\"", "\\xf4\\x90\\x80\\x80" },
		{ "x\xe6\xbc", "\"x\\ufffd\\ufffd\"", "x\\xe6\\xbc" },
		{ "\xe2\x80\x8f", "\"\xe2\x80\x8f\"", "\\xe2\\x80\\x8f" },
	};
	struct text text = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_string(&(struct json){ &text }, NULL, cases[i][0]);
		assert_and_clear(&text, cases[i][1]);
		display_add(&text, cases[i][0]);
		assert_and_clear(&text, cases[i][2]);
	}
}

static void shortening_keeps_what_tells_names_apart(void **state)
{
	static const char symbol[] = "std::map<std::pair<int, long>, Value>::operator<<";
	static const struct {
		const char *string;
		enum shortening how;
		size_t width;
		const char *expected;
	} cases[] = {
		{ symbol, SHORTEN_SYMBOL, 49, symbol },
		{ symbol, SHORTEN_SYMBOL, 48, "std::map<std::pair<...>, Value>::operator<<" },
		{ symbol, SHORTEN_SYMBOL, 30, "std::map<...>::operator<<" },
		{ symbol, SHORTEN_SYMBOL, 22, "map<...>::operator<<" },
		{ symbol, SHORTEN_SYMBOL, 18, "map::operator<<" },
		{ "ns::Parser<char>::parse(ns::Text const&)", SHORTEN_SYMBOL, 26,
		  "Parser::parse(Text const&)" },
		{ "| `-std::vector<Thing>::at (inlined)", SHORTEN_SYMBOL, 30,
		  "| `-vector<...>::at (inlined)" },
		{ "<app::geo::Square as app::geo::Shape>::area", SHORTEN_SYMBOL, 23,
		  "<Square as Shape>::area" },
		{ "<app::geo::Square as app::geo::Shape>::area", SHORTEN_SYMBOL, 22,
		  "Square::area" },
		{ "app::run::<app::Job>::{closure#0}", SHORTEN_SYMBOL, 16, "run::{closure#0}" },
		{ "core::ptr::<impl *mut T>::add::<u8>", SHORTEN_SYMBOL, 18, "<impl *mut T>::add" },
		{ "net/http.(*Server).Serve", SHORTEN_SYMBOL, 15, "(*Server).Serve" },
		{ "a_long_name_in_c.isra.0", SHORTEN_SYMBOL, 17, "a_long_....isra.0" },
		{ "<Vec<Thing> as Drop>::drop", SHORTEN_SYMBOL, 25, "<Vec<...> as Drop>::drop" },
		{ "/usr/lib/libc.so.6", SHORTEN_PATH, 13, ".../libc.so.6" },
		{ "漢字漢字漢字", SHORTEN_END, 8, "漢字..." },
		{ "never", SHORTEN_NEVER, 2, "never" },
	};
	struct text text = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		display_add_fitted(&text, cases[i].string, cases[i].width, cases[i].how);
		assert_and_clear(&text, cases[i].expected);
	}
	for (size_t width = 0; width < sizeof(symbol); width++) {
		display_add_fitted(&text, symbol, width, SHORTEN_SYMBOL);
		assert_in_range(text.length, 0, width);
		text_deinit(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_rounded_into_the_right_unit),
		cmocka_unit_test(a_percentage_does_not_round_to_all_or_nothing),
		cmocka_unit_test(json_has_a_line_for_each_outermost_value),
		cmocka_unit_test(any_name_is_harmless_in_json_and_on_a_terminal),
		cmocka_unit_test(shortening_keeps_what_tells_names_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
