/* What the container's tests share. */
#pragma once

#include "base/text.h"
#include "perfdata/reader.h"
#include "tests/unit/support/perf_builder.h"
#include "tests/unit/support/test.h"

#define AT(...) ((struct perf_origin){ .time = __VA_ARGS__ })

/* Runs a test, whose state says which, in both byte orders. */
#define IN_BOTH_ORDERS(test)                                           \
	cmocka_unit_test(test),                                        \
	{                                                              \
#test " (big-endian)", test, NULL, NULL, (void *)"big" \
	}

static inline void destroy_reader(struct perf_reader **reader)
{
	perf_reader_destroy(*reader);
}

static inline struct perf_reader *new_reader(const struct perf_file *file, enum perf_order order)
{
	struct error err;
	struct perf_reader *reader = perf_reader_create(file, order, &err);

	assert_non_null(reader);
	return reader;
}

#define AUTO_READER(name, file, order) \
	AUTO(destroy_reader) struct perf_reader *name = new_reader(file, order)

static inline const struct perf_record *next_of_type(struct perf_reader *reader, uint32_t type)
{
	const struct perf_record *record = perf_reader_next(reader);

	assert_non_null(record);
	assert_int_equal(record->type, type);
	return record;
}

/* Checks the times of the samples in time order, written as "1 3 4 ". */
static inline struct perf_read_summary expect_times(const struct perf_file *file, const char *times)
{
	AUTO_READER(reader, file, PERF_TIME_ORDER);
	AUTO(text_deinit) struct text seen = { 0 };
	struct error err;

	for (const struct perf_record *record; (record = perf_reader_next(reader));) {
		if (record->type == PERF_RECORD_SAMPLE)
			text_printf(&seen, "%ju ", (uintmax_t)record->id.time);
	}
	assert_true(perf_reader_check(reader, &err));
	assert_string_equal(text_string(&seen), times);
	return *perf_reader_summary(reader);
}

static inline void expect_words(const char *message, const char *words)
{
	if (!strstr(message, words))
		fail_msg("\"%s\" does not say \"%s\"", message, words);
}

static inline void expect_refusal(struct bytes bytes, const char *words)
{
	struct error err;

	assert_null(perf_file_open_memory(bytes, "bad.data", &err));
	expect_words(err.message, "bad.data: ");
	expect_words(error_text(&err).text, words);
}

/* A sample for each time, where 0 stands for FINISHED_ROUND. */
#define add_times(b, ...)                                                       \
	do {                                                                    \
		const uint64_t times_[] = { __VA_ARGS__ };                      \
		for (size_t i_ = 0; i_ < ARRAY_SIZE(times_); i_++)              \
			times_[i_] ? perf_builder_sample(b, AT(times_[i_]), i_) \
				   : perf_builder_round(b);                     \
	} while (0)

/* xorshift64: the same on every machine. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed % limit;
}
