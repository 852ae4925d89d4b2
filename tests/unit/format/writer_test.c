#include "decoder/format/writer.h"

#include "tests/unit/support/test.h"

struct reader {
	struct writer writer;
	struct text seen;
	unsigned calls, refused_call;
};

static bool take(struct writer *writer, const void *bytes, size_t size)
{
	struct reader *reader = CONTAINER_OF(writer, struct reader, writer);

	text_add_bytes(&reader->seen, bytes, size);
	return ++reader->calls != reader->refused_call;
}

static void reader_deinit(struct reader *reader)
{
	text_deinit(&reader->writer.text);
	text_deinit(&reader->seen);
}

static const char large[WRITER_BATCH_SIZE] = "large";

static void small_pieces_are_gathered_and_keep_their_place(void **state)
{
	struct reader reader = { .writer.write = take };

	text_add(&reader.writer.text, "a ");
	assert_true(writer_write(&reader.writer, "b ", 2));
	assert_int_equal(reader.calls, 0);
	assert_true(writer_write(&reader.writer, large, sizeof(large)));
	assert_true(writer_flush(&reader.writer));
	assert_int_equal(reader.calls, 2);
	assert_int_equal(reader.seen.length, 4 + sizeof(large));
	assert_string_equal(text_string(&reader.seen), "a b large");
	reader_deinit(&reader);
}

static void nothing_is_written_after_a_refusal(void **state)
{
	struct reader reader = { .writer.write = take, .refused_call = 1 };

	text_add(&reader.writer.text, "first");
	assert_false(writer_write(&reader.writer, large, sizeof(large)));
	text_add(&reader.writer.text, "later");
	assert_false(writer_flush_if_full(&reader.writer));
	assert_false(writer_flush(&reader.writer));
	assert_string_equal(text_string(&reader.seen), "first");
	reader_deinit(&reader);
}

static void a_zeroed_writer_keeps_its_text_and_nothing_else(void **state)
{
	struct writer writer = { 0 };

	writer_style(&writer, STYLE_RED);
	writer_warn(&writer, "unheard");
	assert_true(writer_limit_readers(&writer, NULL));
	assert_true(writer_write(&writer, large, sizeof(large)));
	assert_true(writer_flush(&writer));
	assert_int_equal(writer.text.length, sizeof(large));
	text_deinit(&writer.text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_pieces_are_gathered_and_keep_their_place),
		cmocka_unit_test(nothing_is_written_after_a_refusal),
		cmocka_unit_test(a_zeroed_writer_keeps_its_text_and_nothing_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
