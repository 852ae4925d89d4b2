#include "decoder/analysis/trace_setup.h"

const struct trace_term trace_terms[] = {
	{ "branch", 13, 13 },	  { "noretcomp", 11, 11 },
	{ "notnt", 55, 55 },	  { "tsc", 10, 10 },
	{ "mtc", 9, 9 },	  { "mtc_period", 17, 14 },
	{ "cyc", 1, 1 },	  { "cyc_thresh", 22, 19 },
	{ "psb_period", 27, 24 }, { "ptw", 12, 12 },
	{ "fup_on_ptw", 5, 5 },	  { "pwr_evt", 4, 4 },
	{ "event", 31, 31 },	  { 0 },
};

uint64_t trace_term_value(const struct perf_event *event, const char *name)
{
	const struct trace_term *term = trace_terms;

	/* Unless bit 0 is set, the kernel turns branches on whatever the config says. */
	if (strcmp(name, "branch") == 0 && !(event->attr.config & 1))
		return 1;
	while (strcmp(term->name, name) != 0)
		term++;
	return bits_of(event->attr.config, term->high_bit, term->low_bit);
}

static const char *hardware_name(uint32_t type)
{
	static const char *const names[] = {
		[PERF_AUXTRACE_UNKNOWN] = "unknown hardware",
		[PERF_AUXTRACE_INTEL_PT] = "Intel PT",
		[PERF_AUXTRACE_INTEL_BTS] = "Intel BTS",
		[PERF_AUXTRACE_CS_ETM] = "Arm CoreSight",
		[PERF_AUXTRACE_ARM_SPE] = "Arm SPE",
		[PERF_AUXTRACE_S390_CPUMSF] = "s390 CPUMSF",
		[PERF_AUXTRACE_HISI_PTT] = "HiSilicon PTT",
	};

	return names[type < ARRAY_SIZE(names) ? type : PERF_AUXTRACE_UNKNOWN];
}

struct trace_setup trace_setup_of(const struct perf_file *file)
{
	const struct perf_auxtrace_info *info = &file->auxtrace_info;
	struct trace_setup setup = { .hardware = info->present ? hardware_name(info->type) : NULL };

	setup.is_intel_pt = trace_settings_read(file, &setup.settings);
	return setup;
}
