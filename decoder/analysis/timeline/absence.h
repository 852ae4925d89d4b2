/*
 * What a thread did while it was out of the trace's sight, as far as the trace and the switch
 * records tell. Timelines and elapsed time both go by this. All times are in nanoseconds.
 */
#pragma once

#include "decoder/query/session.h"
#include "decoder/stacks/tracker.h"

/* It belongs to the caller, and is used up part by part. */
struct absence_parts {
	const struct trace *trace;
	const struct tracked_thread *thread; /* as it went out of sight */
	uint64_t since, until;		     /* what is left */
};

struct absence_part {
	uint64_t since, until;
	bool is_off_cpu; /* or else it is not known to be */
};

/* The trace was lost, so the thread may have run anything in the parts that are not off the CPU. */
static inline bool absence_is_gap(const struct tracked_thread *thread)
{
	return thread->stack.absence >= ABSENCE_NO_CODE;
}

/* The trace itself shows that the thread went out of sight at a switch. */
static inline bool absence_is_switch(const struct tracked_thread *thread)
{
	return !absence_is_gap(thread) &&
	       (thread->was_switched_out || thread->stack.absence == ABSENCE_SWITCH);
}

/* False if nothing is left. The parts follow one another, and none is empty. */
bool absence_next_part(struct absence_parts *parts, struct absence_part *part);

/* The replay is over: makes the thread what it would be if it were about to reappear. */
void absence_begin_last(struct tracked_thread *thread);

/*
 * From its fork to its exit, within the recording, and never without its `now`. A thread that is
 * older than the recording starts with the run that it is in: ask when it is first seen.
 */
struct time_window thread_lifetime(const struct session *session,
				   const struct tracked_thread *thread);
