#include "decoder/samples/lbr/setup.h"

enum { DEEPEST_LBR = 1024 };

static unsigned depth_of(const struct perf_features *features, const struct perf_event *event)
{
	const char *const pmus[] = { event->pmu, "cpu", "cpu_core" };

	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		const char *text =
			pmus[i] ? perf_features_pmu_cap(features, pmus[i], "branches") : NULL;
		unsigned long depth = text ? strtoul(text, NULL, 10) : 0;

		if (depth && depth <= DEEPEST_LBR)
			return (unsigned)depth;
	}
	return 0;
}

/* Without an index of ids there is only a hint: perf asks for the CPU under -a and -C. */
static bool is_cpu_wide(const struct perf_file *file, const struct perf_event *event)
{
	const struct perf_id *opened =
		event->id_count ? perf_events_find_id(&file->events, event->ids[0]) : NULL;

	if (opened && opened->idx >= 0)
		return opened->tid == -1;
	return event->attr.sample_type & PERF_SAMPLE_CPU;
}

struct lbr_setup lbr_setup_of(const struct perf_file *file, const struct perf_event *event)
{
	const char *release = file->features.os_release;

	return (struct lbr_setup){
		.depth = depth_of(&file->features, event),
		.is_wiped =
			is_cpu_wide(file, event) && (!release || strverscmp(release, "6.15") < 0),
	};
}
