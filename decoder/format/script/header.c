/* --header: what a recording says about itself, in those of perf's lines that tools read. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "decoder/format/display.h"
#include "decoder/format/script/records.h"

static void add_string(struct text *text, const char *label, const char *value)
{
	if (!value)
		return;
	text_printf(text, "# %s : ", label);
	display_add(text, value);
	text_add_char(text, '\n');
}

/* A recording holds no date, so perf gives that of the file. */
static void add_date(struct text *text, const struct perf_file *file)
{
	struct stat status;
	char date[26];

	if (file->form != PERF_FORM_PIPE && !stat(file->name, &status) &&
	    ctime_r(&status.st_mtime, date))
		text_printf(text, "# captured on    : %s", date);
}

static void add_machine(struct text *text, const struct perf_features *features)
{
	add_string(text, "hostname", features->hostname);
	add_string(text, "os release", features->os_release);
	if (perf_features_have(features, PERF_FEATURE_VERSION))
		add_string(text, "perf version", features->perf_version ?: "");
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
	print_attributes(&event->attr, text);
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

static void add_groups(struct text *text, const struct perf_events *events)
{
	vector_for_each(event, events) {
		const struct perf_event *leader = &events->items[event->leader];
		const char *name = leader->group_name;

		if (leader->group_size < 2)
			continue;
		if (event == leader) {
			text_add(text, "# group: ");
			display_add(text, name ? name : "");
		}
		text_add_char(text, event == leader ? '{' : ',');
		display_add(text, event->name);
		if (event == leader + leader->group_size - 1)
			text_add(text, "}\n");
	}
}

static void add_times(struct text *text, const struct perf_features *features)
{
	if (!perf_features_have(features, PERF_FEATURE_SAMPLE_TIME))
		return;
	add_time(text, "first", features->first_sample_time);
	add_time(text, "last", features->last_sample_time);
	text_printf(text, "# sample duration : %10.3f ms\n",
		    (double)(features->last_sample_time - features->first_sample_time) / 1e6);
}

static void add_capabilities(struct text *text, const struct perf_features *features)
{
	const struct perf_pmu_cap *first = features->pmu_caps.items;

	vector_for_each(cap, &features->pmu_caps) {
		bool opens_line = cap == first || strcmp(cap->pmu, cap[-1].pmu) != 0;

		if (opens_line) {
			text_add(text, cap == first ? "# " : "\n# ");
			display_add(text, cap->pmu);
		}
		text_add(text, opens_line ? " pmu capabilities: " : ", ");
		display_add(text, cap->name);
		text_add_char(text, '=');
		display_add(text, cap->value);
	}
	text_add(text, features->pmu_caps.count ? "\n" : "");
}

/* Of those that perf 6.1 knows. */
static void add_missing_features(struct text *text, const struct perf_features *features)
{
	text_add(text, "# missing features: ");
	for (enum perf_feature which = 1; which <= PERF_FEATURE_PMU_CAPS; which++)
		if (!perf_features_have(features, which))
			text_printf(text, "%s ", perf_feature_name(which));
	text_add_char(text, '\n');
}

void print_header(const struct perf_file *file, struct text *text)
{
	const struct perf_features *features = &file->features;

	text_add(text, "# ========\n");
	add_date(text, file);
	add_machine(text, features);
	add_command_line(text, features);
	vector_for_each(event, &file->events)
		add_event(text, event);
	if (perf_features_have(features, PERF_FEATURE_BRANCH_STACK))
		text_add(text, "# contains samples with branch stack\n");
	add_pmus(text, features);
	add_groups(text, &file->events);
	if (perf_features_have(features, PERF_FEATURE_AUXTRACE))
		text_add(text, "# contains AUX area data (e.g. instruction trace)\n");
	add_times(text, features);
	add_capabilities(text, features);
	if (file->form != PERF_FORM_PIPE)
		add_missing_features(text, features);
	text_add(text, "# ========\n#\n");
}
