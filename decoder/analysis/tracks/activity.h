/* How busy each thread or CPU was over time. */
#pragma once

#include "decoder/analysis/tracks/runs.h"

enum track_kind { TRACK_OF_THREAD, TRACK_OF_CPU, TRACK_OF_ALL };

struct activity {
	uint64_t thread;	  /* its thread_number() */
	struct cpu_task cpu_task; /* of a CPU, only `cpu` is set */
	struct time_window seen;
	uint64_t busy;
	VECTOR(uint64_t) buckets; /* the busy time in each */
};

DEFINE_U64_MAP(activity_map, struct activity);

/* Set the first four members. The query's filters on tasks and CPUs apply. */
struct activities {
	const struct query *query;
	struct time_window window;
	enum track_kind kind;
	uint32_t buckets;
	struct activity_map all;
};

/* Leaves out the threads that `others` has, unless that is NULL. False if memory ran out. */
bool activities_add(struct activities *activities, const struct cpu_runs *runs,
		    const struct cpu_runs *others);
/* By pid and tid, or by CPU. Nothing can be added after this. */
void activities_sort(struct activities *activities);
void activities_deinit(struct activities *activities);

/* From the start of its first window to the end of its last, or else all of the recording. */
struct time_window query_span(const struct query *query);
