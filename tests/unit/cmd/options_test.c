#include "base/cleanup.h"
#include "cmd/options/groups.h"
#include "tests/unit/support/test.h"

struct settings {
	bool force, all;
	const char *itrace;
	struct input_options input;
	struct binary_options binaries;
	struct format_options format;
	struct work_options work;
	struct error err;
};

#define SETTING(field) offsetof(struct settings, field)

static const struct option_row rows[] = {
	{ "force", 'f', NULL, option_set_true, SETTING(force) },
	{ "all", 'a', NULL, option_set_true, SETTING(all) },
	{ "itrace", 0, "[=X]", option_set_string, SETTING(itrace) },
	{ 0 },
};
static const struct option_group own_group = { "Own", rows };
static const struct option_use uses[] = {
	{ &own_group },
	{ &input_group, SETTING(input) },
	{ &binaries_group, SETTING(binaries), .without = "vmlinux buildid-dir" },
	{ &format_group, SETTING(format) },
	{ &work_group, SETTING(work) },
	{ 0 },
};

static void settings_deinit(struct settings *settings)
{
	options_deinit(uses, settings);
}

static struct settings parse(const char *const *arguments)
{
	struct settings settings = { 0 };

	if (options_parse(uses, &settings, (char *const *)arguments, &settings.err))
		options_finish(uses, &settings, &settings.err);
	return settings;
}

#define PARSE(name, ...)                                                                           \
	AUTO(settings_deinit) struct settings name = parse((const char *[]){ __VA_ARGS__, NULL }); \
	assert_string_equal(name.err.message, "")

static void values_may_be_attached_or_apart(void **state)
{
	PARSE(attached, "-faj3", "--top=5", "--percent-limit=0.5%", "-ix.data");
	PARSE(apart, "x.data", "-fj", "3", "--top", "all", "--percent-limit", "2");

	assert_true(attached.force && attached.all && apart.force && !apart.all);
	assert_int_equal(attached.work.jobs, 3);
	assert_int_equal(apart.work.jobs, 3);
	assert_int_equal(attached.format.top, 5);
	assert_int_equal(apart.format.top, UINT64_MAX);
	assert_true(attached.format.percent_limit == 0.5 && apart.format.percent_limit == 2);
	assert_string_equal(input_path(&attached.input), "x.data");
	assert_string_equal(input_path(&apart.input), "x.data");
}

static void an_optional_value_must_be_attached(void **state)
{
	PARSE(bare, "--itrace", "b");
	PARSE(with_value, "--itrace=b");

	assert_string_equal(bare.itrace, "");
	assert_string_equal(input_path(&bare.input), "b");
	assert_string_equal(with_value.itrace, "b");
	assert_string_equal(input_path(&with_value.input), "perf.data");
	assert_true(bare.work.jobs >= 1);
}

static void dashes_can_be_files(void **state)
{
	PARSE(ended, "--", "--force");
	PARSE(piped, "-", "-f");

	assert_false(ended.force);
	assert_string_equal(input_path(&ended.input), "--force");
	assert_string_equal(input_path(&piped.input), "-");
}

static void repeated_folders_add_up(void **state)
{
	PARSE(settings, "--symfs", ".", "--symfs=..", "--binary", ".");

	assert_int_equal(settings.binaries.search.symfs_count, 2);
	assert_string_equal(settings.binaries.search.symfs[1], "..");
	assert_int_equal(settings.binaries.search.binary_count, 1);
}

static void each_mistake_has_its_message(void **state)
{
	static const struct {
		const char *arguments[3], *message;
	} cases[] = {
		{ { "--forc" }, "unknown option --forc; did you mean --force?" },
		{ { "--jsno=1" }, "unknown option --jsno; did you mean --json?" },
		{ { "-json" }, "unknown option -json; did you mean --json?" },
		{ { "--vmlinux" }, "unknown option --vmlinux" },
		{ { "-fk" }, "unknown option -k" },
		{ { "--json=1" }, "--json takes no value" },
		{ { "-j" }, "--jobs needs a value: --jobs N" },
		{ { "-j0" }, "--jobs: '0' is not a number from 1 to 1024" },
		{ { "--top", "-1" }, "--top: '-1' is not a whole number" },
		{ { "--top=5x" }, "--top: '5x' is not a whole number" },
		{ { "--percent-limit=nan" },
		  "--percent-limit: 'nan' is not a percentage from 0 to 100" },
		{ { "--percent-limit=1e1" },
		  "--percent-limit: '1e1' is not a percentage from 0 to 100" },
		{ { "--symfs=absent" }, "--symfs: absent: No such file or directory" },
		{ { "--kallsyms=." }, "--kallsyms: . is a folder, not a file" },
		{ { "a", "b" }, "this command reads one recording, but got a and b" },
		{ { "a", "--raw-pt=b" }, "give either the recording a or --raw-pt, not both" },
		{ { "--cpu-model=6/85" },
		  "--cpu-model describes a bare trace, so it needs --raw-pt" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(settings_deinit) struct settings settings = parse(cases[i].arguments);

		assert_string_equal(error_text(&settings.err).text, cases[i].message);
	}
}

static void sizes_are_in_powers_of_1024_however_spelt(void **state)
{
	static const char *const spellings[] = { "10M", "10MB", "10mib", "10240KiB", "10485760B" };
	struct error err;
	uint64_t size;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		size = 0;
		assert_true(option_set_size(&size, spellings[i], &err));
		assert_int_equal(size, 10 << 20);
	}
	assert_false(option_set_size(&size, "10MBs", &err));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_may_be_attached_or_apart),
		cmocka_unit_test(an_optional_value_must_be_attached),
		cmocka_unit_test(dashes_can_be_files),
		cmocka_unit_test(repeated_folders_add_up),
		cmocka_unit_test(each_mistake_has_its_message),
		cmocka_unit_test(sizes_are_in_powers_of_1024_however_spelt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
