/* The kernel's side of a recording: it writes records into ring buffers, for perf to read. */
#pragma once

#include "tests/ptgen/code/binary.h"
#include "tests/ptgen/perf/events.h"
#include "tests/ptgen/perf/sample.h"

struct task_id {
	int pid, tid;
};

/* Where and when a record is written. */
struct origin {
	uint64_t now;
	unsigned cpu, ring;
	struct task_id task;
};

struct ring_entry {
	uint64_t now;
	size_t records_end; /* how much of the records and of the trace could be read then */
	size_t trace_end;
};

struct ring {
	struct text records;
	VECTOR(struct ring_entry) entries;
	size_t trace_end, wake_at;
	bool trace_started;
};

struct rings {
	const struct record_mode *mode;
	struct ring *items;	  /* mode->buffers of them */
	VECTOR(uint64_t) wakeups; /* when perf was told to read; not sorted */
};

void rings_init(struct rings *rings, const struct record_mode *mode);

void record_fork(struct rings *rings, struct origin at, struct task_id child);
void record_exec(struct rings *rings, struct origin at, const char *name);
void record_mmap(struct rings *rings, struct origin at, const struct mapping *mapping);
void record_exit(struct rings *rings, struct origin at, int parent_pid);
void record_switch_out(struct rings *rings, struct origin at, struct task_id next, bool preempted);
void record_switch_in(struct rings *rings, struct origin at, struct task_id previous);
void record_sample(struct rings *rings, struct origin at, const struct lbr_sample *sample);
/* Writes ITRACE_START, the first time for each ring. */
void record_trace_start(struct rings *rings, struct origin at);
/* Makes the trace readable up to `size`, and wakes perf at the watermark. */
void record_trace(struct rings *rings, struct origin at, size_t size);

/* The body of a COMM record, and what ends each record that perf makes up itself. */
void add_comm(struct text *out, struct task_id task, const char *name);
void add_blank_sample_id(struct text *out, const struct record_mode *mode);
