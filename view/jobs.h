/*
 * The one thread that asks the recording, and the jobs that wait for it.
 *
 * Whenever a question tells of its progress, the waiting jobs that are more urgent are run from
 * within that callback. So neither the index nor a slow pane holds up the timeline. Any thread may
 * call these functions.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/format/json.h"
#include "decoder/ptdecode.h"

enum urgency {
	NO_QUESTION, /* it does not touch the recording, so the caller's thread runs it */
	URGENT,
	PATIENT,
	BACKGROUND
};

/* The caller fills in the first part, and keeps it in place until it has finished. */
struct view_job {
	void (*work)(struct view_job *job); /* it is called anew after being put off */
	enum urgency urgency;
	const char *pane; /* or NULL */
	uint64_t serial;  /* of two jobs of a pane, the one with the lesser is cancelled */
	int socket;	  /* of the client, whose hanging up stops the job; or -1 */
	/* Unless 0: a patient job that takes longer within this one is put off until its end. */
	uint64_t patience_ns;

	struct jobs *jobs;
	struct view_job *next;
	ptd_query *query;
	uint64_t deadline_ns; /* or 0 */
	bool has_started, is_cancelled, is_put_off;
	atomic_bool is_finished;
	_Atomic uint64_t done, total;
};

struct jobs {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t worker;
	struct view_job *first;
	bool has_worker, is_closing;
};

bool jobs_init(struct jobs *jobs, struct error *err);
/* Cancels all jobs, also those to come, and ends the thread. It takes a zeroed struct too. */
void jobs_close(struct jobs *jobs);

void jobs_add(struct jobs *jobs, struct view_job *job);
void job_wait(struct view_job *job);
/* From within `work`: the query that is to tell its progress and be cancelled, or NULL. */
void job_watch_query(struct view_job *job, ptd_query *query);

/* An array of { pane, done, total }. */
void jobs_describe(struct jobs *jobs, struct json *json, const char *key);
