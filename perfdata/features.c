#include <inttypes.h>
#include <stdio.h>

#include "perfdata/bodies.h"
#include "perfdata/feature_parsers.h"
#include "perfdata/frame.h"
#include "perfdata/limits.h"
#include "perfdata/load.h"

bool feature_parse_strings(struct cursor *c, struct perf_strings *strings)
{
	feature_for_each_item(c) {
		const char *string = feature_string(c);

		if (!feature_push(c, strings, string))
			return false;
	}
	return true;
}

static bool parse_tracing_data(struct cursor *c, struct perf_file *file)
{
	bool damaged;

	if (!perf_tracepoints_load(&file->tracepoints, cursor_bytes(c, cursor_left(c)),
				   &file->arena, &damaged))
		return false;
	if (damaged)
		cursor_fail(c);
	return true;
}

static bool parse_build_ids(struct cursor *c, struct perf_file *file)
{
	struct perf_record record;
	struct perf_build_id_entry entry;

	while (cursor_left(c)) {
		if (perf_frame_take(c, &record) != PERF_FRAME_WHOLE ||
		    !perf_build_id_parse(&record, &entry))
			cursor_fail(c);
		else if (!vector_push(&file->features.build_ids, entry))
			return false;
	}
	return true;
}

static bool parse_cpuid(struct cursor *c, struct perf_file *file)
{
	if (file->features.cpuid)
		x86_cpu_parse_cpuid(file->features.cpuid, &file->features.cpu);
	return true;
}

static bool parse_cpu_counts(struct cursor *c, struct perf_file *file)
{
	file->features.cpus_available = cursor_u32(c);
	file->features.cpus_online = cursor_u32(c);
	return true;
}

static bool parse_command_line(struct cursor *c, struct perf_file *file)
{
	return feature_parse_strings(c, &file->features.command_line);
}

/* An event is known by its first id, and by its position if it has none. */
static bool parse_event_names(struct cursor *c, struct perf_file *file)
{
	struct perf_events *events = &file->events;
	uint32_t count = cursor_u32(c);
	uint32_t attr_size = cursor_u32(c);

	for (size_t i = 0; i < count && !cursor_overran(c); i++) {
		cursor_skip(c, attr_size);

		uint32_t id_count = cursor_u32(c);
		const char *name = feature_string(c);
		struct perf_words ids = perf_words_take(c, id_count);
		const struct perf_id *id =
			ids.count ? perf_events_find_id(events, perf_word(ids, 0)) : NULL;

		if (!*name || (!id && count != events->count))
			continue;

		struct perf_event *event = &events->items[id ? id->event : i];

		if (!event->name)
			event->name = name;
	}
	return true;
}

static bool parse_pmus(struct cursor *c, struct perf_file *file)
{
	feature_for_each_item(c) {
		struct perf_pmu pmu = { .type = cursor_u32(c) };

		pmu.name = feature_string(c);
		if (!feature_push(c, &file->features.pmus, pmu))
			return false;
	}
	return true;
}

static bool parse_groups(struct cursor *c, struct perf_file *file)
{
	size_t first_ungrouped = 0;

	feature_for_each_item(c) {
		const char *name = feature_string(c);
		size_t leader = cursor_u32(c);
		size_t size = cursor_u32(c);

		if (leader < first_ungrouped || leader + size > file->events.count) {
			cursor_fail(c);
			break;
		}
		first_ungrouped = leader + size;
		for (size_t i = leader; i < leader + size; i++) {
			struct perf_event *member = &file->events.items[i];

			member->leader = leader;
			member->group_size = size;
			member->group_name = strcmp(name, "{anon_group}") != 0 ? name : NULL;
		}
	}
	return true;
}

static bool parse_sample_time(struct cursor *c, struct perf_file *file)
{
	file->features.first_sample_time = cursor_u64(c);
	file->features.last_sample_time = cursor_u64(c);
	return true;
}

static bool parse_compression(struct cursor *c, struct perf_file *file)
{
	struct perf_features *features = &file->features;

	features->compression.version = cursor_u32(c);
	features->compression.type = cursor_u32(c);
	features->compression.level = cursor_u32(c);
	features->compression.ratio = cursor_u32(c);
	features->compression.buffer_size = cursor_u32(c);
	return true;
}

static bool parse_cpu_caps(struct cursor *c, struct perf_file *file)
{
	feature_for_each_item(c) {
		struct perf_pmu_cap cap = { .pmu = "cpu", .name = feature_string(c) };

		cap.value = feature_string(c);
		if (!feature_push(c, &file->features.pmu_caps, cap))
			return false;
	}
	return true;
}

/* Each PMU has a list like the CPU's, and its name after that. */
static bool parse_pmu_caps(struct cursor *c, struct perf_file *file)
{
	struct perf_features *features = &file->features;

	feature_for_each_item(c) {
		size_t first = features->pmu_caps.count;

		if (!parse_cpu_caps(c, file))
			return false;

		const char *pmu = feature_string(c);

		for (size_t i = first; i < features->pmu_caps.count; i++)
			features->pmu_caps.items[i].pmu = pmu;
	}
	return true;
}

static bool parse_clock_data(struct cursor *c, struct perf_file *file)
{
	struct perf_features *features = &file->features;

	if (cursor_u32(c) != 1) /* the version */
		cursor_fail(c);
	features->clock.clockid = cursor_u32(c);
	features->clock.wall_ns = cursor_u64(c);
	features->clock.clock_ns = cursor_u64(c);
	features->clock.present = !cursor_overran(c);
	return true;
}

static bool parse_hybrid_pmus(struct cursor *c, struct perf_file *file)
{
	feature_for_each_item(c) {
		struct perf_hybrid_pmu pmu = { .name = feature_string(c) };

		pmu.cpus = feature_string(c);
		if (!feature_push(c, &file->features.hybrid_pmus, pmu))
			return false;
	}
	return true;
}

/* A feature has a parser, or is one value that goes in a member, or is only kept as bytes. */
struct feature_kind {
	const char *name;
	bool (*parse)(struct cursor *c, struct perf_file *file);
	size_t string_member, number_member;
};

#define FEATURE(id, ...) [PERF_FEATURE_##id] = { #id, __VA_ARGS__ }
#define STRING(member) .string_member = offsetof(struct perf_features, member)
#define NUMBER(member) .number_member = offsetof(struct perf_features, member)

static const struct feature_kind kinds[PERF_FEATURE_KNOWN_COUNT] = {
	FEATURE(TRACING_DATA, parse_tracing_data),
	FEATURE(BUILD_ID, parse_build_ids),
	FEATURE(HOSTNAME, STRING(hostname)),
	FEATURE(OSRELEASE, STRING(os_release)),
	FEATURE(VERSION, STRING(perf_version)),
	FEATURE(ARCH, STRING(arch)),
	FEATURE(NRCPUS, parse_cpu_counts),
	FEATURE(CPUDESC, STRING(cpu_description)),
	FEATURE(CPUID, parse_cpuid, STRING(cpuid)),
	FEATURE(TOTAL_MEM, NUMBER(total_memory_kb)),
	FEATURE(CMDLINE, parse_command_line),
	FEATURE(EVENT_DESC, parse_event_names),
	FEATURE(CPU_TOPOLOGY, feature_parse_topology),
	FEATURE(NUMA_TOPOLOGY, NULL),
	FEATURE(BRANCH_STACK, NULL),
	FEATURE(PMU_MAPPINGS, parse_pmus),
	FEATURE(GROUP_DESC, parse_groups),
	FEATURE(AUXTRACE, NULL),
	FEATURE(STAT, NULL),
	FEATURE(CACHE, NULL),
	FEATURE(SAMPLE_TIME, parse_sample_time),
	FEATURE(MEM_TOPOLOGY, NULL),
	FEATURE(CLOCKID, NUMBER(clock_resolution_ns)),
	FEATURE(DIR_FORMAT, NUMBER(directory_version)),
	FEATURE(BPF_PROG_INFO, feature_parse_bpf_programs),
	FEATURE(BPF_BTF, NULL),
	FEATURE(COMPRESSED, parse_compression),
	FEATURE(CPU_PMU_CAPS, parse_cpu_caps),
	FEATURE(CLOCK_DATA, parse_clock_data),
	FEATURE(HYBRID_TOPOLOGY, parse_hybrid_pmus),
	FEATURE(PMU_CAPS, parse_pmu_caps),
	FEATURE(CPU_DOMAIN_INFO, NULL),
	FEATURE(E_MACHINE, NULL),
	FEATURE(CLN_SIZE, NULL),
};

const char *perf_feature_name(unsigned feature)
{
	return feature < ARRAY_SIZE(kinds) ? kinds[feature].name : NULL;
}

static bool parse(const struct feature_kind *kind, struct cursor *c, struct perf_file *file)
{
	char *features = (char *)&file->features;

	if (kind->string_member) {
		const char *string = feature_string(c);

		*(const char **)(features + kind->string_member) = *string ? string : NULL;
	} else if (kind->number_member) {
		*(uint64_t *)(features + kind->number_member) = cursor_u64(c);
	}
	return !kind->parse || kind->parse(c, file);
}

/* A count or two may be 0. More zeros are what a crash or a copy that was broken off leaves. */
static bool is_zeroed(struct bytes section)
{
	return section.size > 2 * sizeof(uint64_t) && !section.data[0] &&
	       memcmp(section.data, section.data + 1, section.size - 1) == 0;
}

static void note_damage(struct perf_file *file, unsigned feature)
{
	struct bytes whole = file->parts.items[0].bytes;
	struct bytes section = file->features.sections[feature].bytes;
	uint64_t offset = (uintptr_t)section.data - (uintptr_t)whole.data;
	char what[160];

	snprintf(what, sizeof(what),
		 "the section %s, which describes the recording, %s; copy the file again",
		 perf_feature_name(feature),
		 is_zeroed(section) ? "is all zeros" : "cannot be read");
	perf_damage_note(&file->damage, PERF_BAD_FEATURE, NULL, offset < whole.size ? offset : 0,
			 what);
}

bool perf_features_load(struct perf_file *file, struct error *err)
{
	struct perf_features *features = &file->features;

	for (unsigned feature = 0; feature < PERF_FEATURE_BITS; feature++) {
		struct perf_feature_section *section = &features->sections[feature];
		struct cursor c = cursor_over(section->bytes, file->swapped);

		if (section->present && !perf_feature_name(feature))
			features->unknown_count++;
		/* perf leaves a section empty when it has nothing to say. */
		if (!perf_feature_name(feature) || !section->bytes.size)
			continue;
		if (!parse(&kinds[feature], &c, file))
			return error_no_memory(err);
		if (cursor_overran(&c) || is_zeroed(section->bytes))
			note_damage(file, feature);

		uint32_t cpus = MAX(features->cpus_available, features->cpus_online);

		if (cpus > MOST_CPUS)
			return error_set(err, ERROR_UNSUPPORTED,
					 "claims %" PRIu32 " CPUs, and the limit is %d", cpus,
					 MOST_CPUS);
	}
	return perf_tracepoints_load_names(
		       &file->tracepoints,
		       features->sections[PERF_FEATURE_SIMPLEPERF_META_INFO].bytes, &file->arena) ||
	       error_no_memory(err);
}

void perf_features_deinit(struct perf_features *features)
{
	vector_deinit(&features->command_line);
	vector_deinit(&features->core_siblings);
	vector_deinit(&features->die_siblings);
	vector_deinit(&features->thread_siblings);
	vector_deinit(&features->cpus);
	vector_deinit(&features->pmus);
	vector_deinit(&features->pmu_caps);
	vector_deinit(&features->hybrid_pmus);
	vector_deinit(&features->build_ids);
	vector_deinit(&features->bpf_functions);
}

const char *perf_features_pmu_cap(const struct perf_features *features, const char *pmu,
				  const char *name)
{
	vector_for_each(cap, &features->pmu_caps) {
		if (strcmp(cap->pmu, pmu) == 0 && strcmp(cap->name, name) == 0)
			return cap->value;
	}
	return NULL;
}
