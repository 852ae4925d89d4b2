/*
 * When a CPU entered user space, and so whose code it runs there.
 *
 * The timing packets only bound that time, and between the bounds there may be switches, an exec or
 * a new mapping. An estimate from the number of instructions can miss those either way. But the
 * task must have had code at the address, which mostly leaves one answer. Any thread may ask.
 */
#pragma once

#include "decoder/queue/sync_switch.h"
#include "decoder/queue/trace.h"

/* The times are those of records, and in rising order. */
struct arrival {
	uint64_t address;
	uint64_t earliest, estimate, latest;
	struct switch_timeline timeline;
	size_t next_entry;   /* the first that has not been applied */
	struct task_id task; /* the one that runs until then */
	bool saw_no_switch;  /* the trace would have shown one */
};

struct arrival_time {
	uint64_t time;
	bool task_is_guessed; /* another thread would fit as well, or there were too many to try */
};

struct arrival_time arrival_date(const struct trace *trace, struct arrival arrival);

/* Whether a record says who runs next. Of two kinds of sideband for a switch, only one counts. */
static inline bool names_next_task(const struct trace_settings *settings,
				   const struct switch_entry *entry)
{
	return entry->kind == SWITCH_TRACE_START ||
	       (entry->kind != SWITCH_OUT &&
		entry->via_tracepoint == (settings->switches == SWITCHES_BY_TRACEPOINT));
}
