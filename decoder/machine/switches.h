/* Who ran where, as the records tell it. Any thread may ask, once the machine is sealed. */
#pragma once

#include "base/compiler.h"

enum switch_kind {
	/* The task is about to run: a sched_switch sample, or a CPU-wide switch-out. */
	SWITCH_ANNOUNCE,
	SWITCH_IN,	    /* of either kind of SWITCH record */
	SWITCH_OUT,	    /* the task leaves, and the record does not say for whom */
	SWITCH_TRACE_START, /* ITRACE_START */
};

struct switch_entry {
	uint64_t time;
	int32_t pid, tid;    /* either may be -1; sched_switch never gives the pid */
	uint32_t order;	     /* of arrival on its CPU, which decides among equal times */
	uint8_t kind;	     /* enum switch_kind */
	bool preempted;	     /* the task that leaves could have gone on running */
	bool via_tracepoint; /* it comes from sched_switch: a recording can have both sources */
};

/* Sorted by time. */
struct switch_timeline {
	const struct switch_entry *items;
	size_t count;
};

struct switches;

/* Empty for a CPU without any. CPU -1 has the records that name no CPU. */
struct switch_timeline switches_on_cpu(const struct switches *switches, int32_t cpu);
/* The index of the first entry later than `time`, or the count. */
size_t switch_timeline_after(struct switch_timeline timeline, uint64_t time);

/* The time of the first switch record from a guest, or UINT64_MAX. No timeline has these. */
uint64_t switches_first_in_guest(const struct switches *switches);

/* The sorted times at which `tid` was given a CPU, by a switch-in or by sched_switch. */
const uint64_t *switches_into_task(const struct switches *switches, int32_t tid, size_t *count);
/* Whether one of them is later than `after` and no later than `until`. */
bool switches_task_resumed(const struct switches *switches, int32_t tid, uint64_t after,
			   uint64_t until);

struct off_cpu_span {
	uint64_t out, in; /* either is UINT64_MAX if it does not come */
};

/*
 * The first time that `tid` is off the CPU, of those that end after `time`. If no record tells when
 * it left, `out` is when it last came in, or 0.
 */
struct off_cpu_span switches_next_off_cpu(const struct switches *switches, int32_t tid,
					  uint64_t time);

/* The tids that were ever given a CPU, in the order of their first records. */
size_t switches_count_tasks(const struct switches *switches);
int32_t switches_task_at(const struct switches *switches, size_t index);
