/*
 * The bodies of records other than samples. Each parser takes a record of the types that it names,
 * and is false if the body is too short or a string in it has no end. Strings and bytes point
 * into the record, and live as long as its bytes do.
 */
#pragma once

#include "perfdata/features.h"
#include "perfdata/sample.h"

/* MMAP and MMAP2 */
struct perf_mmap {
	int32_t pid, tid; /* the pid is -1 for the kernel and its modules */
	uint64_t start, size, pgoff;
	const char *path;
	bool executable;
	bool timed_out; /* the recorder gave up reading this process's maps */
	/* MMAP2 alone, which has either a build-id or a device and an inode. */
	uint32_t prot, flags;
	bool has_build_id;
	struct perf_build_id build_id;
	uint32_t major, minor;
	uint64_t inode, inode_generation;
};
bool perf_mmap_parse(const struct perf_record *record, struct perf_mmap *mmap);

struct perf_comm {
	int32_t pid, tid;
	const char *name;
	bool exec;
};
bool perf_comm_parse(const struct perf_record *record, struct perf_comm *comm);

/* FORK and EXIT */
struct perf_task {
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
	bool made_up; /* a FORK for a task that ran already: it does not inherit its parent's maps
		       */
};
bool perf_task_parse(const struct perf_record *record, struct perf_task *task);

/* SWITCH and SWITCH_CPU_WIDE. The task that goes out or comes in is in the record's `id`. */
struct perf_switch {
	bool out, preempted;
	bool cpu_wide;
	int32_t other_pid,
		other_tid; /* the next task if `out`, else the last; -1 unless cpu_wide */
};
bool perf_switch_parse(const struct perf_record *record, struct perf_switch *change);

struct perf_itrace_start {
	int32_t pid, tid;
};
bool perf_itrace_start_parse(const struct perf_record *record, struct perf_itrace_start *start);

/* AUX: the kernel's note that it wrote trace. */
struct perf_aux {
	uint64_t offset, size;
	uint64_t flags; /* PERF_AUX_FLAG_... */
};
bool perf_aux_parse(const struct perf_record *record, struct perf_aux *aux);

/* AUXTRACE: a piece of trace. */
struct perf_auxtrace {
	uint64_t size;	 /* as declared, with up to 7 bytes of padding */
	uint64_t offset; /* in the AUX stream */
	uint64_t reference;
	int32_t idx, tid, cpu;
	struct bytes data; /* lives as long as the file; shorter than `size` if the file is cut */
};
/* Also false for a CPU beyond MOST_CPUS. */
bool perf_auxtrace_parse(const struct perf_record *record, struct perf_auxtrace *auxtrace);

struct perf_auxtrace_error {
	uint32_t type, code;
	int32_t cpu, pid, tid;
	uint64_t ip, time; /* the time is 0 in the oldest form */
	const char *message;
};
bool perf_auxtrace_error_parse(const struct perf_record *record, struct perf_auxtrace_error *error);

/* LOST and LOST_SAMPLES */
struct perf_lost {
	uint64_t id, count;
	bool filtered; /* dropped on purpose, by a BPF filter */
};
bool perf_lost_parse(const struct perf_record *record, struct perf_lost *lost);

/* THROTTLE and UNTHROTTLE */
struct perf_throttle {
	uint64_t time, id, stream_id;
};
bool perf_throttle_parse(const struct perf_record *record, struct perf_throttle *throttle);

struct perf_read {
	int32_t pid, tid;
	struct perf_counters counters;
};
bool perf_read_parse(const struct perf_record *record, struct perf_read *read);

struct perf_ksymbol {
	uint64_t address;
	uint32_t size;
	uint16_t type; /* PERF_KSYMBOL_... */
	uint16_t flags;
	bool unregistered;
	const char *name;
};
bool perf_ksymbol_parse(const struct perf_record *record, struct perf_ksymbol *ksymbol);

struct perf_bpf_event {
	uint16_t type; /* PERF_BPF_EVENT_... */
	uint16_t flags;
	uint32_t program_id;
	uint8_t tag[8];
};
bool perf_bpf_event_parse(const struct perf_record *record, struct perf_bpf_event *event);

struct perf_text_poke {
	uint64_t address;
	struct bytes old_code, new_code;
};
bool perf_text_poke_parse(const struct perf_record *record, struct perf_text_poke *poke);

bool perf_aux_output_hw_id_parse(const struct perf_record *record, uint64_t *hw_id);

struct perf_namespaces {
	int32_t pid, tid;
	size_t count;
	struct perf_words links; /* the device and the inode of each */
};
bool perf_namespaces_parse(const struct perf_record *record, struct perf_namespaces *namespaces);

struct perf_cgroup {
	uint64_t id;
	const char *path;
};
bool perf_cgroup_parse(const struct perf_record *record, struct perf_cgroup *cgroup);

/* The user half of earlier call chains that end in PERF_CONTEXT_USER_DEFERRED and this cookie. */
struct perf_deferred_callchain {
	uint64_t cookie;
	struct perf_words callchain;
};
bool perf_deferred_callchain_parse(const struct perf_record *record,
				   struct perf_deferred_callchain *deferred);

/* BUILD_ID. The file's features have gathered these already. */
bool perf_build_id_parse(const struct perf_record *record, struct perf_build_id_entry *entry);
