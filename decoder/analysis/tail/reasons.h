/* Why threads stopped, from the trace, the records and what the rest of their process did. */
#pragma once

#include "decoder/analysis/tail/stops.h"
#include "decoder/analysis/tail/tail.h"

/* An end, with what is needed to weigh it against the others of its process. */
struct judged_end {
	struct thread_end end;
	uint32_t thread;    /* among the stops */
	uint64_t exit_time; /* in nanoseconds, or 0 */
	bool was_preempted, is_born_in_trace;
};

/* All that can be told of a thread by itself. It gets no frames and no lines. */
struct judged_end judge_thread(const struct query *query, const struct thread_stops *stops,
			       uint32_t thread);
/* Then, for all threads of one process: settles which of them ended it. */
void judge_process(struct judged_end *ends, size_t count);
