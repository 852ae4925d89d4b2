/* Gathers the switches of a recording from its records, in any order. */
#pragma once

#include "decoder/machine/switches.h"
#include "perfdata/file.h"
#include "perfdata/record.h"

struct switch_entries {
	VECTOR_OF(struct switch_entry);
};

struct switch_times {
	VECTOR_OF(uint64_t);
};

DEFINE_U64_MAP(switch_times_by_tid, struct switch_times);

/* Where the fields of a sched_switch event lie. A size of 0 marks one that is not there. */
struct sched_switch_format {
	struct perf_tracepoint_field next_pid, prev_state;
};

struct switches {
	VECTOR(struct switch_entries) cpus; /* from CPU -1 on */
	struct switch_times_by_tid resumed, suspended;
	VECTOR(struct sched_switch_format) formats; /* by event, up to the last that is one */
	uint64_t first_in_guest;
	uint64_t malformed_records;
};

/* `file` may be NULL. These two are false if memory ran out. */
bool switches_init(struct switches *switches, const struct perf_file *file);
/* Takes any record, and ignores what says nothing of switches. */
bool switches_add(struct switches *switches, const struct perf_record *record);
void switches_seal(struct switches *switches);
void switches_deinit(struct switches *switches);

static inline bool record_is_from_guest(const struct perf_record *record)
{
	return perf_record_cpumode(record) == PERF_CPUMODE_GUEST_KERNEL ||
	       perf_record_cpumode(record) == PERF_CPUMODE_GUEST_USER;
}
