/*
 * Sums up by site what the open calls of each thread run. Nothing is kept of a thread while it is
 * in no call that was opened here. Calls may nest, and an outer one gets all that an inner one ran.
 *
 * Sites have no context: a function's are the same under every caller. So the sums of a call never
 * take more room than the code that it ran, however long it is and however deep it goes.
 */
#pragma once

#include "decoder/analysis/latency/sites.h"
#include "decoder/analysis/timeline/timeline.h"

struct recorded_thread;

/* Threads share these, as there may be thousands of them. */
enum { COST_FINDERS = 16 };

struct cost_finder {
	struct recorded_thread *owner;
	VECTOR(uint32_t) by_site; /* one more than the index of the owner's innermost cost, or 0 */
};

/* Zero it and set `sites.graph`. Running out of memory is remembered in `failed`. */
struct recorder {
	struct sites sites;
	VECTOR(struct recorded_thread *) threads;
	struct cost_finder finders[COST_FINDERS];
	bool failed;
};

void recorder_deinit(struct recorder *recorder);

/* It lasts as long as the recorder. NULL if memory ran out. */
struct recorded_thread *recorder_add_thread(struct recorder *recorder);

/* These two take what a timeline tells of a thread that has an open call. */
void recorder_take(struct recorder *recorder, struct recorded_thread *thread,
		   const struct call_event *event);
void recorder_run(struct recorder *recorder, struct recorded_thread *thread, uint64_t time,
		  const uint32_t *steps, size_t count);

/* After the event of its entry has been taken. */
void recorder_open(struct recorder *recorder, struct recorded_thread *thread,
		   const struct call_event *entry);

/* In the order in which their sites were first reached. */
struct site_costs {
	const struct site_cost *items;
	size_t count;
};

/* Those of the innermost open call, which is about to be closed. They last until then. */
struct site_costs recorder_costs(struct recorded_thread *thread, const struct call_event *exit);
/* Before the event of its exit is taken. */
void recorder_close(struct recorded_thread *thread);
