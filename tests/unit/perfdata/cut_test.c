/* Each form of recording, cut at every length: the whole records before the cut are delivered. */
#include <fcntl.h>
#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "tests/unit/perfdata/reading.h"

enum { SAMPLES = 6, SAMPLE_SIZE = 48, DATA_SIZE_AT = 48 };

/* A file, and the lengths from which on each of its samples is whole. */
struct form {
	struct bytes bytes;
	size_t ends[SAMPLES];
	size_t slack;	     /* a sample may come so many bytes sooner */
	bool hides_its_size; /* so a cut between records cannot be seen */
	bool is_unfinished;
	const char *folder; /* if set, the file is its data.0 */
};

static void add_samples(struct perf_builder *b)
{
	wire_counted_string(perf_builder_feature(b, PERF_FEATURE_HOSTNAME), "box");
	add_times(b, 1, 2, 3, 4, 5, 6);
	assert_int_equal(b->records.count, SAMPLES * SAMPLE_SIZE);
}

/* Each record of the builder holds a sample, but for FINISHED_ROUND. */
static struct form form_of(const struct perf_builder *b, struct bytes bytes)
{
	const uint8_t *records = memmem(bytes.data, bytes.size, b->records.items, b->records.count);
	struct cursor c =
		cursor_over(wire_view(&b->records), b->records.big_endian != HOST_IS_BIG_ENDIAN);
	struct form form = { bytes };

	for (size_t sample = 0; cursor_left(&c);) {
		uint32_t type = cursor_u32(&c);

		cursor_skip(&c, sizeof(uint16_t));
		cursor_skip(&c, cursor_u16(&c) - PERF_RECORD_HEADER_SIZE);
		if (type != PERF_RECORD_FINISHED_ROUND)
			form.ends[sample++] = (records - bytes.data) + (c.at - b->records.items);
	}
	return form;
}

static void save(const char *folder, const char *name, struct bytes bytes)
{
	AUTO_CLOSE int at = open(folder, O_PATH), fd = openat(at, name, O_WRONLY | O_CREAT, 0600);

	assert_int_equal(write(fd, bytes.data, bytes.size), bytes.size);
	assert_int_equal(ftruncate(fd, bytes.size), 0);
}

/* The samples must be the first ones, in order. None if the file is refused. */
static size_t count_samples(const struct form *form, size_t size, bool *is_whole)
{
	/* A copy, so that a sanitizer sees any read past the cut. */
	AUTO(arena_deinit) struct arena arena = { 0 };
	struct bytes cut = { arena_copy(&arena, form->bytes.data, size), size };
	struct error err;
	size_t count = 0;

	if (form->folder)
		save(form->folder, "data.0", cut);

	struct perf_file *file = form->folder ? perf_file_open(form->folder, &err)
					      : perf_file_open_memory(cut, "cut", &err);

	*is_whole = false;
	if (!file)
		return 0;

	struct perf_reader *reader = new_reader(file, PERF_TIME_ORDER);

	for (const struct perf_record *record; (record = perf_reader_next(reader));)
		if (record->type == PERF_RECORD_SAMPLE)
			assert_int_equal(record->id.time, ++count);
	*is_whole = perf_reader_summary(reader)->damage.kind == PERF_INTACT;
	perf_reader_destroy(reader);
	perf_file_destroy(file);
	return count;
}

static size_t samples_within(const struct form *form, size_t size)
{
	return PARTITION_POINT(i, SAMPLES, form->ends[i] <= size);
}

static void sweep(struct form form)
{
	for (size_t size = 0; size <= form.bytes.size; size++) {
		size_t expected = samples_within(&form, size);
		bool is_whole;

		assert_in_range(count_samples(&form, size, &is_whole), expected,
				samples_within(&form, size + form.slack));
		if (!form.hides_its_size)
			assert_int_equal(is_whole, size == form.bytes.size && !form.is_unfinished);
		else if (expected)
			assert_int_equal(is_whole, size == form.ends[expected - 1]);
	}
}

static void a_file(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	add_samples(&b);
	sweep(form_of(&b, perf_builder_file(&b)));
}

static void a_file_whose_recorder_was_killed(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	add_samples(&b);

	struct form form = form_of(&b, perf_builder_file(&b));

	wire_patch(&b.output, DATA_SIZE_AT, 0, 8);
	form.bytes.size = form.ends[SAMPLES - 1];
	form.is_unfinished = true;
	sweep(form);
}

static void a_pipe(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	add_samples(&b);

	struct form form = form_of(&b, perf_builder_pipe(&b));

	form.hides_its_size = true;
	sweep(form);
}

static void compressed_records(void **state)
{
	const uint32_t types[] = { PERF_RECORD_COMPRESSED, PERF_RECORD_COMPRESSED2 };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		AUTO_BUILDER_IN(b, *state);

		add_samples(&b);
		perf_builder_compress(&b, types[i], SAMPLE_SIZE);
		sweep(form_of(&b, perf_builder_file(&b)));
	}
}

static void a_data_file_of_a_folder(void **state)
{
	AUTO_BUILDER(header);
	AUTO_BUILDER(b);
	char folder[] = "/tmp/ptdecode-test-XXXXXX";
	AUTO_CLOSE int fd = open(mkdtemp(folder), O_PATH);

	add_samples(&b);
	wire_u64(perf_builder_feature(&header, PERF_FEATURE_DIR_FORMAT), 1);
	save(folder, "data", perf_builder_file(&header));

	struct form form = form_of(&b, wire_view(&b.records));

	form.folder = folder;
	form.hides_its_size = true;
	sweep(form);
	unlinkat(fd, "data", 0);
	unlinkat(fd, "data.0", 0);
	rmdir(folder);
}

/* These two flush the compressor after each sample, which is how they know where it ends. */
static void a_gzip_file(void **state)
{
	enum { FLUSH_MARKER_SIZE = 6 };
	AUTO_BUILDER(b);
	uint8_t packed[4096];

	add_samples(&b);

	struct form form = form_of(&b, perf_builder_pipe(&b));
	z_stream z = { .next_in = form.bytes.data,
		       .next_out = packed,
		       .avail_out = sizeof(packed) };

	deflateInit2(&z, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
	for (size_t i = 0; i < SAMPLES; i++) {
		z.avail_in = form.ends[i] - z.total_in;
		assert_int_equal(deflate(&z, Z_SYNC_FLUSH), Z_OK);
		form.ends[i] = z.total_out;
	}
	assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
	deflateEnd(&z);
	form.bytes = (struct bytes){ packed, z.total_out };
	form.slack = FLUSH_MARKER_SIZE;
	sweep(form);
}

static void a_zstd_file(void **state)
{
	AUTO_BUILDER(b);
	uint8_t packed[4096];
	ZSTD_CStream *zstd = ZSTD_createCStream();
	ZSTD_outBuffer output = { packed, sizeof(packed) };

	add_samples(&b);

	struct form form = form_of(&b, perf_builder_pipe(&b));
	ZSTD_inBuffer input = { form.bytes.data };

	for (size_t i = 0; i < SAMPLES; i++) {
		input.size = form.ends[i];
		assert_int_equal(ZSTD_compressStream2(zstd, &output, &input, ZSTD_e_flush), 0);
		form.ends[i] = output.pos;
	}
	assert_int_equal(ZSTD_endStream(zstd, &output), 0);
	ZSTD_freeCStream(zstd);
	form.bytes = (struct bytes){ packed, output.pos };
	sweep(form);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_BOTH_ORDERS(a_file),
		IN_BOTH_ORDERS(a_file_whose_recorder_was_killed),
		IN_BOTH_ORDERS(a_pipe),
		IN_BOTH_ORDERS(compressed_records),
		cmocka_unit_test(a_data_file_of_a_folder),
		cmocka_unit_test(a_gzip_file),
		cmocka_unit_test(a_zstd_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
