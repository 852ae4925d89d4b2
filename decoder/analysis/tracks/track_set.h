/*
 * The lanes of many threads: the *summary* of a whole recording, or the detail of one window.
 *
 * A return can reveal a caller under all that came before, which moves that down by one row. So
 * boxes count their depth from the thread's first frame, and it can be negative.
 */
#pragma once

#include "decoder/analysis/tracks/lane.h"
#include "decoder/analysis/tracks/runs.h"
#include "decoder/query/quality.h"

struct open_box {
	struct box box;
	struct box instants; /* the calls above it that took no time, and are not yet in the lane */
};

struct track {
	uint64_t thread; /* its thread_number() */
	struct cpu_task cpu_task;
	struct lane calls, samples;
	VECTOR(uint64_t) reveals; /* the times of those returns */
	uint64_t instructions;	  /* if they are the axis */

	/* These are for whoever fills it. */
	VECTOR(struct open_box) open; /* the first is no call, but what lies under them all */
	size_t settled;		      /* so many of those have no `instants` */
	size_t revealed;	      /* so many of the reveals have come */
	const struct track *whole;    /* in the summary, if this is its detail */
	uint64_t now;		      /* on the axis */
	uint64_t first_time, last_time;
	struct cpu_run run;
	bool is_left_out, is_running;
};

DEFINE_U64_MAP(track_map, struct track *);

/* Zero it, and set the levels of `setup` and what else is wanted before `tracks`. */
struct track_set {
	struct lane_setup setup;
	size_t most_boxes;	     /* beyond that the finest level is dropped; 0 for no limit */
	const struct filter *filter; /* of the threads, by their last names; or NULL */
	const struct track_set *summary; /* of which this is a detail, with its depths; or NULL */
	const struct checkpoint *checkpoint; /* from which a detail is decoded, or NULL */
	bool inlines, by_instructions;
	struct time_window instructions; /* if they are the axis: those that need boxes */

	struct track_map tracks;
	struct cpu_runs runs;
	bool has_calls, has_samples; /* of a trace, and marks beside them */
	uint64_t ready;		     /* it is filled up to about this time */
};

void track_set_deinit(struct track_set *set);

/* NULL if it has none. */
const struct track *track_set_find(const struct track_set *set, uint64_t thread);
/* Adds the track if it is new. NULL if memory ran out. */
struct track *track_set_get(struct track_set *set, uint64_t thread, struct cpu_task cpu_task);
/* These three are false if memory ran out. */
bool track_set_add(struct track_set *set, struct lane *lane, const struct box *box);
bool track_set_finish(struct track_set *set);
/* As lane_collect() for all of a track, which may be NULL, with the calls that are still open. */
bool track_collect(const struct track_set *set, const struct track *track, struct box_choice choice,
		   struct boxes *boxes);

/* Of the query's windows. A set that is no detail builds the index too, and may ignore `quality`.
 */
bool track_set_add_trace(struct track_set *set, struct query *query, struct quality *quality,
			 struct error *err);
/* For a recording without calls: the frames that samples share, or else the PTWRITEs. */
bool track_set_add_slices(struct track_set *set, struct query *query, struct error *err);
/* A mark for each recorded sample. */
bool track_set_add_samples(struct track_set *set, struct query *query, struct error *err);
