#include "decoder/queue/settings.h"

/* The private words of PT's AUXTRACE_INFO. Old files stop after word 9, 14 or 15. */
enum info_word {
	INFO_PMU_TYPE,
	INFO_TIME_SHIFT,
	INFO_TIME_MULTIPLIER,
	INFO_TIME_ZERO,
	INFO_ZERO_IS_VALID,
	INFO_TSC_MASK,
	INFO_NO_RETURN_COMPRESSION_MASK,
	INFO_SWITCH_SOURCE,
	INFO_SNAPSHOT,
	INFO_PER_CPU,
	INFO_MTC_MASK,
	INFO_MTC_PERIOD_MASK,
	INFO_TSC_NUMERATOR,
	INFO_CTC_DENOMINATOR,
	INFO_CYC_MASK,
	INFO_MAX_NONTURBO_RATIO,
	INFO_FILTER_LENGTH,
	INFO_FILTER_TEXT,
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

static uint64_t word(const struct perf_auxtrace_info *info, enum info_word which)
{
	return which < info->word_count ? info->words[which] : 0;
}

bool event_is_intel_pt(const struct perf_file *file, const struct perf_event *event)
{
	const struct perf_auxtrace_info *info = &file->auxtrace_info;

	return info->type == PERF_AUXTRACE_INTEL_PT && info->word_count &&
	       event->attr.type == word(info, INFO_PMU_TYPE);
}

static const struct perf_event *find_event(const struct perf_file *file)
{
	vector_for_each(event, &file->events)
		if (event_is_intel_pt(file, event))
			return event;
	return NULL;
}

static struct tsc_conversion read_conversion(const struct perf_auxtrace_info *info)
{
	uint64_t shift = word(info, INFO_TIME_SHIFT), multiplier = word(info, INFO_TIME_MULTIPLIER);

	if (shift >= 64 || multiplier > UINT32_MAX)
		return (struct tsc_conversion){ 0 };
	return (struct tsc_conversion){ word(info, INFO_TIME_ZERO), (uint32_t)multiplier,
					(uint8_t)shift };
}

static struct clock_rates read_rates(const struct perf_auxtrace_info *info, uint64_t config,
				     const struct tsc_conversion *conversion)
{
	uint64_t period_mask = word(info, INFO_MTC_PERIOD_MASK);
	uint64_t period = period_mask ? (config & period_mask) >> __builtin_ctzll(period_mask) : 0;
	uint64_t ratio = word(info, INFO_MAX_NONTURBO_RATIO);

	/* The TSC runs at that ratio times 100 MHz. */
	if (!ratio && conversion->multiplier)
		ratio = (tsc_from_ns(conversion, conversion->zero + 1000) + 50) / 100;
	return (struct clock_rates){
		.tsc_numerator = (uint32_t)word(info, INFO_TSC_NUMERATOR),
		.ctc_denominator = (uint32_t)word(info, INFO_CTC_DENOMINATOR),
		.mtc_period = (uint8_t)(period & 15),
		.max_nonturbo_ratio = ratio <= UINT8_MAX ? (uint8_t)ratio : 0,
	};
}

static struct bytes read_filters(const struct perf_auxtrace_info *info)
{
	struct cursor c = cursor_over(info->bytes, false);

	cursor_skip(&c, INFO_FILTER_TEXT * sizeof(uint64_t));
	return cursor_bytes(&c, word(info, INFO_FILTER_LENGTH));
}

bool trace_settings_read(const struct perf_file *file, struct trace_settings *settings)
{
	const struct perf_auxtrace_info *info = &file->auxtrace_info;
	const struct perf_event *event = find_event(file);

	if (!event)
		return false;

	uint64_t config = event->attr.config;
	uint64_t switches = word(info, INFO_SWITCH_SOURCE);

	*settings = (struct trace_settings){
		.event = event,
		.cpu = file->features.cpu,
		.conversion = read_conversion(info),
		.switches = switches <= SWITCHES_CPU_WIDE ? (enum switch_source)switches
							  : SWITCHES_NONE,
		.address_filters = read_filters(info),
		.per_cpu = word(info, INFO_PER_CPU),
		.snapshots = word(info, INFO_SNAPSHOT),
		.traces_kernel = !event->attr.exclude_kernel,
		.traces_user = !event->attr.exclude_user,
		.has_branches = trace_term_value(event, "branch"),
		.has_tnt = !trace_term_value(event, "notnt"),
		.has_tsc = config & word(info, INFO_TSC_MASK),
		.has_mtc = config & word(info, INFO_MTC_MASK),
		.has_cyc = config & word(info, INFO_CYC_MASK),
		.has_event_trace = trace_term_value(event, "event"),
	};
	settings->rates = read_rates(info, config, &settings->conversion);
	settings->timed = file->timed && settings->has_tsc && settings->conversion.multiplier &&
			  word(info, INFO_ZERO_IS_VALID);
	vector_for_each(each, &file->events) {
		settings->in_samples |=
			each->attr.sample_type & PERF_SAMPLE_AUX && each->attr.aux_sample_size;
		settings->timed &= (each->attr.sample_type & PERF_SAMPLE_TIME) != 0;
	}
	return true;
}

uint64_t trace_settings_resolution_ns(const struct trace_settings *settings)
{
	if (!settings->has_tsc || !settings->has_mtc)
		return 0;
	return tsc_duration_ns(&settings->conversion, clock_mtc_interval(&settings->rates));
}

uint64_t tsc_from_ns(const struct tsc_conversion *conversion, uint64_t ns)
{
	unsigned __int128 ticks =
		((unsigned __int128)(ns - conversion->zero) << conversion->shift) /
		conversion->multiplier;

	return ticks > UINT64_MAX ? UINT64_MAX : (uint64_t)ticks;
}

uint64_t tsc_to_latest_ns(const struct tsc_conversion *conversion, uint64_t ticks)
{
	unsigned __int128 just_before_next =
		((unsigned __int128)ticks + 1) * conversion->multiplier - 1;

	return conversion->zero + (uint64_t)(just_before_next >> conversion->shift);
}
