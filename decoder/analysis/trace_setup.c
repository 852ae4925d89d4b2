#include "decoder/analysis/trace_setup.h"

/* The words of Intel PT's AUXTRACE_INFO. Old recordings have fewer. */
enum {
	WORD_PMU_TYPE = 0,
	WORD_SNAPSHOT = 8,
	WORD_TSC_CTC_NUMERATOR = 12,
	WORD_TSC_CTC_DENOMINATOR = 13,
	WORD_NOMINAL_RATIO = 15,
	WORD_FILTER_LENGTH = 16,
	WORD_FILTER = 17,
};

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

static uint64_t word(const struct perf_auxtrace_info *info, size_t index)
{
	return index < info->word_count ? info->words[index] : 0;
}

bool event_is_intel_pt(const struct perf_file *file, const struct perf_event *event)
{
	const struct perf_auxtrace_info *info = &file->auxtrace_info;

	return info->type == PERF_AUXTRACE_INTEL_PT && info->word_count &&
	       event->attr.type == word(info, WORD_PMU_TYPE);
}

struct trace_setup trace_setup_of(const struct perf_file *file)
{
	const struct perf_auxtrace_info *info = &file->auxtrace_info;
	struct trace_setup setup = { .hardware = info->present ? hardware_name(info->type) : NULL };
	struct cursor filter = cursor_over(info->bytes, false);

	if (!info->present || info->type != PERF_AUXTRACE_INTEL_PT)
		return setup;
	setup.is_intel_pt = true;
	setup.is_snapshot = word(info, WORD_SNAPSHOT);
	setup.tsc_ctc_numerator = word(info, WORD_TSC_CTC_NUMERATOR);
	setup.tsc_ctc_denominator = word(info, WORD_TSC_CTC_DENOMINATOR);
	setup.nominal_ratio = word(info, WORD_NOMINAL_RATIO);
	cursor_skip(&filter, WORD_FILTER * sizeof(uint64_t));
	setup.address_filter = cursor_bytes(&filter, word(info, WORD_FILTER_LENGTH));
	vector_for_each(event, &file->events)
		if (!setup.event && event_is_intel_pt(file, event))
			setup.event = event;
	return setup;
}
