#include "decoder/analysis/info/trace_setup.h"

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
