#include <zstd.h>

#include "perfdata/bodies.h"
#include "perfdata/limits.h"
#include "tests/unit/perfdata/reading.h"

static void a_round_releases_what_the_round_before_had_reached(void **state)
{
	static const struct {
		uint64_t time, rounds_read;
	} expected[] = { { 1, 2 }, { 3, 2 }, { 4, 2 }, { 6, 3 }, { 7, 3 }, { 9, 3 } };
	AUTO_BUILDER(b);

	add_times(&b, 1, 4, 0, 3, 7, 0, 6, 9, 0);
	AUTO_READER(reader, perf_builder_open(&b), PERF_TIME_ORDER);
	const struct perf_read_summary *summary = perf_reader_summary(reader);

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_int_equal(next_of_type(reader, PERF_RECORD_SAMPLE)->when, expected[i].time);
		assert_int_equal(summary->by_type[PERF_RECORD_FINISHED_ROUND],
				 expected[i].rounds_read);
	}
	assert_null(perf_reader_next(reader));
	assert_null(perf_reader_next(reader));
	assert_int_equal(summary->late, 0);
	assert_int_equal(perf_reader_progress(reader), b.output.count);
}

static void late_records_are_delivered_and_counted(void **state)
{
	AUTO_BUILDER(b);

	add_times(&b, 5, 0, 8, 0, 2, 9, 0);
	assert_int_equal(expect_times(perf_builder_open(&b), "5 2 8 9 ").late, 1);
}

struct stamp {
	uint64_t time, position;
};

static int compare_stamps(const void *left, const void *right)
{
	const struct stamp *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->position, b->position);
}

/* Times overlap with the next round's only, and many are equal. */
static void the_order_is_that_of_a_stable_sort(void **state)
{
	for (uint64_t trial = 1; trial <= 40; trial++) {
		AUTO_BUILDER(b);
		struct stamp stamps[600];
		struct perf_sample sample;
		uint64_t seed = trial * 0x9e3779b97f4a7c15, round = 0;

		for (size_t i = 0; i < ARRAY_SIZE(stamps); i++) {
			stamps[i] = (struct stamp){ 1 + 20 * round + random_below(&seed, 40), i };
			perf_builder_sample(&b, AT(stamps[i].time), i);
			if (trial % 2 && random_below(&seed, 30) == 0) {
				perf_builder_round(&b);
				round++;
			}
		}
		if (trial % 4 == 1)
			perf_builder_compress(&b, PERF_RECORD_COMPRESSED, b.records.count);
		qsort(stamps, ARRAY_SIZE(stamps), sizeof(stamps[0]), compare_stamps);

		AUTO_READER(reader, perf_builder_open(&b), PERF_TIME_ORDER);

		for (size_t i = 0; i < ARRAY_SIZE(stamps); i++) {
			assert_true(perf_sample_parse(next_of_type(reader, PERF_RECORD_SAMPLE),
						      &sample));
			assert_int_equal(sample.ip, stamps[i].position);
		}
		assert_null(perf_reader_next(reader));
	}
}

static void records_without_a_time_go_at_once(void **state)
{
	AUTO_BUILDER(b);

	add_times(&b, 50);
	perf_builder_comm(&b, AT(0), "made up");
	perf_builder_auxtrace(&b, 0, 0, 0, (struct bytes){ 0 });
	AUTO_READER(reader, perf_builder_open(&b), PERF_TIME_ORDER);

	assert_int_equal(next_of_type(reader, PERF_RECORD_COMM)->when, 0);
	assert_int_equal(next_of_type(reader, PERF_RECORD_AUXTRACE)->when, 50);
	assert_int_equal(next_of_type(reader, PERF_RECORD_SAMPLE)->when, 50);
}

static void timeless_sideband_is_keyed_by_position(void **state)
{
	AUTO_BUILDER(b);

	b.attrs[0].sample_id_all = false;
	add_times(&b, 9, 0);
	perf_builder_comm(&b, AT(0), "app");
	add_times(&b, 2);
	assert_false(perf_builder_open(&b)->timed);
	AUTO_READER(reader, b.file, PERF_TIME_ORDER);

	assert_int_equal(next_of_type(reader, PERF_RECORD_SAMPLE)->when, 1);

	const struct perf_record *comm = next_of_type(reader, PERF_RECORD_COMM);

	assert_int_equal(comm->when, 3);
	assert_int_equal(comm->id.present, 0);
	assert_int_equal(comm->id.cpu, -1);
	assert_int_equal(next_of_type(reader, PERF_RECORD_SAMPLE)->when, 4);
}

static void each_event_has_its_own_layout(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	perf_builder_add_event(&b)->sample_type &= ~PERF_SAMPLE_CPU;
	perf_builder_comm(&b, AT(1, .pid = 7, .tid = 8, .cpu = 3), "a");
	perf_builder_comm(&b, AT(2, .pid = 9, .tid = 10, .event = 1), "b");
	AUTO_READER(reader, perf_builder_open(&b), PERF_FILE_ORDER);
	const struct perf_record *record = next_of_type(reader, PERF_RECORD_COMM);

	assert_int_equal(record->event->index, 0);
	assert_true(record->id.pid == 7 && record->id.tid == 8 && record->id.cpu == 3);
	assert_int_equal(record->offset, b.output.count - b.records.count);
	record = next_of_type(reader, PERF_RECORD_COMM);
	assert_int_equal(record->event->index, 1);
	assert_true(record->id.tid == 10 && record->id.cpu == -1 && record->id.time == 2);
	assert_int_equal(record->id.present, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID);
	assert_int_equal(record->body.size, 16);
}

static void events_without_an_identifier_need_their_id_in_one_place(void **state)
{
	AUTO_BUILDER(b);

	b.attrs[0].sample_type ^= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID;
	perf_builder_add_event(&b);
	perf_builder_sample(&b, AT(1, .event = 1), 0);
	perf_builder_comm(&b, AT(2, .event = 1), "app");
	AUTO_READER(reader, perf_builder_open(&b), PERF_TIME_ORDER);

	assert_int_equal(next_of_type(reader, PERF_RECORD_SAMPLE)->event->index, 1);
	assert_int_equal(next_of_type(reader, PERF_RECORD_COMM)->event->index, 1);
	b.attrs[1].sample_type |= PERF_SAMPLE_ADDR;
	expect_refusal(perf_builder_file(&b), "cannot be told apart");
}

static void useless_records_are_skipped_and_counted(void **state)
{
	static const uint32_t unknown_types[] = { 0, 50, 99, PERF_RECORD_SIMPLEPERF_FIRST + 1 };
	AUTO_BUILDER(b);

	perf_builder_add_event(&b);
	for (size_t i = 0; i < ARRAY_SIZE(unknown_types); i++) {
		perf_builder_begin(&b, unknown_types[i], 0);
		wire_zeros(&b.records, 5);
		perf_builder_end_bare(&b);
	}
	perf_builder_sample(&b, AT(1), 0);
	wire_patch(&b.records, b.record_start + 8, 999, 8);
	perf_builder_sample(&b, AT(2, .cpu = MOST_CPUS), 0);
	perf_builder_begin(&b, PERF_RECORD_COMM, 0);
	perf_builder_end_bare(&b);
	add_times(&b, 3);

	struct perf_read_summary summary = expect_times(perf_builder_open(&b), "3 ");

	assert_true(summary.unknown == 4 && summary.orphaned == 1 && summary.malformed == 2);
	assert_int_equal(summary.damage.kind, PERF_INTACT);
}

static void a_simpleperf_record_can_pass_64_kib(void **state)
{
	AUTO_BUILDER(b);

	perf_builder_begin(&b, PERF_RECORD_SIMPLEPERF_FIRST + 1, 1);
	wire_zeros(&b.records, 1 << 16);
	add_times(&b, 3);
	assert_int_equal(expect_times(perf_builder_open(&b), "3 ").unknown, 1);
}

static void a_header_can_straddle_compressed_records(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	add_times(&b, 1);

	size_t piece_size = b.records.count + 3;

	add_times(&b, 2);
	perf_builder_compress(&b, PERF_RECORD_COMPRESSED2, piece_size);
	assert_int_equal(expect_times(perf_builder_open(&b), "1 2 ").damage.kind, PERF_INTACT);
	AUTO_READER(reader, b.file, PERF_FILE_ORDER);

	for (int i = 0; i < 2; i++) {
		uint64_t offset = next_of_type(reader, PERF_RECORD_COMPRESSED2)->offset;
		const struct perf_record *sample = next_of_type(reader, PERF_RECORD_SAMPLE);

		assert_true(sample->transient && sample->offset == offset);
		assert_false(next_of_type(reader, PERF_RECORD_FINISHED_ROUND)->transient);
	}
}

static void plain_records_outlast_a_damaged_stream(void **state)
{
	AUTO_BUILDER(b);

	add_times(&b, 1, 2, 3);
	perf_builder_compress(&b, PERF_RECORD_COMPRESSED, b.records.count / 3 * 2);
	memset(b.records.items + b.record_start + PERF_RECORD_HEADER_SIZE, 0xff, 3);
	add_times(&b, 4);
	assert_int_equal(expect_times(perf_builder_open(&b), "1 2 4 ").damage.kind,
			 PERF_BAD_COMPRESSION);
}

static void a_compression_bomb_is_refused(void **state)
{
	AUTO_BUILDER(b);
	struct error err;

	for (int i = 0; i < 256; i++) {
		perf_builder_begin(&b, PERF_RECORD_SIMPLEPERF_FIRST, 2);
		wire_zeros(&b.records, 2 << 16);
	}
	perf_builder_compress(&b, PERF_RECORD_COMPRESSED, b.records.count);
	AUTO_READER(reader, perf_builder_open(&b), PERF_TIME_ORDER);

	assert_null(perf_reader_next(reader));
	assert_false(perf_reader_check(reader, &err));
	expect_words(error_text(&err).text, "built.data: its compressed records grow more than");
}

static void compress_without_rounds(struct perf_builder *b)
{
	size_t room = ZSTD_compressBound(b->records.count);
	AUTO_FREE uint8_t *packed = malloc(room);
	size_t size = ZSTD_compress(packed, room, b->records.items, b->records.count, 1);

	b->records.count = 0;
	for (size_t at = 0, piece = 60000; at < size; at += piece) {
		perf_builder_begin(b, PERF_RECORD_COMPRESSED, 0);
		wire_bytes(&b->records, packed + at, MIN(piece, size - at));
		perf_builder_end_bare(b);
	}
}

/* Two runs of 20 MB that interleave, and then a small round. */
static void many_unpacked_records_wait_in_a_file(void **state)
{
	enum { RUN = 420 * 1000 };
	AUTO_BUILDER(b);
	struct perf_sample sample;
	struct error err;

	for (uint64_t first = 1; first <= 2; first++)
		for (uint64_t time = first; time <= 2 * RUN; time += 2)
			perf_builder_sample(&b, AT(time), ~time);
	perf_builder_round(&b);
	perf_builder_sample(&b, AT(2 * RUN + 1), ~(uint64_t)(2 * RUN + 1));
	compress_without_rounds(&b);
	AUTO_READER(reader, perf_builder_open(&b), PERF_TIME_ORDER);

	for (uint64_t time = 1; time <= 2 * RUN + 1; time++) {
		assert_true(perf_sample_parse(next_of_type(reader, PERF_RECORD_SAMPLE), &sample));
		assert_int_equal(sample.ip, ~time);
	}
	assert_null(perf_reader_next(reader));

	AUTO_READER(without_room, b.file, PERF_TIME_ORDER);

	setenv("TMPDIR", "/dev/null", true);
	assert_null(perf_reader_next(without_room));
	unsetenv("TMPDIR");
	assert_false(perf_reader_check(without_room, &err));
	expect_words(error_text(&err).text, "cannot make a temporary copy in /dev/null");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_round_releases_what_the_round_before_had_reached),
		cmocka_unit_test(late_records_are_delivered_and_counted),
		cmocka_unit_test(the_order_is_that_of_a_stable_sort),
		cmocka_unit_test(records_without_a_time_go_at_once),
		cmocka_unit_test(timeless_sideband_is_keyed_by_position),
		IN_BOTH_ORDERS(each_event_has_its_own_layout),
		cmocka_unit_test(events_without_an_identifier_need_their_id_in_one_place),
		cmocka_unit_test(useless_records_are_skipped_and_counted),
		cmocka_unit_test(a_simpleperf_record_can_pass_64_kib),
		IN_BOTH_ORDERS(a_header_can_straddle_compressed_records),
		cmocka_unit_test(plain_records_outlast_a_damaged_stream),
		cmocka_unit_test(a_compression_bomb_is_refused),
		cmocka_unit_test(many_unpacked_records_wait_in_a_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
