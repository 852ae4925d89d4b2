#include "decoder/analysis/info/packet_list.h"

#include "base/cleanup.h"
#include "base/text.h"
#include "tests/unit/support/hex.h"
#include "tests/unit/support/test.h"

#define PSB "02 82 02 82 02 82 02 82 02 82 02 82 02 82 02 82 "

/* A letter for each byte, so that it does not matter how runs are divided. */
static void list_part(struct text *map, struct packet_carry *carry, struct stream_part part)
{
	AUTO(packet_list_deinit) struct packet_list list = { 0 };
	struct listed_packet item;
	struct error err;

	assert_true(packet_list_init(&list, carry, part, &err));
	while (packet_list_next(&list, &item)) {
		const char *marks[] = {
			[LISTED_SKIPPED] = "..", [LISTED_INVALID] = "!.", [LISTED_CUT_SHORT] = "??"
		};

		assert_int_equal(item.offset, map->length);
		if (item.kind == LISTED_PACKET)
			marks[LISTED_PACKET] = item.packet.type == PACKET_PAD ? "00" : "P-";
		text_add_char(map, marks[item.kind][0]);
		text_repeat(map, marks[item.kind][1], item.bytes.size - 1);
	}
}

static void the_size_of_the_parts_makes_no_difference(void **state)
{
	uint8_t storage[128];
	struct bytes all = bytes_from_hex(
		"55 02 82 " PSB "02 23 00 00 4d 01 02 03 04 06 02 ff 06 06 " PSB "02 23 19 01",
		storage);

	for (size_t size = 1; size <= all.size; size++) {
		AUTO(text_deinit) struct text map = { 0 };
		struct packet_carry carry = { 0 };

		for (size_t at = 0; at < all.size; at += size)
			list_part(&map, &carry,
				  (struct stream_part){ { all.data + at, MIN(size, all.size - at) },
							at,
							at + size < all.size });
		assert_string_equal(text_string(&map),
				    "...P---------------P-00P----P!...P---------------P-??");
	}
}

static void a_part_that_nothing_continues_leaves_nothing_behind(void **state)
{
	AUTO(text_deinit) struct text map = { 0 };
	struct packet_carry carry = { 0 };
	uint8_t storage[32];

	list_part(&map, &carry, (struct stream_part){ bytes_from_hex(PSB "59", storage) });
	list_part(&map, &carry, (struct stream_part){ bytes_from_hex("06 06", storage), 17 });
	assert_string_equal(text_string(&map), "P---------------?..");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_size_of_the_parts_makes_no_difference),
		cmocka_unit_test(a_part_that_nothing_continues_leaves_nothing_behind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
