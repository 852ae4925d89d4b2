#include "base/cursor.h"

#include "tests/unit/support/test.h"

static const uint8_t counting[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
static const struct bytes fifteen = { counting, sizeof(counting) };

static void reads_either_byte_order_unaligned(void **state)
{
	struct cursor little = cursor_little_endian(fifteen);
	struct cursor big = cursor_over(fifteen, !HOST_IS_BIG_ENDIAN);

	assert_int_equal(cursor_u8(&little), 1);
	assert_int_equal(cursor_u16(&little), 0x0302);
	assert_int_equal(cursor_u32(&little), 0x07060504);
	assert_int_equal(cursor_u64(&little), 0x0f0e0d0c0b0a0908);
	assert_false(cursor_overran(&little));
	assert_int_equal(cursor_u64(&big), 0x0102030405060708);
	assert_int_equal(cursor_u32(&big), 0x090a0b0c);
	assert_int_equal(cursor_u16(&big), 0x0d0e);
}

static void an_overrun_gives_zeros_from_then_on(void **state)
{
	struct cursor c = cursor_little_endian(fifteen);

	cursor_skip(&c, 12);
	assert_int_equal(cursor_u32(&c), 0);
	assert_int_equal(cursor_u8(&c), 0);
	assert_true(cursor_overran(&c));
}

static void a_product_that_wraps_is_too_large(void **state)
{
	struct cursor c = cursor_little_endian(fifteen);

	assert_int_equal(cursor_array(&c, BIT(61) + 1, 8).size, 0);
	assert_true(cursor_overran(&c));
}

static void a_part_cannot_read_past_its_own_end(void **state)
{
	struct cursor c = cursor_little_endian(fifteen), part = cursor_split(&c, 3);
	struct cursor inside = cursor_window(c, 11, 1), outside = cursor_window(c, 13, 0);

	assert_int_equal(cursor_u32(&part), 0);
	assert_int_equal(cursor_u8(&inside), 15);
	assert_true(cursor_overran(&outside));
	assert_int_equal(cursor_u8(&c), 4);
}

static void a_string_needs_its_terminator(void **state)
{
	struct cursor c = cursor_little_endian((struct bytes){ (const uint8_t *)"ab\0cd", 5 });

	assert_string_equal(cursor_string(&c), "ab");
	assert_string_equal(cursor_string(&c), "");
	assert_true(cursor_overran(&c));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_either_byte_order_unaligned),
		cmocka_unit_test(an_overrun_gives_zeros_from_then_on),
		cmocka_unit_test(a_product_that_wraps_is_too_large),
		cmocka_unit_test(a_part_cannot_read_past_its_own_end),
		cmocka_unit_test(a_string_needs_its_terminator),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
