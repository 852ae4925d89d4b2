/* What a recording holds, gathered in one pass over its records. No trace is decoded. */
#pragma once

#include "perfdata/reader.h"

struct overview_event {
	uint64_t samples, lost_samples;
};

struct overview_task {
	int32_t pid, tid;
	uint32_t tid_generation;
	const char *comm; /* its last name, or NULL */
	uint64_t samples, switches;
	bool traced; /* tracing started in it */
};

struct overview_binary {
	const char *path;
	struct perf_build_id build_id;
	uint64_t mappings; /* executable ones */
	bool is_module;
};

struct overview_queue {
	int32_t index, cpu, tid;
	uint64_t buffers, bytes;
};

struct overview_losses {
	uint64_t records, samples; /* as in a sample_quality */
	uint64_t truncated_trace, partial_trace, trace_collisions, trace_errors;
	uint64_t throttles, map_timeouts;
	uint64_t malformed_records, orphaned_records;
};

struct overview {
	struct perf_read_summary summary;
	uint64_t first_time, last_time; /* 0 if no record has a time */
	struct overview_event *events;	/* as many as the file has */
	VECTOR(bool) cpus;		/* by number: whether a record or trace came from there */
	VECTOR(struct overview_task) tasks; /* the most active first */
	size_t process_count;
	VECTOR(struct overview_binary) binaries; /* those with a build-id first, modules last */
	VECTOR(struct overview_queue) queues;
	uint64_t trace_bytes, trace_buffers, trace_samples;
	struct overview_losses losses;
	struct arena arena;
};

/* The file must outlive the overview. After a failure it still needs overview_deinit(). */
bool overview_init(struct overview *overview, const struct perf_file *file, struct error *err);
void overview_deinit(struct overview *overview);
