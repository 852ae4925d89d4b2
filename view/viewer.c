#include "view/viewer.h"

/* The timeline is drawn as far as the index has come, so no pane may stop that for longer. */
enum { PATIENCE_NS = 500000000 };

bool error_from_library(struct error *err, const struct ptd_error *error)
{
	if (error->code == PTD_ERR_STOPPED)
		return error_set(err, ERROR_CANCELLED, "cancelled");
	error_format(err, (unsigned)-error->code, "%s", error->message);
	return error_hint(err, "%s", error->hint);
}

static bool open_recording(struct viewer *viewer, const struct viewer_options *options,
			   struct error *err)
{
	struct ptd_error error;

	if (ptd_open(options->path, options->opening, &viewer->recording, &error))
		return error_from_library(err, &error);
	ptd_info(viewer->recording, &viewer->info, sizeof(viewer->info));
	return true;
}

/* If this fails, the questions are slower, and they tell why themselves. */
static void build_index(struct view_job *job)
{
	struct viewer *viewer = CONTAINER_OF(job, struct viewer, indexing);
	ptd_query *query;

	ptd_query_new(viewer->recording, &query);
	job_watch_query(job, query);
	ptd_index_tracks(query);
	job_watch_query(job, NULL);
	ptd_query_free(query);
}

static int take_windows(void *context, const void *items, size_t count)
{
	struct viewer *viewer = context;
	const struct ptd_window *windows = items;

	for (size_t i = 0; i < count; i++)
		viewer->window = windows[i];
	viewer->window_count += count;
	return 0;
}

static bool check_window(const struct viewer *viewer, struct error *err)
{
	const struct ptd_info *info = &viewer->info;

	if (viewer->window_count > 1)
		return error_set(err, ERROR_ARGUMENT, "--time takes only one window here");
	return !viewer->window_count ||
	       (viewer->window.first_ns <= info->last_ns &&
		viewer->window.last_ns >= info->first_ns) ||
	       error_set(err, ERROR_NO_DATA,
			 "%s: --time lies outside the recording; 'ptdecode info' has its span",
			 info->name);
}

static bool read_filters(struct viewer *viewer, const struct given_options *given,
			 struct error *err)
{
	ptd_query *query;

	if (!vector_reserve(&viewer->filters, given->count) ||
	    ptd_query_new(viewer->recording, &query))
		return error_no_memory(err);
	vector_for_each(filter, given)
		if (strcmp(filter->name, "time") == 0)
			ptd_query_set(query, filter->name, filter->value);
		else
			viewer->filters.items[viewer->filters.count++] = *filter;

	bool ok = !ptd_windows(query, sizeof(struct ptd_window), take_windows, viewer) ||
		  error_from_library(err, ptd_query_error(query));

	ptd_query_free(query);
	return ok && check_window(viewer, err);
}

bool viewer_init(struct viewer *viewer, const struct viewer_options *options, struct error *err)
{
	*viewer = (struct viewer){ .indexing = { build_index, BACKGROUND, "index", .socket = -1,
						 .patience_ns = PATIENCE_NS } };
	return open_recording(viewer, options, err) && read_filters(viewer, options->filters, err);
}

bool viewer_start(struct viewer *viewer, struct error *err)
{
	if (!jobs_init(&viewer->jobs, err))
		return false;
	jobs_add(&viewer->jobs, &viewer->indexing);
	return true;
}

void viewer_deinit(struct viewer *viewer)
{
	jobs_close(&viewer->jobs);
	ptd_close(viewer->recording);
	vector_deinit(&viewer->filters);
}
