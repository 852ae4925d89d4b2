/*
 * Each test of an image runs in an empty folder, with the binaries of tests/image/rules.mk at hand.
 */
#pragma once

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mapped_file.h"
#include "decoder/image/store.h"
#include "decoder/image/symbols/function.h"
#include "tests/unit/support/test.h"

#define ONES "1111111111111111111111111111111111111111"
#define ONES_ID                                                                       \
	((struct bytes){ (const uint8_t *)"\x11\x11\x11\x11\x11\x11\x11\x11\x11\x11"  \
					  "\x11\x11\x11\x11\x11\x11\x11\x11\x11\x11", \
			 20 })
#define ONES_IN_CACHE ".build-id/11/11111111111111111111111111111111111111"

#define LIST(...) ((const char *const[]){ __VA_ARGS__ })
#define IMAGE_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

static struct image_store *store;
static char folder[PATH_MAX];

static inline int enter_folder(void **state)
{
	snprintf(folder, sizeof(folder), "%s/image-test-XXXXXX", P_tmpdir);
	return !mkdtemp(folder) || chdir(folder) != 0 || setenv("HOME", folder, 1) != 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
			       struct FTW *walk)
{
	return remove(path);
}

static inline int leave_folder(void **state)
{
	image_store_destroy(store);
	store = NULL;
	return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* The path of a built binary, until the next call. */
static inline const char *fixture(const char *name)
{
	static char path[2 * PATH_MAX];
	char *end;

	assert_non_null(realpath("/proc/self/exe", path));
	end = strrchr(path, '/');
	snprintf(end, PATH_MAX, "/../../image/fixtures/%s", name);
	return path;
}

/* Makes the folders above it too. */
static inline void write_file(const char *path, const void *data, size_t size)
{
	char parent[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(parent, sizeof(parent), "%.*s", (int)(slash - path), path);
		mkdir(parent, 0700);
	}

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

static inline void write_text(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

static inline struct mapped_file map_fixture(const char *name)
{
	struct mapped_file file;
	struct error err;

	assert_true(mapped_file_init(&file, fixture(name), &err));
	return file;
}

static inline void install(const char *name, const char *path)
{
	struct mapped_file file = map_fixture(name);

	write_file(path, file.bytes.data, file.bytes.size);
	mapped_file_deinit(&file);
}

/* Replaces the store, and ends its images. */
static inline void search_with(struct image_search search)
{
	struct error err;

	image_store_destroy(store);
	store = image_store_create(&search, &err);
	assert_non_null(store);
}

static inline void search_under(const char *root)
{
	search_with((struct image_search){ .symfs = &root, .symfs_count = 1 });
}

static inline struct image *get(struct image_spec spec)
{
	if (!store)
		search_with((struct image_search){ 0 });

	struct image *image = image_store_get(store, &spec);

	assert_non_null(image);
	return image;
}

static inline struct image *get_fixture(const char *name)
{
	return get((struct image_spec){ .path = fixture(name) });
}

static inline const char *name_at(struct image *image, uint64_t offset)
{
	return function_name(image_function_at(image, offset));
}

/* The byte at `offset`, or -1. */
static inline int byte_at(struct image *image, uint64_t offset)
{
	uint8_t byte;

	return image_read(image, offset, &byte, 1) ? byte : -1;
}

static inline void assert_explains(struct image *image, const char *part)
{
	struct sentence why = { 0 };

	assert_true(image_explain(image, &why));
	if (!strstr(text_string(&why.text), part))
		fail_msg("\"%s\" is not in \"%s\"", part, text_string(&why.text));
	sentence_deinit(&why);
}
