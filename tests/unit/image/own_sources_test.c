/* The paths are as gcc 12, clang 14, rustc and Debian's debug packages write them. */
#include <unistd.h>

#include "base/cleanup.h"
#include "decoder/image/dwarf/own_sources.h"
#include "tests/unit/image/fixtures.h"

static void libraries_are_told_by_their_paths(void **state)
{
	static const char *const own[] = {
		"/home/u/app/src/main.rs", "/usr/src/app/server.cc",  "./main.c",
		"/home/u/app/lib/queue.c", "/work/include/app/map.h", "/usr/include/../src/app/a.c",
	};
	static const char *const others[] = {
		"/usr/include/c++/12/bits/stl_vector.h",
		"/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/vector",
		"/usr/include/x86_64-linux-gnu/bits/string_fortified.h",
		"/usr/lib/gcc/x86_64-linux-gnu/12/include/emmintrin.h",
		"/opt/gcc-14/include/c++/14.1.0/bits/hashtable.h",
		"/rustc/90b35a6239c3d8bdabc530a6a0816f7ff89a0aaf/library/core/src/iter/range.rs",
		"/usr/src/rustc-1.63.0/library/alloc/src/vec/mod.rs",
		"/rust/deps/hashbrown-0.15.2/src/raw/mod.rs",
		"/home/u/.cargo/registry/src/index/serde-1.0.0/src/de/mod.rs",
		NULL,
	};
	const struct own_sources none = { 0 };
	struct image *image = get_fixture("inlines");

	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		assert_true(source_is_own(&none, image, own[i]));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_false(source_is_own(&none, image, others[i]));
}

static void named_folders_replace_the_default(void **state)
{
	AUTO(own_sources_deinit) struct own_sources own = { 0 };
	struct image *image = get_fixture("inlines");
	struct error err;

	assert_true(own_sources_add_list(&own, "/work/app//,src,/usr/include/app", &err));
	assert_true(source_is_own(&own, image, "/work/build/../app/./a.c"));
	assert_true(source_is_own(&own, image, "/usr/include/app/a.h"));
	assert_true(source_is_own(&own, image, "/elsewhere/src/a.c"));
	assert_false(source_is_own(&own, image, "/work/application/a.c"));
	assert_false(source_is_own(&own, image, "/elsewhere/mysrc/a.c"));
	assert_false(source_is_own(&own, image, "/rustc/1/library/core/src/cmp.rs"));
	assert_false(own_sources_add_list(&own, "a,,b", &err));
}

static void a_dot_is_the_current_folder_alone(void **state)
{
	AUTO(own_sources_deinit) struct own_sources own = { 0 };
	AUTO_FREE char *file = NULL;
	struct image *image = get_fixture("inlines");
	struct error err;

	assert_true(own_sources_add_list(&own, ".", &err));
	assert_true(asprintf(&file, "%s/src/a.c", folder) > 0);
	assert_true(source_is_own(&own, image, file));
	assert_false(source_is_own(&own, image, "/elsewhere/a.c"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(libraries_are_told_by_their_paths),
		IMAGE_TEST(named_folders_replace_the_default),
		IMAGE_TEST(a_dot_is_the_current_folder_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
