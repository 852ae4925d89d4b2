/*
 * The thread that calls the library. It fills one view at a time, and opens the recording for the
 * first. These functions are for the thread that draws, and none of them waits.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "cmd/browse/view.h"

/* Set the first two, and zero the rest. */
struct worker {
	const char *path;
	const struct ptd_option *opening;

	struct view *view; /* being filled, or NULL */
	_Atomic unsigned percent_done;
	atomic_bool is_cancelled;
	struct ptd_error error; /* of the view that was last collected */

	/* These can be read once a view has been collected. */
	VECTOR(const char *) events; /* the names of those with a profile */
	bool has_trace;

	ptd_recording *recording;
	ptd_query *_Atomic query;
	pthread_t thread;
};

/* The worker must be idle. */
void worker_start(struct worker *worker, struct view *view);
void worker_cancel(struct worker *worker);
/* Gives back the view if the work on it has ended, well or not. The worker is then idle. */
struct view *worker_collect(struct worker *worker);
/* The worker must be idle. */
void worker_deinit(struct worker *worker);
