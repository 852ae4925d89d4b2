#include "view/jobs.h"

#include <poll.h>

#include "base/monotonic.h"

/* The static functions are called with the lock held, but for the two callbacks. */

static void finish(struct view_job *job)
{
	struct jobs *jobs = job->jobs;
	struct view_job **link = &jobs->first;

	while (*link != job)
		link = &(*link)->next;
	*link = job->next;
	job->is_finished = true;
	pthread_cond_broadcast(&jobs->changed);
}

static void cancel(struct view_job *job)
{
	job->is_cancelled = true;
	if (job->has_started)
		ptd_cancel(job->query);
	else
		finish(job);
}

static bool has_hung_up(const struct view_job *job)
{
	return poll(&(struct pollfd){ job->socket, POLLRDHUP }, 1, 0) > 0;
}

static bool may_start(const struct view_job *job, const struct view_job *outer)
{
	return !job->has_started && (!outer || (job->urgency < outer->urgency &&
						!(job->is_put_off && outer->patience_ns)));
}

/* Runs the most urgent of the jobs that may start within `outer`, which is NULL at the top. */
static bool run_next(struct jobs *jobs, const struct view_job *outer)
{
	struct view_job *next = NULL;

	for (struct view_job *job = jobs->first; job; job = job->next)
		if (may_start(job, outer) && (!next || job->urgency < next->urgency))
			next = job;
	if (!next)
		return false;
	next->has_started = true;
	next->is_put_off = false;
	next->deadline_ns = outer && outer->patience_ns && next->urgency == PATIENT
				    ? monotonic_ns() + outer->patience_ns
				    : 0;
	pthread_mutex_unlock(&jobs->lock);
	next->work(next);
	pthread_mutex_lock(&jobs->lock);
	if (next->is_put_off && !next->is_cancelled) {
		next->has_started = false;
		next->done = 0;
	} else {
		finish(next);
	}
	return true;
}

static int take_progress(void *context, uint64_t done, uint64_t total)
{
	struct view_job *job = context;

	job->done = done;
	job->total = total;
	pthread_mutex_lock(&job->jobs->lock);
	while (!job->is_cancelled && run_next(job->jobs, job))
		continue;
	pthread_mutex_unlock(&job->jobs->lock);
	job->is_put_off = job->deadline_ns && monotonic_ns() >= job->deadline_ns;
	return job->is_put_off || has_hung_up(job);
}

static void *run_worker(void *context)
{
	struct jobs *jobs = context;

	pthread_mutex_lock(&jobs->lock);
	while (!jobs->is_closing)
		if (!run_next(jobs, NULL))
			pthread_cond_wait(&jobs->changed, &jobs->lock);
	pthread_mutex_unlock(&jobs->lock);
	return NULL;
}

bool jobs_init(struct jobs *jobs, struct error *err)
{
	*jobs = (struct jobs){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
	jobs->has_worker = pthread_create(&jobs->worker, NULL, run_worker, jobs) == 0;
	return jobs->has_worker || error_no_memory(err);
}

void jobs_close(struct jobs *jobs)
{
	if (!jobs->has_worker)
		return;
	pthread_mutex_lock(&jobs->lock);
	jobs->is_closing = true;
	for (struct view_job *job = jobs->first; job; job = job->next)
		cancel(job);
	pthread_cond_broadcast(&jobs->changed);
	pthread_mutex_unlock(&jobs->lock);
	pthread_join(jobs->worker, NULL);
	jobs->has_worker = false;
}

void jobs_add(struct jobs *jobs, struct view_job *job)
{
	bool is_overtaken = false;
	struct view_job **end = &jobs->first;

	job->jobs = jobs;
	if (job->urgency == NO_QUESTION) {
		job->work(job);
		job->is_finished = true;
		return;
	}
	pthread_mutex_lock(&jobs->lock);
	while (*end)
		end = &(*end)->next;
	*end = job;
	for (struct view_job *other = jobs->first; other != job; other = other->next) {
		bool is_rival = job->pane && other->pane && strcmp(job->pane, other->pane) == 0;

		/* Those of a page that was closed would else use up the server's connections. */
		if (is_rival && other->serial > job->serial)
			is_overtaken = true;
		else if (is_rival || has_hung_up(other))
			cancel(other);
	}
	if (is_overtaken || jobs->is_closing)
		cancel(job);
	pthread_cond_broadcast(&jobs->changed);
	pthread_mutex_unlock(&jobs->lock);
}

void job_wait(struct view_job *job)
{
	pthread_mutex_lock(&job->jobs->lock);
	while (!job->is_finished)
		pthread_cond_wait(&job->jobs->changed, &job->jobs->lock);
	pthread_mutex_unlock(&job->jobs->lock);
}

void job_watch_query(struct view_job *job, ptd_query *query)
{
	ptd_query_progress(query, take_progress, job);
	pthread_mutex_lock(&job->jobs->lock);
	job->query = query;
	if (job->is_cancelled)
		ptd_cancel(query);
	pthread_mutex_unlock(&job->jobs->lock);
}

void jobs_describe(struct jobs *jobs, struct json *json, const char *key)
{
	json_begin_array(json, key);
	pthread_mutex_lock(&jobs->lock);
	for (const struct view_job *job = jobs->first; job; job = job->next) {
		json_begin_object(json, NULL);
		json_string(json, "pane", job->pane);
		json_unsigned(json, "done", job->done);
		json_unsigned(json, "total", job->total);
		json_end_object(json);
	}
	pthread_mutex_unlock(&jobs->lock);
	json_end_array(json);
}
