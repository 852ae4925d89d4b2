#include "arch/x86/cpu.h"

#include "tests/unit/support/test.h"

static void assert_cpu(struct x86_cpu cpu, enum x86_vendor vendor, int family, int model,
		       int stepping)
{
	assert_int_equal(cpu.vendor, vendor);
	assert_int_equal(cpu.family, family);
	assert_int_equal(cpu.model, model);
	assert_int_equal(cpu.stepping, stepping);
}

static void reads_both_forms_of_cpuid(void **state)
{
	struct x86_cpu cpu;

	assert_true(x86_cpu_parse_cpuid("GenuineIntel,6,85,7", &cpu));
	assert_cpu(cpu, X86_VENDOR_INTEL, 6, 85, 7);
	assert_true(x86_cpu_parse_cpuid("GenuineIntel-6-55-B", &cpu));
	assert_cpu(cpu, X86_VENDOR_INTEL, 6, 85, 11);
	assert_true(x86_cpu_parse_cpuid("AuthenticAMD-25-11", &cpu));
	assert_cpu(cpu, X86_VENDOR_AMD, 25, 17, X86_STEPPING_UNKNOWN);
	assert_true(x86_cpu_parse_cpuid("CentaurHauls,7,59,0", &cpu));
	assert_int_equal(cpu.vendor, X86_VENDOR_UNKNOWN);
	assert_false(x86_cpu_parse_cpuid("0x00000000410fd0c0", &cpu));
	assert_cpu(cpu, X86_VENDOR_UNKNOWN, 0, 0, 0);
}

static void reads_a_model_as_users_give_it(void **state)
{
	static const char *const wrong[] = { "",	"6",	    "6/",    "6/x",   "6/256",
					     "6/85/16", "6/85/7/1", "6/85/", "-6/85", "6//7" };
	struct x86_cpu cpu;

	assert_true(x86_cpu_parse_model("6/0x4e", &cpu));
	assert_cpu(cpu, X86_VENDOR_INTEL, 6, 78, X86_STEPPING_UNKNOWN);
	assert_true(x86_cpu_parse_model("6/61/4", &cpu));
	assert_cpu(cpu, X86_VENDOR_INTEL, 6, 61, 4);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		if (x86_cpu_parse_model(wrong[i], &cpu))
			fail_msg("\"%s\" is accepted", wrong[i]);
}

static const char *name_of(const char *cpuid)
{
	struct x86_cpu cpu;

	assert_true(x86_cpu_parse_cpuid(cpuid, &cpu));
	return x86_cpu_microarchitecture(&cpu);
}

static void names_microarchitectures(void **state)
{
	assert_string_equal(name_of("GenuineIntel,6,85,4"), "Skylake");
	assert_string_equal(name_of("GenuineIntel,6,85,7"), "Cascade Lake");
	assert_string_equal(name_of("GenuineIntel,6,85,11"), "Cooper Lake");
	assert_string_equal(name_of("GenuineIntel,6,85"), "Skylake");
	assert_string_equal(name_of("AuthenticAMD,23,49,0"), "Zen 2");
	assert_string_equal(name_of("AuthenticAMD,25,97,2"), "Zen 4");
	assert_null(name_of("AuthenticAMD,6,85,4"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_both_forms_of_cpuid),
		cmocka_unit_test(reads_a_model_as_users_give_it),
		cmocka_unit_test(names_microarchitectures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
