#include <link.h>
#include <sys/auxv.h>

#include "base/cleanup.h"
#include "tests/unit/image/fixtures.h"

static struct image *get_recorded(const char *path)
{
	return get((struct image_spec){ .path = path, .build_id = ONES_ID });
}

static void assert_found(struct image *image, const char *file, enum image_status status)
{
	assert_int_equal(image_origin(image)->status, status);
	assert_string_equal(image_origin(image)->file, file);
	assert_int_equal(byte_at(image, 1), 'E');
}

static void a_binary_is_one_image_and_is_not_loaded_until_used(void **state)
{
	struct image *image = get_recorded("/app");
	struct image_spec elsewhere = {
		.path = "/app", .build_id = ONES_ID, .start = 4096, .pid = 9
	};

	assert_ptr_equal(get(elsewhere), image);
	assert_ptr_not_equal(get((struct image_spec){ .path = "/app" }), image);
	assert_int_equal(image_status(image), IMAGE_NOT_NEEDED);
	assert_int_equal(byte_at(image, 0), -1);
	assert_int_equal(image_status(image), IMAGE_MISSING);
}

static void a_missing_binary_is_explained(void **state)
{
	mkdir("root", 0700);
	search_with((struct image_search){ .symfs = LIST("root"), 1, .buildid_dir = "cache" });

	struct image *image = get_recorded("/no/such/app");
	const struct image_origin *origin = image_origin(image);

	assert_explains(image, "no code for /no/such/app (build-id " ONES ")");
	assert_explains(image, "--symfs");
	assert_int_equal(origin->place_count, 4);
	assert_string_equal(origin->places[0].path, "root/no/such/app");
	assert_string_equal(origin->places[2].path, "cache/" ONES_IN_CACHE "/elf");
	assert_string_equal(origin->places[3].path, "/no/such/app");
	assert_string_equal(name_at(image, UINT64_MAX), "[unknown]");
}

static void another_build_is_never_used(void **state)
{
	install("shapes-rebuilt", "new/app");
	install("shapes", "old/app");
	search_under("new");
	assert_int_equal(byte_at(get_recorded("/app"), 0), -1);
	assert_int_equal(image_status(get_recorded("/app")), IMAGE_DIFFERENT);
	assert_explains(get_recorded("/app"), "new/app is a different build, with build-id 2222");

	search_with((struct image_search){ .symfs = LIST("new", "old"), 2 });
	assert_found(get_recorded("/app"), "old/app", IMAGE_VERIFIED);
	assert_false(image_explain(get_recorded("/app"), NULL));
}

static void with_a_symfs_the_recorded_path_needs_its_build_id(void **state)
{
	install("shapes", "app");
	mkdir("root", 0700);
	assert_found(get((struct image_spec){ .path = "app" }), "app", IMAGE_UNVERIFIABLE);

	search_under("root");
	assert_int_equal(byte_at(get((struct image_spec){ .path = "app" }), 0), -1);
	assert_found(get_recorded("app"), "app", IMAGE_VERIFIED);
	assert_found(get_recorded("app (deleted)"), "app", IMAGE_VERIFIED);

	install("shapes", "root/app");
	search_under("root");
	assert_found(get_recorded("app"), "root/app", IMAGE_VERIFIED);
	assert_int_equal(byte_at(get((struct image_spec){ .path = "/../app" }), 0), -1);
}

static void binaries_match_by_build_id_and_else_by_name(void **state)
{
	install("shapes", "out/deep/renamed");
	install("shapes-rebuilt", "out/app");
	search_with((struct image_search){ .binaries = LIST("out"), .binary_count = 1 });
	assert_found(get_recorded("/bin/app"), "out/deep/renamed", IMAGE_VERIFIED);
	assert_found(get((struct image_spec){ .path = "/bin/app" }), "out/app", IMAGE_UNVERIFIABLE);
}

static void both_layouts_of_the_cache_are_read(void **state)
{
	install("shapes", ".debug/" ONES_IN_CACHE "/elf");
	assert_int_equal(image_origin(get_recorded("/app"))->status, IMAGE_VERIFIED);

	install("shapes", "old/" ONES_IN_CACHE);
	search_with((struct image_search){ .buildid_dir = "old" });
	assert_found(get_recorded("/app"), "old/" ONES_IN_CACHE, IMAGE_VERIFIED);

	search_with((struct image_search){ .buildid_dir = "" });
	assert_int_equal(image_origin(get_recorded("/app"))->status, IMAGE_MISSING);
}

static void a_short_build_id_may_be_padded(void **state)
{
	uint8_t padded[20] = { 0x33, 0x33, 0x33, 0x33, 0x33, 0x33, 0x33, 0x33 };
	struct image *image = get((struct image_spec){ .path = "app", .build_id = { padded, 20 } });

	install("shapes-short-id", "app");
	assert_found(image, "app", IMAGE_VERIFIED);
	assert_string_equal(image_origin(image)->build_id, "3333333333333333");
}

static void what_is_no_whole_elf_file_is_unreadable(void **state)
{
	struct mapped_file whole = map_fixture("shapes");

	write_text("text", "#!/bin/sh\n");
	write_file("cut", whole.bytes.data, 0x1010);
	mapped_file_deinit(&whole);
	assert_int_equal(mkfifo("pipe", 0600), 0);
	assert_explains(get_recorded("text"), "text: is not an ELF file");
	assert_explains(get_recorded("cut"), "cut: is cut short");
	assert_explains(get_recorded("pipe"), "pipe: is not a regular file");
	assert_int_equal(image_status(get_recorded("pipe")), IMAGE_UNREADABLE);
}

static void this_machines_vdso_is_used_only_by_its_build_id(void **state)
{
	const ElfW(Ehdr) *own = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct image_spec spec = { .kind = IMAGE_VDSO, .path = "[vdso]" };

	assert_int_equal(image_origin(get(spec))->status, IMAGE_MISSING);
	spec.build_id = ONES_ID;
	assert_int_equal(image_origin(get(spec))->status, IMAGE_MISSING);

	const char *note = own ? memmem(own, own->e_shoff, "\3\0\0\0GNU", 8) : NULL;

	if (!note)
		skip();
	spec.build_id = (struct bytes){ (const uint8_t *)note + 8, 20 };
	assert_found(get(spec), "this machine's vdso", IMAGE_VERIFIED);
}

static void raw_files_and_given_bytes_are_code(void **state)
{
	struct image *raw = get((struct image_spec){ .kind = IMAGE_RAW_FILE, .path = "code" });
	struct image *elf =
		get((struct image_spec){ .kind = IMAGE_RAW_FILE, .path = fixture("shapes") });
	uint8_t buffer[8] = { 0x55, 0xc3 };
	struct image *bpf = get((struct image_spec){
		.kind = IMAGE_BYTES, .path = "bpf", .symbol = "filter", .code = { buffer, 2 } });

	write_text("code", "abcde");
	assert_int_equal(image_read(raw, 2, buffer, sizeof(buffer)), 3);
	assert_memory_equal(buffer, "cde", 3);
	assert_non_null(image_find_function(elf, "outer"));
	assert_int_equal(byte_at(bpf, 1), 0xc3);
	assert_string_equal(name_at(bpf, 1), "filter");
	assert_string_equal(name_at(bpf, 2), "[unknown]");
}

static void the_list_is_sorted(void **state)
{
	struct image *b = get_recorded("/b"), *c = get_recorded("/c"), *a = get_recorded("/a");
	size_t count;
	AUTO_FREE struct image **list = image_store_list(store, &count);

	assert_int_equal(count, 3);
	assert_memory_equal(list, ((struct image *[]){ a, b, c }), 3 * sizeof(*list));
}

static void a_store_keeps_only_what_its_latest_recordings_used(void **state)
{
	const struct image_spec libc = { .path = "/libc", .build_id = ONES_ID };
	struct image_store *lasting;
	struct error err;
	size_t count;

	search_with((struct image_search){ 0 });
	lasting = image_store_create_for_recording(store, false, &err);

	struct image *held = image_store_get(lasting, &(struct image_spec){ .path = "/held" });
	uint32_t number_of_libc = 0;

	for (uint8_t build = 1; build <= 100; build++) {
		struct image_store *own = image_store_create_for_recording(store, false, &err);
		uint32_t number = image_number(image_store_get(own, &libc));

		assert_int_equal(number, number_of_libc ?: number);
		number_of_libc = number;
		image_store_get(own,
				&(struct image_spec){ .path = "/app", .build_id = { &build, 1 } });
		image_store_destroy(own);
	}
	free(image_store_list(store, &count));
	assert_in_range(count, 3, 10);
	assert_string_equal(image_name(held), "/held");
	image_store_destroy(lasting);
}

static void paths_imply_kinds(void **state)
{
	assert_int_equal(image_kind_of_path("/bin/ls", false), IMAGE_ELF);
	assert_int_equal(image_kind_of_path("[vdso32]", false), IMAGE_VDSO);
	assert_int_equal(image_kind_of_path("//anon", false), IMAGE_ANONYMOUS);
	assert_int_equal(image_kind_of_path("[heap]", false), IMAGE_ANONYMOUS);
	assert_int_equal(image_kind_of_path("/x/jit-7.dump", false), IMAGE_JITDUMP);
	assert_int_equal(image_kind_of_path("[kernel.kallsyms]_text", true), IMAGE_KERNEL);
	assert_int_equal(image_kind_of_path("/lib/e1000.ko.xz", true), IMAGE_MODULE);
	assert_int_equal(image_kind_of_path("[e1000]", true), IMAGE_MODULE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(a_binary_is_one_image_and_is_not_loaded_until_used),
		IMAGE_TEST(a_missing_binary_is_explained),
		IMAGE_TEST(another_build_is_never_used),
		IMAGE_TEST(with_a_symfs_the_recorded_path_needs_its_build_id),
		IMAGE_TEST(binaries_match_by_build_id_and_else_by_name),
		IMAGE_TEST(both_layouts_of_the_cache_are_read),
		IMAGE_TEST(a_short_build_id_may_be_padded),
		IMAGE_TEST(what_is_no_whole_elf_file_is_unreadable),
		IMAGE_TEST(this_machines_vdso_is_used_only_by_its_build_id),
		IMAGE_TEST(raw_files_and_given_bytes_are_code),
		IMAGE_TEST(the_list_is_sorted),
		IMAGE_TEST(a_store_keeps_only_what_its_latest_recordings_used),
		IMAGE_TEST(paths_imply_kinds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
