#include "tests/query/opened.h"

#include "decoder/analysis/tracks/tracks.h"

#include <stdio.h>

void require(bool succeeded, const struct error *err)
{
	if (succeeded)
		return;
	fprintf(stderr, "%s\n", err->message);
	exit(2);
}

struct opened open_recording(const struct driver_options *options, size_t index_budget)
{
	struct error err = { .message = "no pool" };
	struct session_options session;
	struct opened opened;

	require(session_options_init(&session, &options->input, &options->binaries, &options->work,
				     &err),
		&err);
	session.index_budget = index_budget;
	require((session.pool = opened.pool = pool_create(options->work.jobs)), &err);
	require((session.images = opened.images =
			 image_store_create(&options->binaries.search, &err)),
		&err);
	require((opened.session = session_open(&session, &err)), &err);
	return opened;
}

void close_recording(struct opened *opened)
{
	session_close(opened->session);
	pool_destroy(opened->pool);
	image_store_destroy(opened->images);
}

bool build_index(struct session *session, struct progress_hook progress)
{
	struct query_options options = { &(struct filter){}, .progress = progress };
	struct query query;
	struct error err;
	bool built = query_init(&query, session, &options, &err) && query_build_index(&query, &err);

	require(built || err.code == ERROR_CANCELLED, &err);
	query_deinit(&query);
	return built;
}

bool build_index_with_tracks(struct session *session, struct progress_hook progress)
{
	struct summary summary = { 0 };
	struct error err;
	bool built = summary_fill(&summary, &(struct query){ session, .progress = progress }, false,
				  &err);

	require(built || err.code == ERROR_CANCELLED, &err);
	summary_deinit(&summary);
	return built;
}
