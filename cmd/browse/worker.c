#include "cmd/browse/worker.h"

#include <signal.h>

#include "base/cleanup.h"

static int note_progress(void *context, uint64_t done, uint64_t total)
{
	struct worker *worker = context;

	worker->percent_done = total ? (unsigned)(100.0 * (double)done / (double)total) : 0;
	return 0;
}

static bool open_recording(struct worker *worker)
{
	struct ptd_event event;

	if (ptd_open(worker->path, worker->opening, &worker->recording, &worker->error))
		return false;
	for (uint32_t id = 0; !ptd_event(worker->recording, id, &event, sizeof(event)); id++) {
		worker->has_trace |= event.kind == PTD_EVENT_TRACE;
		if (event.kind == PTD_EVENT_TRACE || event.kind == PTD_EVENT_SAMPLED)
			SURELY(vector_push(&worker->events, event.name));
	}
	return true;
}

static void note_quality(struct view *view, const ptd_query *query)
{
	AUTO(text_deinit) struct text warnings = { 0 };
	struct ptd_quality quality;

	if (ptd_quality(query, &quality, sizeof(quality)))
		return;
	for (const struct ptd_problem *problem = quality.problems;
	     problem < quality.problems + quality.problem_count; problem++) {
		display_add(&warnings, problem->message);
		text_add(&warnings, *problem->hint ? "; " : "");
		display_add(&warnings, problem->hint);
		text_add_char(&warnings, '\n');
	}
	view->verdict = SURELY(arena_strdup(&view->arena, quality.summary));
	view->warnings = SURELY(arena_strdup(&view->arena, text_string(&warnings)));
	view->warning_count = quality.problem_count;
	view->is_complete = quality.is_complete;
}

static void *work(void *context)
{
	struct worker *worker = context;
	struct view *view = worker->view;
	ptd_query *query;

	if (!worker->recording && !open_recording(worker))
		return NULL;
	SURELY(ptd_query_new(worker->recording, &query) == PTD_OK);
	worker->query = query;
	if (worker->is_cancelled)
		ptd_cancel(query);
	ptd_query_progress(query, note_progress, worker);
	selection_apply(&view->selection, view->kind->options, query);

	int status = view->kind->ask(view, worker->recording, query);

	worker->error = status ? *ptd_query_error(query) : (struct ptd_error){ 0 };
	note_quality(view, query);
	if (worker->events.count < 2)
		view->event = NULL;
	return NULL;
}

void worker_start(struct worker *worker, struct view *view)
{
	sigset_t others, before;

	worker->view = view;
	worker->percent_done = 0;
	worker->is_cancelled = false;
	/* The handlers of ncurses must run on the thread that draws. */
	sigfillset(&others);
	sigdelset(&others, SIGBUS);
	pthread_sigmask(SIG_BLOCK, &others, &before);
	SURELY(pthread_create(&worker->thread, NULL, work, worker) == 0);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void worker_cancel(struct worker *worker)
{
	worker->is_cancelled = true;
	ptd_cancel(worker->query);
}

struct view *worker_collect(struct worker *worker)
{
	if (!worker->view || pthread_tryjoin_np(worker->thread, NULL) != 0)
		return NULL;
	ptd_query_free(atomic_exchange(&worker->query, NULL));
	return TAKE(worker->view);
}

void worker_deinit(struct worker *worker)
{
	ptd_close(worker->recording);
	vector_deinit(&worker->events);
}
