#include "view/viewer.h"

#include "base/cleanup.h"

bool error_from_library(struct error *err, const struct ptd_error *error)
{
	error_format(err, error->code == PTD_ERR_STOPPED ? ERROR_CANCELLED : (unsigned)-error->code,
		     "%s", error->message);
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

bool viewer_init(struct viewer *viewer, const struct viewer_options *options, struct error *err)
{
	*viewer = (struct viewer){ .filters = options->filters,
				   .indexing = { build_index, BACKGROUND, "index", .socket = -1 } };
	if (!open_recording(viewer, options, err) || !jobs_init(&viewer->jobs, err))
		return false;
	jobs_add(&viewer->jobs, &viewer->indexing);
	return true;
}

void viewer_deinit(struct viewer *viewer)
{
	jobs_close(&viewer->jobs);
	ptd_close(viewer->recording);
}
