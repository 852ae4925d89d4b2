/* The options that `record` chooses, on machines that are described by their files in /sys. */
#include <stdio.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "cmd/record/plan.h"
#include "tests/unit/support/test.h"

#define DEVICES "sys/bus/event_source/devices/"
#define INTEL "proc/cpuinfo=vendor_id : GenuineIntel\nflags : avx2"
#define PT DEVICES "intel_pt/type=8"

/* Each file is "PATH=TEXT". */
static struct host host_with(const char *const *files)
{
	char root[] = "/tmp/ptdecode-host-XXXXXX", command[512];
	struct host host;

	assert_non_null(mkdtemp(root));
	for (; *files; files++) {
		int length = (int)strcspn(*files, "=");

		snprintf(command, sizeof(command),
			 "cd %s; f=%.*s; mkdir -p ${f%%/*}; echo '%s' >$f", root, length, *files,
			 *files + length + 1);
		assert_int_equal(system(command), 0);
	}
	host_probe(&host, root);
	snprintf(command, sizeof(command), "rm -r %s", root);
	assert_int_equal(system(command), 0);
	strcpy(host.perf, "perf");
	host.lockable = 516 << 10;
	return host;
}

#define HOST(...) host_with((const char *[]){ __VA_ARGS__, NULL })

/* `expected` is a part of the command, of what is said instead, or of the error. */
static void assert_plan(struct host host, struct record_request request, const char *expected)
{
	AUTO(text_deinit) struct text text = { 0 };
	AUTO(plan_deinit) struct plan plan;
	struct error err;

	if (plan_init(&plan, &host, &request, &err))
		vector_for_each(argument, &plan.arguments)
			text_printf(&text, "%s ", *argument);
	else
		text_add(&text, error_text(&err).text);
	text_add(&text, plan.instead ?: "");
	if (!strstr(text_string(&text), expected))
		fail_msg("'%s' lacks '%s'", text_string(&text), expected);
}

static const struct record_request plain;

static void a_trace_has_cycles_and_the_kernel_where_it_can(void **state)
{
	struct record_request kernel = { .kernel = true };

	assert_plan(HOST(INTEL, PT), plain, "--event=intel_pt//u ");
	assert_plan(HOST(INTEL, PT, DEVICES "intel_pt/caps/psb_cyc=1"), plain, "intel_pt/cyc/u ");
	assert_plan(HOST(INTEL, PT, "proc/kcore="), kernel, "--kcore");
	assert_plan(HOST(INTEL, PT), kernel, "/proc/kcore cannot be read");
}

static void buffers_fit_what_may_be_locked(void **state)
{
	struct host host = HOST(INTEL, PT);

	assert_plan(host, plain, "--mmap-pages=256K,256K ");
	host.lockable = (516 + 4096) << 10;
	assert_plan(host, plain, "--mmap-pages=512K,4096K ");
	host.lockable = 1 << 30;
	assert_plan(host, plain, "--mmap-pages=2048K,131072K ");
	assert_plan(host, (struct record_request){ .last = true }, "2048K,8192K --snapshot=e");
}

static void without_a_trace_it_says_why_and_takes_the_best_samples(void **state)
{
	assert_plan(HOST(INTEL, DEVICES "cpu/caps/branches=32"), plain,
		    "cycles:uP --call-graph=lbr");
	assert_plan(HOST(INTEL, DEVICES "cpu_core/caps/max_precise=3"), plain,
		    "cycles:uP --call-graph=dwarf --user-callchains");
	assert_plan(HOST("proc/cpuinfo=AuthenticAMD avx2", DEVICES "ibs_op/type=11",
			 DEVICES "cpu/caps/branches=16"),
		    plain, "only Intel's processors have it; sampling cycles precisely");
	assert_plan(HOST(INTEL " hypervisor"), plain,
		    "virtual machine does not pass it on; sampling cpu-clock");
	assert_plan(HOST(INTEL), (struct record_request){ .trigger = "f" },
		    "--trigger needs Intel PT");
}

static void a_missing_permission_gets_its_cure(void **state)
{
	const char *const strict = "proc/sys/kernel/perf_event_paranoid=3";

	assert_plan(HOST(INTEL, PT, strict), plain, "sudo sysctl kernel.perf_event_paranoid=2");
	assert_plan(HOST(INTEL, strict), (struct record_request){ .kernel = true }, "paranoid=1");
	assert_plan(HOST(INTEL, (PT), strict, "proc/self/status=CapEff: 4000000000"), plain,
		    "perf record");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_trace_has_cycles_and_the_kernel_where_it_can),
		cmocka_unit_test(buffers_fit_what_may_be_locked),
		cmocka_unit_test(without_a_trace_it_says_why_and_takes_the_best_samples),
		cmocka_unit_test(a_missing_permission_gets_its_cure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
