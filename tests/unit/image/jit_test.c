#include "decoder/image/dwarf/cfi.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/image/jit/jit.h"
#include "tests/unit/image/fixtures.h"

enum { LOAD, MOVE, DEBUG_INFO, CLOSE, UNWINDING_INFO };

#define ADD(dump, type, ...) \
	text_add_bytes(dump, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

static struct text begin_dump(uint64_t flags)
{
	struct text dump = { 0 };

	ADD(&dump, uint32_t, 0x4a695444, 1, 40, 62, 0, 7);
	ADD(&dump, uint64_t, 1, flags);
	return dump;
}

/* The function's number is its time. */
static void add_load(struct text *dump, uint64_t time, uint64_t address, const char *name,
		     const char *code)
{
	ADD(dump, uint32_t, LOAD, 56 + strlen(name) + 1 + strlen(code));
	ADD(dump, uint64_t, time, 0, address, address, strlen(code), time);
	text_add_bytes(dump, name, strlen(name) + 1);
	text_add(dump, code);
}

static struct image *finish_dump(struct text *dump)
{
	write_file("jit-7.dump", dump->data, dump->length);
	text_deinit(dump);
	return get((struct image_spec){ .kind = IMAGE_JITDUMP, .path = "jit-7.dump" });
}

static void loads_have_their_own_names_and_bytes(void **state)
{
	struct text dump = begin_dump(1);

	add_load(&dump, 10, 0x5000, "first", "abc");
	ADD(&dump, uint32_t, DEBUG_INFO, 16, 0, 0);
	add_load(&dump, 20, 0x5000, "second", "XY");
	ADD(&dump, uint32_t, MOVE, 64);
	ADD(&dump, uint64_t, 30, 0, 0x6000, 0x5000, 0x6000, 2, 20);

	struct image *image = finish_dump(&dump);
	const struct jit_loads *loads = image_jit_loads(image);
	const struct jit_load moved = { 30, 0x6000, 2, loads->items[1].offset };

	assert_int_equal(loads->count, 3);
	assert_int_equal(loads->pid, 7);
	assert_true(loads->times_are_tsc);
	assert_int_equal(loads->items[0].time, 10);
	assert_int_equal(loads->items[0].address, 0x5000);
	assert_string_equal(name_at(image, loads->items[0].offset + 2), "first");
	assert_int_equal(byte_at(image, loads->items[0].offset + 2), 'c');
	assert_string_equal(name_at(image, loads->items[1].offset), "second");
	assert_int_equal(byte_at(image, loads->items[1].offset), 'X');
	assert_memory_equal(&loads->items[2], &moved, sizeof(moved));
	assert_false(image_explain(image, NULL));
}

/* Line 10 of `file` from `first` bytes into the code, and line 20 from two bytes later. */
static void add_lines(struct text *dump, uint64_t address, uint64_t first, const char *file)
{
	ADD(dump, uint32_t, DEBUG_INFO, 32 + 16 + strlen(file) + 1 + 16 + 2);
	ADD(dump, uint64_t, 0, address, 2, address + first, 10);
	text_add_bytes(dump, file, strlen(file) + 1);
	ADD(dump, uint64_t, address + first + 2, 20);
	text_add_bytes(dump, "\xff", 2);
}

/* The line of each byte of a load, with 0 for none. */
static void assert_lines(struct image *image, size_t load, const char *expected)
{
	const struct jit_load *code = &image_jit_loads(image)->items[load];
	struct text lines = { 0 };

	for (size_t i = 0; i < code->size; i++) {
		struct source_location source = image_source_at(image, code->offset + i);

		text_printf(&lines, "%s%u", i ? " " : "", source.count ? source.frames->line : 0);
		if (source.count)
			assert_string_equal(source.frames->file, "app.js");
	}
	assert_string_equal(text_string(&lines), expected);
	text_deinit(&lines);
}

static void lines_belong_to_the_next_load_alone(void **state)
{
	struct text dump = begin_dump(0);
	struct sentence why = { 0 };
	size_t count;

	add_lines(&dump, 0x5000, 1, "app.js");
	add_load(&dump, 1, 0x5000, "with lines", "abcde");
	add_load(&dump, 2, 0x5000, "without", "abc");
	add_lines(&dump, 0x6000, 0, "\1garbage");
	add_load(&dump, 3, 0x6000, "garbled", "abc");
	add_lines(&dump, 0x8000, 0, "app.js");
	add_load(&dump, 4, 0x7000, "of other code", "abc");

	struct image *image = finish_dump(&dump);

	assert_lines(image, 0, "0 10 10 20 20");
	for (size_t load = 1; load <= 3; load++)
		assert_lines(image, load, "0 0 0");
	image_source_rows(image, &count);
	assert_int_equal(count, 2);
	assert_true(image_explain_source(image, &why));
	assert_non_null(strstr(text_string(&why.text), "2 functions are garbled"));
	sentence_deinit(&why);
}

static void the_lines_of_v8_are_moved_back_if_it_has_moved_them(void **state)
{
	for (uint64_t bias = 0; bias <= 0x40; bias += 0x40) {
		struct text dump = begin_dump(0);

		memcpy(dump.data + 16, &(uint32_t){ 0xdeadbeef }, 4);
		add_lines(&dump, 0x5000, bias, "app.js");
		add_load(&dump, 1, 0x5000, "f", "abc");
		search_with((struct image_search){ 0 });
		assert_lines(finish_dump(&dump), 0, "10 10 20");
	}
}

/* Work for each line on the name, or for each byte on all lines, would not end. */
static void many_lines_may_share_a_long_name(void **state)
{
	enum { COUNT = 200000, NAME_SIZE = 4 << 20 };
	struct text dump = begin_dump(0), filler = { 0 };

	while (filler.length < NAME_SIZE)
		text_add(&filler, "long");
	ADD(&dump, uint32_t, DEBUG_INFO, 32 + COUNT * 18 + NAME_SIZE - 1);
	ADD(&dump, uint64_t, 0, 0x5000, COUNT);
	for (uint64_t i = 0; i < COUNT; i++) {
		ADD(&dump, uint64_t, 0x5000 + i, i + 1);
		text_add(&dump, i ? "\xff" : text_string(&filler));
		text_add_char(&dump, 0);
	}
	add_load(&dump, 1, 0x5000, "f", text_string(&filler));
	text_deinit(&filler);

	struct image *image = finish_dump(&dump);
	uint64_t start = image_jit_loads(image)->items[0].offset;

	for (uint64_t i = 0; i < COUNT; i++)
		assert_int_equal(image_source_at(image, start + i).frames->line, i + 1);
}

static bool read_frame_size(Dwarf_Frame *frame, void *size)
{
	Dwarf_Op *rule;
	size_t count;

	return dwarf_frame_cfa(frame, &rule, &count) == 0 && (*(uint64_t *)size = rule->number2);
}

static void unwinding_rules_belong_to_the_next_load_alone(void **state)
{
	static const uint64_t sizes[2][3] = { { 8, 32, 32 } };
	struct text dump = begin_dump(0);

	ADD(&dump, uint32_t, UNWINDING_INFO, 40 + 48);
	ADD(&dump, uint64_t, 0, 48, 8, 48);
	/* A CIE: the frame is at rsp + 8, and addresses are relative. */
	ADD(&dump, uint32_t, 16, 0);
	ADD(&dump, uint8_t, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8);
	/* An FDE for three bytes, 8 + 28 before its pointer: from the second on, at rsp + 32. */
	ADD(&dump, uint32_t, 16, 24, -36u, 3);
	ADD(&dump, uint8_t, 0, 0x41, 0x0e, 32);
	ADD(&dump, uint64_t, 0);
	add_load(&dump, 1, 0x5000, "with rules", "abc");
	add_load(&dump, 2, 0x5000, "without", "abc");

	struct image *image = finish_dump(&dump);

	for (size_t load = 0; load < 2; load++) {
		for (size_t i = 0; i < 3; i++) {
			uint64_t size = 0;

			image_with_frame(image, image_jit_loads(image)->items[load].offset + i,
					 read_frame_size, &size);
			assert_int_equal(size, sizes[load][i]);
		}
	}
}

static void a_dump_cut_short_keeps_its_whole_records(void **state)
{
	struct text dump = begin_dump(0);

	for (uint64_t time = 1; time <= 200000; time++)
		add_load(&dump, time, time % 1000 * 16, "f", "code");
	dump.length--;

	struct image *image = finish_dump(&dump);
	const struct jit_loads *loads = image_jit_loads(image);

	assert_int_equal(loads->count, 199999);
	assert_int_equal(loads->unread_size, 61);
	assert_string_equal(name_at(image, loads->items[199998].offset), "f");
	assert_non_null(strstr(image_origin(image)->damage, "cut short"));
}

static void another_file_is_no_dump(void **state)
{
	struct text dump = begin_dump(0);

	dump.data[0]++;

	struct image *image = finish_dump(&dump);

	assert_int_equal(image_jit_loads(image)->count, 0);
	assert_explains(image, "jit-7.dump: is not a jitdump");
}

static void a_perf_map_gives_names_and_doubts_those_that_overlap(void **state)
{
	write_text("root/tmp/perf-7.map", "5000 20 replaced by the last\n"
					  "nonsense\n"
					  "0x6000 0x10 LazyCompile:*f a.js:1\r\n"
					  "5000 10 new\n");
	search_under("root");

	struct image *image =
		get((struct image_spec){ .kind = IMAGE_ANONYMOUS, .path = "//anon", .pid = 7 });

	assert_string_equal(name_at(image, 0x500f), "new [uncertain]");
	assert_string_equal(name_at(image, 0x600f), "LazyCompile:*f a.js:1");
	assert_string_equal(name_at(image, 0x6010), "[unknown]");
	assert_explains(image, "names but no code");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(loads_have_their_own_names_and_bytes),
		IMAGE_TEST(lines_belong_to_the_next_load_alone),
		IMAGE_TEST(the_lines_of_v8_are_moved_back_if_it_has_moved_them),
		IMAGE_TEST(many_lines_may_share_a_long_name),
		IMAGE_TEST(unwinding_rules_belong_to_the_next_load_alone),
		IMAGE_TEST(a_dump_cut_short_keeps_its_whole_records),
		IMAGE_TEST(another_file_is_no_dump),
		IMAGE_TEST(a_perf_map_gives_names_and_doubts_those_that_overlap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
