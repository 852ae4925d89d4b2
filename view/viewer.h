/* The recording that is being shown, which all requests share. */
#pragma once

#include "base/options/parser.h"
#include "view/jobs.h"

/* What the command line says. It must outlive the viewer. */
struct viewer_options {
	const char *path;		     /* NULL for a bare trace */
	const struct ptd_option *opening;    /* for ptd_open() */
	const struct given_options *filters; /* for every query */
};

struct viewer {
	ptd_recording *recording;
	struct ptd_info info;
	struct given_options filters; /* all but --time */
	struct ptd_window window;     /* of that, if the count is 1: the page begins with it */
	size_t window_count;
	struct jobs jobs;
	struct view_job indexing;
};

/* Opens the recording. Call viewer_deinit() even after a failure. */
bool viewer_init(struct viewer *viewer, const struct viewer_options *options, struct error *err);
/* Starts the thread that asks it, and has that build the index. */
bool viewer_start(struct viewer *viewer, struct error *err);
void viewer_deinit(struct viewer *viewer);

/* False, like error_set(). */
bool error_from_library(struct error *err, const struct ptd_error *error);
