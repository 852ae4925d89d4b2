#include "base/tar.h"

#include <setjmp.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "base/cleanup.h"

static void add_file(struct text *archive, const char *name, const char *contents)
{
	tar_add_header(archive, name, strlen(contents));
	text_add(archive, contents);
	tar_add_padding(archive, strlen(contents));
}

static struct bytes bytes_of(const struct text *archive, size_t size)
{
	return (struct bytes){ (const uint8_t *)archive->data, size };
}

/* The length of a pax record counts its own digits, which change at 1000. */
static void names_of_every_length_come_back(void **state)
{
	char name[1100] = "";
	struct error err;

	for (size_t length = 1; length < sizeof(name); length++) {
		AUTO(text_deinit) struct text archive = { 0 };
		AUTO(tar_index_deinit) struct tar_index index;

		name[length - 1] = 'n';
		add_file(&archive, name, "abc");
		tar_add_end(&archive);
		assert_true(tar_index_init(&index, bytes_of(&archive, archive.length), &err));
		assert_non_null(tar_find(&index, name));
		assert_memory_equal(tar_find(&index, name)->bytes.data, "abc", 3);
	}
}

static void a_size_too_large_for_ustar_comes_back(void **state)
{
	uint64_t size = BIT(33) + TAR_BLOCK, room = size + 16 * TAR_BLOCK;
	uint8_t *zeros = mmap(NULL, room, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	AUTO(text_deinit) struct text header = { 0 };
	AUTO(tar_index_deinit) struct tar_index index;
	struct error err;

	assert_ptr_not_equal(zeros, MAP_FAILED);
	tar_add_header(&header, "big", size);
	assert_string_equal(header.data + TAR_BLOCK, "19 size=8589935104\n");
	memcpy(zeros, header.data, header.length);
	assert_true(tar_index_init(&index, (struct bytes){ zeros, room }, &err));
	assert_int_equal(tar_find(&index, "big")->bytes.size, size);
	munmap(zeros, room);
}

static void damage_is_refused_or_stays_in_bounds(void **state)
{
	AUTO(text_deinit) struct text archive = { 0 };
	char name[200] = "";
	struct error err;

	add_file(&archive, memset(name, 'n', sizeof(name) - 1), "abc");
	add_file(&archive, "second", "d");
	tar_add_end(&archive);
	for (size_t at = 0; at < archive.length - TAR_BLOCK; at++) {
		AUTO(tar_index_deinit) struct tar_index cut, changed;

		assert_false(tar_index_init(&cut, bytes_of(&archive, at), &err));
		archive.data[at] ^= 8;
		if (tar_index_init(&changed, bytes_of(&archive, archive.length), &err)) {
			assert_int_equal(changed.members.count, 2);
			assert_int_equal(tar_find(&changed, "second")->bytes.size, 1);
		}
		archive.data[at] ^= 8;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_of_every_length_come_back),
		cmocka_unit_test(a_size_too_large_for_ustar_comes_back),
		cmocka_unit_test(damage_is_refused_or_stays_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
