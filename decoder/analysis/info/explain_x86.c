/* What an event's attr means to the sampling hardware of Intel and AMD. */
#include "decoder/analysis/info/explain.h"

#include <inttypes.h>

#include "decoder/samples/ibs.h"
#include "decoder/samples/offcore.h"
#include "decoder/samples/pebs/pebs.h"

static void explain_offcore(struct text *lines, const struct extra_setting *setting)
{
	text_add(lines, "offcore: ");
	if (setting->is_hidden)
		text_add(lines, "the kernel chose the mask, and the recording does not have it");
	else
		offcore_describe(setting->design, setting->value, lines);
	if (setting->is_early_encoding)
		text_add(lines,
			 "\nthat mask is presumed: config1 is 0, and it comes from the upper "
			 "half of config, an early encoding that no released kernel used");
}

static void explain_extra_register(struct text *lines, const struct perf_file *file,
				   const struct perf_event *event)
{
	struct extra_setting setting = extra_setting_of(file, event);

	switch (setting.use) {
	case EXTRA_UNUSED:
		return;
	case EXTRA_OFFCORE:
		explain_offcore(lines, &setting);
		break;
	case EXTRA_LOAD_LATENCY:
		text_printf(lines,
			    "load latency: only loads above the threshold of %" PRIu64
			    " cycles are sampled",
			    bits_of(setting.value, 15, 0));
		break;
	case EXTRA_FRONT_END:
		text_add(lines, "front end: instructions that came after ");
		front_end_describe(setting.value, lines);
		break;
	case EXTRA_SNOOP:
		text_printf(lines, "snoop responses with mask 0x%" PRIx64, setting.value);
		break;
	case EXTRA_LATENCY_COMPANION:
		text_add(lines,
			 "the load-latency event of its group needs it; its count means nothing");
		break;
	}
	text_add_char(lines, '\n');
}

static void explain_ibs(struct text *lines, const struct perf_file *file,
			const struct perf_event *event)
{
	struct ibs_mode mode;

	if (!ibs_mode_of(file, event, &mode))
		return;
	if (mode.unit == IBS_FETCH)
		text_printf(lines,
			    "IBS fetch sampling: attempts to fetch code, speculative ones too%s",
			    mode.is_randomised ? ", at randomised intervals" : "");
	else
		text_printf(lines, "%sIBS op sampling, counting %s",
			    mode.is_forwarded ? "runs as " : "",
			    mode.counts_micro_ops ? "micro-ops" : "cycles");
	if (mode.period)
		text_printf(lines, ", with a period of %" PRIu64 " in config", mode.period);
	text_add_char(lines, '\n');
	if (mode.l3_misses_only)
		text_add(lines, "only what missed L3 is kept\n");
	if (mode.latency_threshold)
		text_printf(lines,
			    "only loads that missed for more than %" PRIu32 " cycles are kept\n",
			    mode.latency_threshold);
	if (mode.l3_misses_only || mode.latency_threshold)
		text_add(lines,
			 "what is rejected goes uncounted, so the periods add up to no total\n");
}

void explain_selection(struct text *lines, const struct perf_file *file,
		       const struct perf_event *event)
{
	explain_extra_register(lines, file, event);
	explain_ibs(lines, file, event);
}

void explain_pebs(struct text *lines, const struct perf_file *file, const struct perf_event *event)
{
	if (!event->attr.sample_period || !pebs_recognises(file, event))
		return;
	text_add(
		lines,
		pebs_auto_reloads(&event->attr)
			? "PEBS with auto-reload: the hardware restarts the counter after each sample\n"
			: "PEBS without auto-reload: the kernel restarts the counter after each sample\n");
}

bool explain_shortage(struct text *sentence, const struct perf_file *file)
{
	struct offcore_shortage shortage;

	sentence->failed |= !offcore_find_shortage(file, &shortage);
	if (shortage.masks)
		text_printf(
			sentence,
			"%u offcore masks need the %s of a %s, so their events had to take turns and each missed some of the run; record no more than %u at a time",
			shortage.masks, shortage.registers == 1 ? "one register" : "two registers",
			shortage.across_siblings ? "core, which its hyperthreads share" : "CPU",
			shortage.registers);
	return shortage.masks;
}
