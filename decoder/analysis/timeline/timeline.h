/*
 * A trace as the calls of each thread over time.
 *
 * Within a thread, times never run backwards, entries and exits nest, and every frame that is
 * entered is left. The threads are interleaved only roughly by time, but in the same way for any
 * number of workers and any chunk size. The filters on tasks, CPUs and time apply: frames are
 * entered and left unseen at their edges. Those on binaries and symbols are the sink's to apply.
 */
#pragma once

#include "decoder/query/quality.h"
#include "decoder/stacks/call_stack.h"

enum call_event_kind {
	CALL_EVENT_ENTER,
	CALL_EVENT_LEAVE,
	CALL_EVENT_PTWRITE,
	/*
	 * These tell of the span from `since` to `time`, in which the thread has no other event.
	 */
	CALL_EVENT_GAP, /* the trace was lost; the open frames are only presumed from here on */
	CALL_EVENT_UNTRACED, /* in the kernel or outside the address filters, and not known to be
				off */
	CALL_EVENT_OFF_CPU,
};

struct timeline_thread {
	uint32_t number;	  /* counts from 0, in the order of appearance */
	struct cpu_task cpu_task; /* at present */
	struct thread_id id;
	uint64_t bias; /* in the sink's `run`: an address is an offset plus this */
};

struct call_event {
	enum call_event_kind kind;
	const struct timeline_thread *thread;
	uint64_t time; /* in nanoseconds; 0 throughout if the trace has no times */
	/*
	 * For a frame, when it was entered. That is the time of its CALL_EVENT_ENTER, unless a
	 * return has revealed the frame: it is then known to be as old as the callees that came
	 * before it.
	 */
	uint64_t since;
	union {
		struct {
			const struct function *function; /* NULL where no binary is known */
			uint32_t depth;			 /* how many open frames lie below it */
			enum frame_link link;
			enum frame_entry entry; /* of CALL_EVENT_ENTER */
			enum frame_exit exit;	/* of CALL_EVENT_LEAVE */
			uint64_t earliest;	/* of an entry: a window from here on holds it */
			/* That the thread has run so far, unless the sink has `count`. */
			uint64_t instructions;
			bool is_stub; /* a PLT entry or a thunk */
			bool is_presumed;
		} frame;
		uint64_t value;	      /* of a PTWRITE */
		bool was_interrupted; /* of the other spans: the thread did not leave by itself */
		enum gap_cause cause; /* of a gap; GAP_CAUSE_COUNT if none was seen */
	};
};

/* Which inlined calls have events. Their function is a FUNCTION_INLINED, and their link a call. */
enum inlined_events {
	INLINED_NONE,
	INLINED_FILTERED, /* those whose function passes the filters on binaries and symbols */
	INLINED_ALL,
};

/* Embed it. An event is lent for the call; a failure of `take` ends the replay with its error. */
struct timeline_sink {
	bool (*take)(struct timeline_sink *sink, const struct call_event *event, struct error *err);
	/*
	 * A sink that has this lets workers do most of the work. Most of the calls that are seen
	 * whole, with the thread in sight throughout, then come here and have no events. `like`
	 * has only their times, function, link and `is_stub`. Which calls those are, and how the
	 * threads are interleaved, depends on the chunk size.
	 */
	bool (*count)(struct timeline_sink *sink, const struct call_event *like, uint32_t calls,
		      struct error *err);
	/*
	 * This is in place of `count`, for a sink that needs the order. It gets most of the calls
	 * that take no time: so many lay above the top frame, and `last` was the last right on it.
	 */
	bool (*instants)(struct timeline_sink *sink, const struct call_event *last, uint32_t calls,
			 struct error *err);
	bool has_times_of_index; /* to the cycle, which is slower if there are CYC packets */
	/* For a query of everything, with both of those: it builds the index, if there is none. */
	bool builds_index;
	const struct checkpoint *checkpoint; /* NULL, or that of query_latest_start() */
	enum inlined_events inlined;	     /* with any, `count` and `instants` are never called */
	bool skips_instant_inlined; /* those that take no time and call nothing, which is faster */
	/*
	 * The windows of time go by the events' own times, and cut the frames and spans that reach
	 * over their edges, even if no code ran within them. It does not go with `count`.
	 */
	bool is_clipped;
	/* May be NULL. The top frame runs these steps at `time`. It does not go with `count`. */
	void (*run)(struct timeline_sink *sink, const struct timeline_thread *thread, uint64_t time,
		    const uint32_t *steps, size_t count);
};

/* The session must have a trace with branches. Fills in what `quality` says of it. */
bool timeline_replay(struct query *query, struct timeline_sink *sink, struct quality *quality,
		     struct error *err);
