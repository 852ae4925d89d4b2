/* tests/image/kernel.S is linked at LINKED as a vmlinux, and lies at BOOTED in the kcore. */
#include <zlib.h>

#include "tests/unit/image/fixtures.h"

#define LINKED 0xffffffff81000000
#define BOOTED 0xffffffff9a000000
#define MODULE 0xffffffff9a001000 /* within the kcore */

static const char same_boot[] = "0000000000000000 A fixed_percpu_data\n"
				"ffffffff9a000000 T _text\n"
				"ffffffff9a000000 T startup_64\n"
				"ffffffff9a000800 t schedule\n"
				"ffffffff9a000900 D jiffies\n"
				"ffffffff9a001230 t snd_pcm_open\t[snd_pcm]\n"
				"ffffffff9a001000 t snd_pcm_read\t[snd_pcm]";
static const char other_boot[] = "ffffffff85000000 T _text\n"
				 "ffffffff85000800 t schedule\n"
				 "ffffffff9a001000 t snd_pcm_read\t[snd_pcm]\n";

static struct image_spec recorded_kernel(void)
{
	return (struct image_spec){ .kind = IMAGE_KERNEL,
				    .path = "[kernel.kallsyms]_text",
				    .build_id = ONES_ID,
				    .pgoff = BOOTED,
				    .release = "6.1.0-test" };
}

static struct image *get_module(struct image *kernel)
{
	return get((struct image_spec){ .kind = IMAGE_MODULE,
					.path = "/lib/snd-pcm.ko",
					.start = MODULE,
					.size = 0x2000,
					.kernel = kernel });
}

static void install_kcore(const char *parent)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/kcore", parent);
	install("kcore", path);
	snprintf(path, sizeof(path), "%s/kallsyms", parent);
	write_text(path, same_boot);
	snprintf(path, sizeof(path), "%s/modules", parent);
	write_text(path, "");
}

static void a_vmlinux_is_relocated_by_the_reference_symbol(void **state)
{
	search_with((struct image_search){ .vmlinux = fixture("vmlinux") });

	struct image *kernel = get(recorded_kernel());
	uint64_t address;

	assert_string_equal(image_name(kernel), "[kernel.kallsyms]");
	assert_true(image_offset_to_address(kernel, BOOTED + 0x1234, &address));
	assert_int_equal(address, LINKED + 0x1234);
	assert_string_equal(name_at(kernel, BOOTED + 0x1234), "__switch_to");
	assert_int_equal(image_find_function(kernel, "__switch_to")->start, BOOTED + 0x1230);
	assert_int_equal(image_perf_symbol_at(kernel, BOOTED + 0x1234)->entry, BOOTED + 0x1230);
	assert_int_equal(byte_at(kernel, BOOTED + 0x1234), 0x90);
	assert_int_equal(byte_at(kernel, LINKED + 0x1234), -1);
	assert_true(image_origin(kernel)->code_may_be_patched);
	assert_explains(kernel, "--kcore");
}

static void a_vmlinux_is_found_in_the_usual_places(void **state)
{
	static const char *const places[] = { "root/vmlinux",
					      "root/usr/lib/debug/boot/vmlinux-6.1.0-test",
					      "root/.debug/" ONES_IN_CACHE "/elf" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		install("vmlinux", places[i]);
		search_under("root");
		assert_string_equal(image_origin(get(recorded_kernel()))->file, places[i]);
		unlink(places[i]);
	}
}

static void this_machines_kernel_is_not_taken_for_another(void **state)
{
	struct image_spec spec = recorded_kernel();

	install("vmlinux", "vmlinux");
	spec.build_id.size = 0;
	assert_null(image_origin(get(spec))->file);
	unlink("vmlinux");
	assert_null(image_origin(get(recorded_kernel()))->file);
	assert_explains(get(recorded_kernel()), "--vmlinux");
}

static void hidden_addresses_are_reported(void **state)
{
	struct image_spec spec = recorded_kernel();

	write_text("kallsyms", "0000000000000000 T _text\n0000000000000000 t schedule\n");
	search_with((struct image_search){ .kallsyms = "kallsyms" });
	assert_explains(get(spec), "kallsyms: has no addresses");

	search_with((struct image_search){ .vmlinux = fixture("vmlinux") });
	spec.pgoff = 0;
	assert_string_equal(name_at(get(spec), LINKED + 0x1234), "__switch_to [uncertain]");
	assert_int_equal(image_origin(get(spec))->mismatch, MISMATCH_HIDDEN);
}

static void a_kcore_gives_the_code_that_ran(void **state)
{
	struct image_spec spec = recorded_kernel();

	install_kcore("kcore_dir");
	spec.kcore_dir = "kcore_dir";
	search_with((struct image_search){ .vmlinux = fixture("vmlinux") });

	struct image *kernel = get(spec), *module = get_module(kernel);

	assert_int_equal(byte_at(kernel, BOOTED + 0x1234), 0xeb);
	assert_false(image_explain(kernel, NULL));
	assert_string_equal(name_at(kernel, BOOTED + 0x7ff), "startup_64");
	assert_string_equal(name_at(kernel, BOOTED + 0x8ff), "schedule");
	assert_string_equal(name_at(kernel, BOOTED + 0x900), "[unknown]");
	assert_string_equal(function_name(image_variable_at(kernel, BOOTED + 0x900)), "jiffies");

	assert_string_equal(image_short_name(module), "[snd_pcm]");
	assert_int_equal(byte_at(module, 0x234), 0xeb);
	assert_string_equal(name_at(module, 0x22f), "snd_pcm_read");
	assert_string_equal(name_at(module, 0x234), "snd_pcm_open");
	assert_int_equal(image_status(module), IMAGE_VERIFIED);
}

static void a_cached_kcore_must_be_of_the_same_boot(void **state)
{
	struct image_spec rebooted = recorded_kernel();

	install_kcore(".debug/[kernel.kcore]/" ONES "/2024010112000000");
	assert_int_equal(byte_at(get(recorded_kernel()), BOOTED + 0x1234), 0xeb);
	rebooted.pgoff += 0x1000;
	assert_false(image_origin(get(rebooted))->has_code);
}

static void kallsyms_of_another_boot_names_the_kernel_but_no_module(void **state)
{
	write_text(".debug/[kernel.kallsyms]/" ONES "/kallsyms", other_boot);

	struct image *kernel = get(recorded_kernel());

	assert_string_equal(name_at(kernel, BOOTED + 0x800), "schedule");
	assert_string_equal(name_at(kernel, BOOTED + 0x2000), "[unknown]");
	assert_explains(kernel, "names but no code");
	assert_string_equal(name_at(get_module(kernel), 0), "[unknown]");
}

static void a_ko_gives_names_as_the_kernel_lays_it_out_and_no_code(void **state)
{
	install("snd-pcm.ko", "root/lib/snd-pcm.ko");
	search_under("root");

	struct image *module = get_module(NULL);

	assert_string_equal(name_at(module, 0x1234), "__switch_to");
	assert_string_equal(name_at(module, 0x1300), "rarely");
	assert_null(image_find_function(module, "set_up"));
	assert_int_equal(byte_at(module, 0x1234), -1);
}

static void a_ko_may_be_compressed(void **state)
{
	struct mapped_file plain = map_fixture("snd-pcm.ko");
	gzFile packed = gzopen("snd-pcm.ko.gz", "wb");

	assert_int_equal(gzwrite(packed, plain.bytes.data, plain.bytes.size), plain.bytes.size);
	gzclose(packed);
	mapped_file_deinit(&plain);
	search_under(".");

	struct image *module =
		get((struct image_spec){ .kind = IMAGE_MODULE, .path = "/snd-pcm.ko.gz" });

	assert_string_equal(image_short_name(module), "[snd_pcm]");
	assert_string_equal(name_at(module, 0x1234), "__switch_to");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMAGE_TEST(a_vmlinux_is_relocated_by_the_reference_symbol),
		IMAGE_TEST(a_vmlinux_is_found_in_the_usual_places),
		IMAGE_TEST(this_machines_kernel_is_not_taken_for_another),
		IMAGE_TEST(hidden_addresses_are_reported),
		IMAGE_TEST(a_kcore_gives_the_code_that_ran),
		IMAGE_TEST(a_cached_kcore_must_be_of_the_same_boot),
		IMAGE_TEST(kallsyms_of_another_boot_names_the_kernel_but_no_module),
		IMAGE_TEST(a_ko_gives_names_as_the_kernel_lays_it_out_and_no_code),
		IMAGE_TEST(a_ko_may_be_compressed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
