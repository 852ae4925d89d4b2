/* --header: what a recording says about itself, in those of perf's lines that tools read. */
#include <inttypes.h>

#include "cmd/output/display.h"
#include "cmd/script/records.h"

static void add_string(struct text *text, const char *label, const char *value)
{
	if (!value)
		return;
	text_printf(text, "# %s : ", label);
	display_add(text, value);
	text_add_char(text, '\n');
}

static void add_machine(struct text *text, const struct perf_features *features)
{
	add_string(text, "hostname", features->hostname);
	add_string(text, "os release", features->os_release);
	add_string(text, "perf version", features->perf_version);
	add_string(text, "arch", features->arch);
	if (perf_features_have(features, PERF_FEATURE_NRCPUS))
		text_printf(text, "# nrcpus online : %u\n# nrcpus avail : %u\n",
			    features->cpus_online, features->cpus_available);
	add_string(text, "cpudesc", features->cpu_description);
	add_string(text, "cpuid", features->cpuid);
	if (perf_features_have(features, PERF_FEATURE_TOTAL_MEM))
		text_printf(text, "# total memory : %" PRIu64 " kB\n", features->total_memory_kb);
}

static void add_command_line(struct text *text, const struct perf_features *features)
{
	if (!features->command_line.count)
		return;
	text_add(text, "# cmdline : ");
	vector_for_each(word, &features->command_line) {
		display_add(text, *word);
		text_add_char(text, ' ');
	}
	text_add_char(text, '\n');
}

static void add_event(struct text *text, const struct perf_event *event)
{
	text_add(text, "# event : name = ");
	display_add(text, event->name);
	text_add(text, ", ");
	for (size_t i = 0; i < event->id_count; i++)
		text_printf(text, "%s %" PRIu64, i ? "," : ", id = {", event->ids[i]);
	text_add(text, event->id_count ? " }" : "");
	if (event->attr.type)
		text_printf(text, ", type = %u", event->attr.type);
	text_printf(text, ", size = %u", event->attr.size);
	if (event->attr.config)
		text_printf(text, ", config = %#" PRIx64, event->attr.config);
	if (event->attr.sample_period)
		text_printf(text, ", { sample_period, sample_freq } = %" PRIu64,
			    event->attr.sample_period);
	text_add_char(text, '\n');
}

static void add_pmus(struct text *text, const struct perf_features *features)
{
	vector_for_each(pmu, &features->pmus) {
		text_add(text, pmu == features->pmus.items ? "# pmu mappings: " : ", ");
		display_add(text, pmu->name);
		text_printf(text, " = %u", pmu->type);
	}
	text_add(text, features->pmus.count ? "\n" : "");
}

static void add_time(struct text *text, const char *which, uint64_t ns)
{
	text_printf(text, "# time of %s sample : %" PRIu64 ".%06" PRIu64 "\n", which,
		    ns / 1000000000, ns % 1000000000 / 1000);
}

void print_header(const struct perf_file *file, struct text *text)
{
	const struct perf_features *features = &file->features;

	text_add(text, "# ========\n");
	add_machine(text, features);
	add_command_line(text, features);
	vector_for_each(event, &file->events)
		add_event(text, event);
	add_pmus(text, features);
	if (perf_features_have(features, PERF_FEATURE_BRANCH_STACK))
		text_add(text, "# contains samples with branch stack\n");
	if (perf_features_have(features, PERF_FEATURE_AUXTRACE))
		text_add(text, "# contains AUX area data (e.g. instruction trace)\n");
	if (perf_features_have(features, PERF_FEATURE_SAMPLE_TIME)) {
		add_time(text, "first", features->first_sample_time);
		add_time(text, "last", features->last_sample_time);
	}
	text_add(text, "# ========\n#\n");
}
