#include "base/cleanup.h"
#include "decoder/format/report/saved/parse.h"
#include "tests/unit/support/test.h"

/* Reads the text, and expects it to be written back as `expected`, or to fail with that. */
static void expect_bytes(const void *text, size_t size, const char *expected)
{

	AUTO(text_deinit) struct text written = { 0 };
	struct json json = json_into(&written);
	struct error err;
	AUTO(json_put) struct json_object *all = json_parse((struct bytes){ text, size }, &err);

	if (all) {
		json_write(&json, NULL, all);
		written.length--;
	}
	assert_string_equal(all ? text_string(&written) : err.message, expected);
}

#define EXPECT(text, expected) expect_bytes(text, sizeof(text) - 1, expected)

static void reads_every_kind(void **state)
{
	EXPECT("", "[]");
	EXPECT(" {\"a\" : [null,true , false,\"\",{},[]]}\r\n\t7",
	       "[{\"a\":[null,true,false,\"\",{},[]]},7]");
}

static void reads_counts_however_they_are_spelled(void **state)
{
	EXPECT("18446744073709551615 1e+17 5.0 25E-1 -3 1e20 1e999",
	       "[18446744073709551615,100000000000000000,5,25E-1,-3,1e20,1e999]");
	/* jq 1.6 rounds the largest count up. */
	EXPECT("18446744073709552000", "[18446744073709551615]");
}

static void reads_escapes(void **state)
{
	EXPECT("\"\\/\\n\\u00e9\\u20ac\\ud83d\\ude00\"", "[\"/\\u000aé€😀\"]");
	EXPECT("\"\\ud83d\\u0041\\ude00\\u0000\"", "[\"\ufffdA\ufffd\ufffd\"]");
	EXPECT("\"\\\\u0000\"", "[\"\\\\u0000\"]");
}

static void reads_what_windows_writes(void **state)
{
	EXPECT("\xef\xbb\xbf{}\r\n\xef\xbb\xbf[]\r\n", "[{},[]]");
	EXPECT("\xff\xfe\"\0\xac\x20\"\0", "[\"€\"]");
	EXPECT("\xfe\xff\0\"\xd8\x3d\xde\0\0\"", "[\"😀\"]");
}

static void says_where_it_fails(void **state)
{
	EXPECT("{\n \"a\": 1,\n}", "line 3, column 1: expected a string in double quotes");
	EXPECT("[1 2]", "line 1, column 4: expected ',' or ']'");
	EXPECT("{\"a\":1 \"b\":2}", "line 1, column 8: expected ',' or '}'");
	EXPECT("{\"a\" 1}", "line 1, column 6: expected ':'");
	EXPECT("[1,]", "line 1, column 4: expected a JSON value");
	EXPECT("[1x]", "line 1, column 3: this is no number that JSON knows");
	EXPECT("[\"a", "line 1, column 4: the JSON is cut short");
	EXPECT("[\"\\x\"]", "line 1, column 3: this is no escape that JSON knows");
	EXPECT("[\"a\\\",\n\"b\"]", "line 1, column 7: a string lacks its closing quote");
	EXPECT("[tru, 1]", "line 1, column 2: expected a JSON value");
	EXPECT("[] // no comments", "line 1, column 4: expected a JSON value");
}

static void writes_as_json_what_json_c_lets_pass(void **state)
{
	EXPECT("[NaN, -Infinity, \"a\n\", {'a':1, \"a\":2}]",
	       "[[null,null,\"a\\u000a\",{\"a\":2}]]");
}

static void reads_the_same_wherever_a_large_text_is_parted(void **state)
{
#define ITEMS "{\"key\":[-1.5e+3,18446744073709551615,true,null,"
	static const char items[] = ITEMS "\"\\ud83d\\ude00\"]}]";
	static char text[(1 << 20) + sizeof(items)] = "[";

	for (size_t at = (1 << 20) - strlen(items); at <= 1 << 20; at++) {
		memset(text + 1, ' ', at - 1);
		memcpy(text + at, items, sizeof(items));
		expect_bytes(text, at + strlen(items), "[[" ITEMS "\"😀\"]}]]");
	}
}

static void refuses_every_cut(void **state)
{
	static const char text[] = "{\"a\":[-1.5e+3,true,null,\"\\u00e9\\n\"],\"b\":{}}";

	for (size_t size = 1; size < strlen(text); size++) {

		AUTO_FREE uint8_t *cut = memcpy(malloc(size), text, size);

		assert_null(json_parse((struct bytes){ cut, size }, &(struct error){ "" }));
	}
}

static void bounds_the_depth(void **state)
{
	static char deep[1 << 20];

	memset(deep, '[', sizeof(deep));
	expect_bytes(deep, sizeof(deep), "line 1, column 66: the nesting is too deep for a report");
}

static void writes_no_key_that_needs_an_escape(void **state)
{
	EXPECT("{\"a\\\"\":1,\"b\":2}", "[{\"b\":2}]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_every_kind),
		cmocka_unit_test(reads_counts_however_they_are_spelled),
		cmocka_unit_test(reads_escapes),
		cmocka_unit_test(reads_what_windows_writes),
		cmocka_unit_test(says_where_it_fails),
		cmocka_unit_test(writes_as_json_what_json_c_lets_pass),
		cmocka_unit_test(reads_the_same_wherever_a_large_text_is_parted),
		cmocka_unit_test(refuses_every_cut),
		cmocka_unit_test(bounds_the_depth),
		cmocka_unit_test(writes_no_key_that_needs_an_escape),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
