/* The formats of the recorded tracepoints, which say where a field lies in a sample's raw data. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/map.h"

struct perf_tracepoint {
	const char *name;    /* "sched:sched_switch" */
	struct bytes format; /* the text of its format file */
};

struct perf_tracepoint_field {
	uint32_t offset, size; /* not checked against any sample */
};

/* Keyed by the tracepoint's id, which is its event's attr.config. */
DEFINE_U64_MAP(perf_tracepoints, struct perf_tracepoint);

bool perf_tracepoint_field(const struct perf_tracepoint *tracepoint, const char *name,
			   struct perf_tracepoint_field *field);

/*
 * Adds the formats in a recording's tracing data, which they borrow. Sets `damaged` if it stops
 * making sense before their end. False if memory ran out.
 */
bool perf_tracepoints_load(struct perf_tracepoints *tracepoints, struct bytes data,
			   struct arena *arena, bool *damaged);

/*
 * Adds the tracepoints that simpleperf's meta info names and that are not there yet, with empty
 * formats. False if memory ran out.
 */
bool perf_tracepoints_load_names(struct perf_tracepoints *tracepoints, struct bytes meta_info,
				 struct arena *arena);
