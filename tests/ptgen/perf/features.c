#include "tests/ptgen/perf/features.h"

#include "tests/ptgen/perf/encode.h"
#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"

enum feature {
	BUILD_ID = 2,
	HOSTNAME,
	OSRELEASE,
	VERSION,
	ARCH,
	NRCPUS,
	CPUDESC,
	CPUID,
	TOTAL_MEM,
	CMDLINE,
	EVENT_DESC,
	CPU_TOPOLOGY,
	PMU_MAPPINGS = 16,
	AUXTRACE = 18,
	CPU_PMU_CAPS = 28,
	FEATURE_COUNT,
};

enum { STRING_ALIGNMENT = 64, BUILD_ID_SIZE = 20, BUILD_ID_HAS_SIZE = 1 << 15, SECTION_SIZE = 16 };

static void add_string(struct text *out, const char *string)
{
	add_u32(out, (strlen(string) / STRING_ALIGNMENT + 1) * STRING_ALIGNMENT);
	add_padded(out, string, STRING_ALIGNMENT);
}

static void add_build_id(struct text *out, const struct binary *binary)
{
	uint16_t level = binary->is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	size_t start = record_begin(out, 0, level | BUILD_ID_HAS_SIZE);

	add_u32(out, -1);
	text_add_bytes(out, binary->build_id.data, binary->build_id.size);
	text_repeat(out, 0, BUILD_ID_SIZE - binary->build_id.size);
	add_u32(out, binary->build_id.size);
	add_padded(out, binary->name, STRING_ALIGNMENT);
	record_end(out, start);
}

static void add_command_line(struct text *out, const struct record_mode *mode, const char *command)
{
	const char *words[] = {
		"/usr/bin/perf",
		"record",
		"-e",
		event_name(mode, MAIN_EVENT),
		is_system_wide(mode) ? "-a" : NULL,
		mode->per_thread ? "--per-thread" : NULL,
		mode->snapshot ? "-S" : NULL,
		mode->lbr_depth ? "--call-graph=lbr" : NULL,
		mode->lbr_depth && !mode->no_switches ? "--switch-events" : NULL,
		"--",
		command,
	};
	uint32_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i])
			words[count++] = words[i];
	add_u32(out, count);
	for (size_t i = 0; i < count; i++)
		add_string(out, words[i]);
}

static void add_events(struct text *out, const struct record_mode *mode)
{
	add_u32(out, event_count(mode));
	add_u32(out, ATTR_SIZE);
	for (unsigned event = 0; event < event_count(mode); event++) {
		add_event_attr(out, mode, event);
		add_u32(out, mode->buffers);
		add_string(out, event_name(mode, event));
		add_event_ids(out, mode, event);
	}
}

/* One socket of single-threaded cores. */
static void add_topology(struct text *out, unsigned cpus)
{
	add_u32(out, 1);
	add_string(out, cpus > 1 ? format_string("0-%u", cpus - 1) : "0");
	add_u32(out, cpus);
	for (unsigned i = 0; i < cpus; i++)
		add_string(out, format_string("%u", i));
	for (unsigned core = 0; core < cpus; core++) {
		add_u32(out, core);
		add_u32(out, 0);
	}
}

static void add_pmus(struct text *out, const struct record_mode *mode)
{
	add_u32(out, 2);
	add_u32(out, PERF_TYPE_SOFTWARE);
	add_string(out, "software");
	add_u32(out, mode->lbr_depth ? PERF_TYPE_RAW : INTEL_PT_PMU);
	add_string(out, mode->lbr_depth ? "cpu" : "intel_pt");
}

static void describe_machine(struct text *sections, const struct record_mode *mode)
{
	bool is_haswell = mode->lbr_depth == 16;

	add_string(&sections[HOSTNAME], "ptgen");
	add_string(&sections[OSRELEASE], "6.1.0-ptgen");
	add_string(&sections[VERSION], "6.1.0");
	add_string(&sections[ARCH], "x86_64");
	add_u32(&sections[NRCPUS], mode->cpus);
	add_u32(&sections[NRCPUS], mode->cpus);
	add_string(&sections[CPUDESC], "Simulated Intel(R) CPU @ 2.40GHz");
	add_string(&sections[CPUID], is_haswell ? "GenuineIntel,6,63,2" : "GenuineIntel,6,85,7");
	add_u64(&sections[TOTAL_MEM], 16 << 20);
	add_topology(&sections[CPU_TOPOLOGY], mode->cpus);
	add_pmus(&sections[PMU_MAPPINGS], mode);
	if (mode->lbr_depth) {
		add_u32(&sections[CPU_PMU_CAPS], 1);
		add_string(&sections[CPU_PMU_CAPS], "branches");
		add_string(&sections[CPU_PMU_CAPS], format_string("%u", (unsigned)mode->lbr_depth));
	}
}

/* A table of the sections that are not empty, and then the sections. */
static uint64_t write_sections(FILE *file, struct text *sections)
{
	struct text table = { 0 };
	uint64_t bits = 0;

	for (unsigned i = 0; i < FEATURE_COUNT; i++)
		bits |= sections[i].length ? BIT(i) : 0;

	uint64_t offset = ftell(file) + SECTION_SIZE * __builtin_popcountll(bits);

	for (unsigned i = 0; i < FEATURE_COUNT; i++)
		if (sections[i].length) {
			add_u64(&table, offset);
			add_u64(&table, sections[i].length);
			offset += sections[i].length;
		}
	file_append(file, &table);
	for (unsigned i = 0; i < FEATURE_COUNT; i++)
		file_append(file, &sections[i]);
	return bits;
}

uint64_t features_write(FILE *file, const struct record_mode *mode, const struct binaries *binaries,
			const char *command, const struct text *aux_index)
{
	struct text sections[FEATURE_COUNT] = { 0 };

	vector_for_each(binary, binaries)
		if ((*binary)->build_id.size)
			add_build_id(&sections[BUILD_ID], *binary);
	describe_machine(sections, mode);
	add_command_line(&sections[CMDLINE], mode, command);
	add_events(&sections[EVENT_DESC], mode);
	if (!mode->lbr_depth) {
		add_u64(&sections[AUXTRACE], aux_index->length / SECTION_SIZE);
		text_add_bytes(&sections[AUXTRACE], aux_index->data, aux_index->length);
	}
	return write_sections(file, sections);
}
