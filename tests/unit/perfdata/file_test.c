#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include "base/lines.h"
#include "perfdata/bodies.h"
#include "tests/unit/perfdata/reading.h"

enum { ATTR_STRIDE_AT = 16, DATA_SIZE_AT = 48, FEATURE_BITS_AT = 72 };

static const char recorded_times[] = "1 3 4 6 7 9 ";

static void record_something(struct perf_builder *b)
{
	wire_counted_string(perf_builder_feature(b, PERF_FEATURE_HOSTNAME), "box");
	perf_builder_add_event(b)->config = 1;
	add_times(b, 1, 4, 3, 7, 6, 9);
}

static void expect_recording(const struct perf_file *file, enum perf_form form)
{
	assert_non_null(file);
	assert_int_equal(file->form, form);
	assert_string_equal(file->features.hostname, "box");
	assert_int_equal(file->events.count, 2);
	assert_int_equal(perf_events_by_id(&file->events, 101)->attr.config, 1);
	assert_int_equal(expect_times(file, recorded_times).damage.kind, PERF_INTACT);
}

static void every_form_gives_the_same_samples(void **state)
{
	static const uint32_t compressions[] = { 0, PERF_RECORD_COMPRESSED,
						 PERF_RECORD_COMPRESSED2 };

	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++) {
		AUTO_BUILDER_IN(b, *state);

		record_something(&b);
		if (compressions[i])
			perf_builder_compress(&b, compressions[i], 125);
		expect_recording(perf_builder_open(&b), PERF_FORM_FILE);
		expect_recording(perf_builder_open_bytes(&b, perf_builder_pipe(&b)),
				 PERF_FORM_PIPE);
		assert_false(perf_features_have(&b.file->features, PERF_FEATURE_CPU_DOMAIN_INFO));
	}
}

static void the_oldest_header_is_read(void **state)
{
	AUTO_BUILDER_IN(b, *state);

	record_something(&b);
	perf_builder_file(&b);
	memcpy(b.output.items, "PERFFILE", 8);
	wire_patch(&b.output, 8, 72, 8);
	expect_times(perf_builder_open_bytes(&b, wire_view(&b.output)), recorded_times);
	assert_null(b.file->features.hostname);
}

static void a_big_endian_bitmap_can_be_made_of_32_bit_words(void **state)
{
	AUTO_BUILDER_IN(b, true);

	record_something(&b);
	perf_builder_file(&b);
	wire_patch(&b.output, FEATURE_BITS_AT, BIT(32 + PERF_FEATURE_HOSTNAME), 8);
	expect_recording(perf_builder_open_bytes(&b, wire_view(&b.output)), PERF_FORM_FILE);
}

static void standard_input_is_spooled(void **state)
{
	AUTO_BUILDER(b);
	AUTO_CLOSE int saved = dup(STDIN_FILENO);
	struct error err;
	int ends[2];

	record_something(&b);

	struct bytes stream = perf_builder_pipe(&b);

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], stream.data, stream.size), stream.size);
	close(ends[1]);
	dup2(ends[0], STDIN_FILENO);
	close(ends[0]);
	b.file = perf_file_open("-", &err);
	dup2(saved, STDIN_FILENO);
	expect_recording(b.file, PERF_FORM_PIPE);
	assert_string_equal(b.file->name, "standard input");
}

static struct bytes gzipped(struct bytes plain, uint8_t *out, size_t capacity)
{
	z_stream z = { .next_in = (uint8_t *)plain.data,
		       .avail_in = plain.size,
		       .next_out = out,
		       .avail_out = capacity };

	deflateInit2(&z, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
	assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
	deflateEnd(&z);
	return (struct bytes){ out, z.total_out };
}

static void a_whole_file_can_be_compressed(void **state)
{
	AUTO_BUILDER(b);
	uint8_t buffer[8192];

	record_something(&b);

	struct bytes plain = perf_builder_file(&b);
	struct bytes packed = gzipped(plain, buffer, sizeof(buffer));

	expect_recording(perf_builder_open_bytes(&b, packed), PERF_FORM_FILE);
	assert_string_equal(b.file->wrapper, "gzip");
	packed.size--;
	assert_int_equal(perf_builder_open_bytes(&b, packed)->damage.kind, PERF_BAD_COMPRESSION);

	packed.size = ZSTD_compress(buffer, sizeof(buffer), plain.data, plain.size, 1);
	expect_recording(perf_builder_open_bytes(&b, packed), PERF_FORM_FILE);
	assert_string_equal(b.file->wrapper, "zstd");
	packed.size = 20;
	expect_refusal(packed, "zstd file that is damaged or cut short");

	wire_zeros(&b.output, 32 << 20);
	packed.size = ZSTD_compress(buffer, sizeof(buffer), b.output.items, b.output.count, 1);
	expect_refusal(packed, "grows more than");
}

static void save(int folder, const char *name, struct bytes bytes)
{
	AUTO_CLOSE int fd = openat(folder, name, O_WRONLY | O_CREAT, 0600);

	assert_int_equal(write(fd, bytes.data, bytes.size), bytes.size);
}

static void the_files_of_a_directory_are_merged(void **state)
{
	AUTO_BUILDER(b);
	AUTO_BUILDER(first);
	AUTO_BUILDER(second);
	char path[] = "/tmp/ptdecode-test-XXXXXX";
	AUTO_CLOSE int folder = open(mkdtemp(path), O_DIRECTORY);
	struct error err;

	assert_null(perf_file_open(path, &err));
	expect_words(error_text(&err).text, "is a folder with no file `data`");

	wire_counted_string(perf_builder_feature(&b, PERF_FEATURE_HOSTNAME), "box");
	wire_u64(perf_builder_feature(&b, PERF_FEATURE_DIR_FORMAT), 1);
	perf_builder_add_event(&b)->config = 1;
	add_times(&b, 6);
	add_times(&first, 3, 9);
	add_times(&second, 1, 7, 4);
	perf_builder_compress(&first, PERF_RECORD_COMPRESSED, 30);
	perf_builder_compress(&second, PERF_RECORD_COMPRESSED2, 30);
	save(folder, "data", perf_builder_file(&b));
	save(folder, "data.0", wire_view(&first.records));
	save(folder, "data.1", bytes_of_string(""));
	save(folder, "data.2", wire_view(&second.records));
	mkdirat(folder, "kcore_dir", 0700);
	b.file = perf_file_open(path, &err);
	unlinkat(folder, "data.0", 0);
	first.file = perf_file_open(path, &err);
	unlinkat(folder, "data", 0);
	unlinkat(folder, "data.1", 0);
	unlinkat(folder, "data.2", 0);
	unlinkat(folder, "kcore_dir", AT_REMOVEDIR);
	rmdir(path);

	expect_recording(b.file, PERF_FORM_DIRECTORY);
	assert_string_equal(b.file->kcore_dir + strlen(path), "/kcore_dir");
	expect_words(expect_times(first.file, "1 4 6 7 ").damage.message, "data.0");
	expect_words(perf_builder_open(&b)->damage.message, "give the whole folder");
}

static void what_is_no_recording_gets_one_line(void **state)
{
	AUTO_BUILDER(b);
	struct error err;

	expect_refusal(bytes_of_string(""), "is empty");
	expect_refusal(bytes_of_string("#!/bin/sh\necho hello\n"), "is not a perf.data file");
	expect_refusal(bytes_of_string("PERFILE2"), "ends inside its header");
	assert_null(perf_file_open("/no/such/perf.data", &err));
	expect_words(error_text(&err).text, "/no/such/perf.data: cannot open: No such file");

	perf_builder_file(&b);
	wire_patch(&b.output, ATTR_STRIDE_AT, 0, 8);
	expect_refusal(wire_view(&b.output), "damaged header");
	wire_list(perf_builder_feature(&b, PERF_FEATURE_NRCPUS), 4, 1 << 30, 1);
	expect_refusal(perf_builder_file(&b), "CPUs, and the limit is");
	b.event_count = 0;
	b.features[PERF_FEATURE_NRCPUS].count = 0;
	expect_refusal(perf_builder_pipe(&b), "describes no events");
}

static void a_killed_recorder_leaves_every_whole_record(void **state)
{
	AUTO_BUILDER(b);

	add_times(&b, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);

	struct bytes bytes = perf_builder_file(&b);

	wire_patch(&b.output, DATA_SIZE_AT, 0, 8);
	wire_patch(&b.output, FEATURE_BITS_AT, 0xfffe, 8);
	bytes.size -= 5;
	assert_int_equal(expect_times(perf_builder_open_bytes(&b, bytes), "1 2 3 4 5 6 7 8 9 10 ")
				 .damage.kind,
			 PERF_UNFINISHED);
	assert_false(perf_features_have(&b.file->features, PERF_FEATURE_HOSTNAME));
}

static void a_recording_of_nothing_is_not_unfinished(void **state)
{
	AUTO_BUILDER(b);

	wire_counted_string(perf_builder_feature(&b, PERF_FEATURE_HOSTNAME), "box");
	assert_int_equal(expect_times(perf_builder_open(&b), "").damage.kind, PERF_INTACT);
	assert_string_equal(b.file->features.hostname, "box");
}

static void a_cut_payload_is_kept_as_far_as_it_goes(void **state)
{
	AUTO_BUILDER_IN(b, *state);
	struct perf_auxtrace aux;

	perf_builder_auxtrace(&b, 1, 5, 4096, bytes_of_string("0123456789abcdef"));

	struct bytes bytes = perf_builder_file(&b);

	bytes.size -= 6;
	AUTO_READER(reader, perf_builder_open_bytes(&b, bytes), PERF_TIME_ORDER);

	assert_true(perf_auxtrace_parse(next_of_type(reader, PERF_RECORD_AUXTRACE), &aux));
	assert_true(aux.idx == 1 && aux.cpu == 5 && aux.offset == 4096 && aux.size == 16);
	assert_int_equal(aux.data.size, 10);
	assert_memory_equal(aux.data.data, "0123456789", 10);
	assert_int_equal(b.file->damage.kind, PERF_CUT_SHORT);
	assert_int_equal(b.file->damage.offset, bytes.size);
}

static void a_size_below_eight_ends_the_records(void **state)
{
	AUTO_BUILDER(b);

	add_times(&b, 1, 2, 3);
	wire_patch(&b.records, b.record_start + 6, 7, 2);

	struct perf_damage damage = expect_times(perf_builder_open(&b), "1 2 ").damage;

	assert_int_equal(damage.kind, PERF_BAD_RECORD);
	assert_int_equal(damage.offset, b.output.count - b.records.count + b.record_start);
}

static void text_after_a_pipe_is_called_text(void **state)
{
	static const char text[] = "[ perf record: Woken up 1 times to write data ]\n";
	AUTO_BUILDER(b);

	add_times(&b, 1);
	wire_bytes(&b.records, text, strlen(text));
	perf_builder_open_bytes(&b, perf_builder_pipe(&b));
	expect_words(expect_times(b.file, "1 ").damage.message, "text follows the records");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_BOTH_ORDERS(every_form_gives_the_same_samples),
		IN_BOTH_ORDERS(the_oldest_header_is_read),
		cmocka_unit_test(a_big_endian_bitmap_can_be_made_of_32_bit_words),
		cmocka_unit_test(standard_input_is_spooled),
		cmocka_unit_test(a_whole_file_can_be_compressed),
		cmocka_unit_test(the_files_of_a_directory_are_merged),
		cmocka_unit_test(what_is_no_recording_gets_one_line),
		cmocka_unit_test(a_killed_recorder_leaves_every_whole_record),
		cmocka_unit_test(a_recording_of_nothing_is_not_unfinished),
		IN_BOTH_ORDERS(a_cut_payload_is_kept_as_far_as_it_goes),
		cmocka_unit_test(a_size_below_eight_ends_the_records),
		cmocka_unit_test(text_after_a_pipe_is_called_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
