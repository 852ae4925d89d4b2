#include "base/unpack.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "tests/unit/support/test.h"

enum { BLOCK = 512 };

/* Python's gzip.compress(b"log", mtime=0) and gzip.compress(b"GOAL", mtime=0). */
#define PACKED_LOG "\37\213\10\0\0\0\0\0\2\3\313\311\117\7\0\305\150\77\217\3\0\0\0"
#define PACKED_GOAL "\37\213\10\0\0\0\0\0\2\3\163\367\167\364\1\0\232\6\111\312\4\0\0\0"
#define BYTES(literal) ((struct bytes){ (const uint8_t *)(literal), sizeof(literal) - 1 })

static bool is_goal(struct bytes start)
{
	return start.size >= 4 && memcmp(start.data, "GOAL", 4) == 0;
}

static const struct unpack_goal goal = { "goal", is_goal };

static void add_member(struct text *tar, const char *name, struct bytes content)
{
	char header[BLOCK] = { 0 };
	unsigned sum = 0;

	snprintf(header, 100, "%s", name);
	snprintf(header + 124, 12, "%011o", (unsigned)content.size);
	memset(header + 148, ' ', 8);
	for (size_t i = 0; i < BLOCK; i++)
		sum += (uint8_t)header[i];
	snprintf(header + 148, 8, "%06o", sum);
	text_add_bytes(tar, header, BLOCK);
	text_add_bytes(tar, content.data, content.size);
	while (tar->length % BLOCK)
		text_add_char(tar, 0);
}

static void assert_unpacks_to(const struct text *tar, struct bytes expected)
{
	AUTO(unpacked_deinit) struct unpacked unpacked;
	struct error err;

	assert_true(unpacked_init(&unpacked, text_bytes(tar), &goal, &err));
	assert_int_equal(unpacked.bytes.size, expected.size);
	assert_memory_equal(unpacked.bytes.data, expected.data, expected.size);
}

static void a_plain_member_comes_before_a_packed_one(void **state)
{
	AUTO(text_deinit) struct text tar = { 0 };

	add_member(&tar, "log.gz", BYTES(PACKED_LOG));
	add_member(&tar, "packed.gz", BYTES(PACKED_GOAL));
	assert_unpacks_to(&tar, BYTES("GOAL"));
	add_member(&tar, "plain", BYTES("GOAL as it is"));
	assert_unpacks_to(&tar, BYTES("GOAL as it is"));
}

static void archives_inside_an_archive_are_told_apart(void **state)
{
	AUTO(text_deinit) struct text logs = { 0 }, run = { 0 }, both = { 0 };

	add_member(&logs, "log.gz", BYTES(PACKED_LOG));
	add_member(&run, "packed.gz", BYTES(PACKED_GOAL));
	add_member(&both, "logs.tar", text_bytes(&logs));
	add_member(&both, "run.tar", text_bytes(&run));
	assert_unpacks_to(&both, BYTES("GOAL"));
}

static void what_is_cut_off_may_have_held_the_goal(void **state)
{
	AUTO(text_deinit) struct text tar = { 0 };

	add_member(&tar, "log.gz", BYTES(PACKED_LOG));
	add_member(&tar, "notes", BYTES("none"));
	assert_int_equal(unpack_look_for(&goal, text_bytes(&tar)), UNPACK_HOLDS_OTHER);
	tar.length -= BLOCK + 1;
	assert_int_equal(unpack_look_for(&goal, text_bytes(&tar)), UNPACK_MAY_HOLD_GOAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plain_member_comes_before_a_packed_one),
		cmocka_unit_test(archives_inside_an_archive_are_told_apart),
		cmocka_unit_test(what_is_cut_off_may_have_held_the_goal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
