/*
 * A timeline of bounded size: the longest calls of each thread, from a trace or from samples.
 *
 * Whenever there are too many slices, the least duration is raised to the next round number. A
 * caller lasts as long as its callees, so what is kept still nests. It points into the session.
 */
#pragma once

#include "decoder/image/dwarf/own_functions.h"
#include "decoder/query/quality.h"

enum slice_kind {
	SLICE_CALL,
	SLICE_SAMPLED, /* a frame that successive samples share */
	SLICE_DEEPER,  /* stands for one of those two, and all that nest in it */
	SLICE_UNTRACED,
	SLICE_OFF_CPU,
	/* These are marks: they are kept however short they are, in at most half of the room. */
	SLICE_GAP,
	SLICE_PTWRITE,
};

struct slice {
	uint64_t start, end; /* in nanoseconds */
	/* Serial numbers, which tell what is inside what where times are equal. */
	uint64_t opened, closed;
	union {
		const struct function *function; /* NULL where no binary is known */
		uint64_t value;			 /* of a PTWRITE */
		enum gap_cause cause;		 /* GAP_CAUSE_COUNT if none was seen */
	};
	uint8_t kind; /* enum slice_kind */
	bool is_inferred, start_is_unseen, end_is_unseen;
	bool is_resumed; /* the rest of a call that has had a slice before */
};

static inline bool slice_is_function(const struct slice *slice)
{
	return slice->kind == SLICE_CALL || slice->kind == SLICE_SAMPLED;
}

struct slice_thread {
	struct thread_id id;
	struct cpu_task cpu_task;     /* as last seen */
	VECTOR(struct slice) slices;  /* in the order of their ends, callees first */
	VECTOR(struct slice) pending; /* begun and not ended, the outermost first */
};

struct slice_options {
	uint64_t min_duration;
	size_t most;
	bool inlines;  /* inlined calls have slices too */
	bool own_code; /* only the user's own functions have any */
};

struct slice_set {
	VECTOR(struct slice_thread) threads; /* some may have no slices */
	const char *event, *other_event;     /* the latter, if not NULL, was left out */
	uint64_t min_duration;
	size_t most, count, marks; /* `count` includes the marks */
	uint64_t too_short, too_deep, marks_left_out;
	uint64_t serial;
	bool inlines;
	struct own_functions own; /* its sources are NULL if all functions are wanted */
	struct quality quality;
};

/*
 * Of the trace if it can be followed or has PTWRITEs, else of the first event that has samples.
 * Call slice_set_deinit() even after a failure.
 */
bool slice_set_init(struct slice_set *set, struct query *query, struct slice_options options,
		    struct error *err);
void slice_set_deinit(struct slice_set *set);

/* Leaves out more: the shortest slices, or else half of the marks. */
void slice_set_thin(struct slice_set *set);

/*
 * Leaves at most `levels` of slices. The last is kept for gaps and the like, so a call in the one
 * before it becomes a SLICE_DEEPER if it has callees. False if memory ran out.
 */
bool slice_set_limit_depth(struct slice_set *set, size_t levels);

struct slice_edge {
	struct slice *slice;
	const struct slice
		*next; /* at an end, the next slice to start that has a length, or NULL */
	bool is_start;
};

struct slice_edges {
	VECTOR_OF(struct slice_edge);
};

/* Replaces `edges` with the thread's, which nest and are in time order. False if memory ran out. */
bool slice_edges_of(struct slice_edges *edges, struct slice_thread *thread);

/* The rest is for the sources of slices, which are the other files of this name. */

/* Both are false if memory ran out. */
bool slice_begin(struct slice_set *set, struct slice_thread *thread, struct slice slice);
bool slice_end(struct slice_set *set, struct slice_thread *thread, uint64_t time);

bool slices_add_trace(struct slice_set *set, struct query *query, struct error *err);
bool slices_add_ptwrites(struct slice_set *set, struct query *query, struct error *err);
bool slices_add_samples(struct slice_set *set, struct query *query, struct error *err);
