/*
 * What a recording says about the machine and about itself. All of it is optional: a string that
 * was not recorded is NULL, a list is empty and a number is 0. Everything lives as long as the
 * file.
 */
#pragma once

#include "arch/x86/cpu.h"
#include "base/cursor.h"
#include "base/vector.h"
#include "perfdata/format.h"

struct perf_build_id {
	uint8_t bytes[20];  /* zero-padded */
	uint8_t size;	    /* 0 if there is none */
	bool size_is_exact; /* else the size is 20, and the true id may be a shorter one, padded */
};

struct perf_build_id_entry {
	const char *path;
	struct perf_build_id id;
	int32_t pid; /* of the machine: -1 is the host */
	enum perf_cpumode cpumode;
};

/* Each is -1 if it was not recorded. */
struct perf_cpu {
	int32_t core, die, socket;
	int32_t sibling_set; /* an index into thread_siblings: hyperthreads of one core share it */
};

struct perf_pmu {
	const char *name;
	uint32_t type; /* attr.type */
};

struct perf_pmu_cap {
	const char *pmu, *name, *value; /* "cpu", "branches", "32" */
};

struct perf_hybrid_pmu {
	const char *name, *cpus; /* "cpu_atom", "16-23" */
};

/* One function of a BPF program, as the kernel compiled it. */
struct perf_bpf_function {
	uint32_t program_id;
	const char *program_name;
	uint64_t address;
	struct bytes code;
};

struct perf_strings {
	VECTOR_OF(const char *);
};

struct perf_features {
	/* By enum perf_feature. `bytes` are in the file's byte order. */
	struct perf_feature_section {
		bool present;
		struct bytes bytes;
	} sections[PERF_FEATURE_BITS];
	unsigned unknown_count;

	const char *hostname, *os_release, *perf_version, *arch;
	const char *cpu_description;
	const char *cpuid;  /* on x86, "GenuineIntel,6,85,4" */
	struct x86_cpu cpu; /* from that; zeroed if it names no x86 processor */
	uint32_t cpus_available, cpus_online;
	uint64_t total_memory_kb;
	struct perf_strings command_line;

	/* Lists of CPUs such as "0-3,8". "Core siblings" share a socket. */
	struct perf_strings core_siblings, die_siblings, thread_siblings;
	VECTOR(struct perf_cpu) cpus; /* by CPU number */
	VECTOR(struct perf_pmu) pmus; /* in the file's order */
	VECTOR(struct perf_pmu_cap) pmu_caps;
	VECTOR(struct perf_hybrid_pmu) hybrid_pmus;

	VECTOR(struct perf_build_id_entry) build_ids; /* from the feature and from records */
	VECTOR(struct perf_bpf_function) bpf_functions;

	uint64_t first_sample_time, last_sample_time;
	uint64_t clock_resolution_ns;
	struct {
		bool present;
		uint32_t clockid;
		uint64_t wall_ns, clock_ns; /* one moment, by the time of day and by `clockid` */
	} clock;
	struct {
		uint32_t version, type, level, ratio, buffer_size;
	} compression;
	uint64_t directory_version;
};

static inline bool perf_features_have(const struct perf_features *features, enum perf_feature which)
{
	return features->sections[which].present;
}

/* perf's name for a feature, such as "CPU_TOPOLOGY", or NULL if it is unknown. */
const char *perf_feature_name(unsigned feature);

/* A capability of a PMU, such as "branches" of "cpu" or "cpu_core", or NULL. It searches too. */
const char *perf_features_pmu_cap(const struct perf_features *features, const char *pmu,
				  const char *name);
