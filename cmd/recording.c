#include "cmd/recording.h"

static bool show_progress(void *progress, uint64_t done, uint64_t total)
{
	progress_update(progress, done, total);
	return true;
}

static bool open_session(struct recording *recording, const struct recording_options *options,
			 const char *path, struct error *err)
{
	struct session_options session;
	struct query_options query = {
		.filter = &options->filter,
		.shares_include_sideband = options->shares_include_sideband,
		.shard = options->shard,
		.progress = { show_progress, &recording->progress },
	};

	if (!session_options_init(&session, &options->input, &options->binaries, &options->work,
				  err))
		return false;
	session.path = path;
	session.contents = options->contents;
	session.ignores_time = options->ignores_time;
	session.images = recording->images;
	session.pool = recording->pool;
	recording->session = session_open(&session, err);
	return recording->session && query_init(&recording->query, recording->session, &query, err);
}

struct image_store *recording_open_images(const struct recording_options *options,
					  struct error *err)
{
	struct image_store *images = image_store_create(&options->binaries.search, err);

	if (!images && err->code == ERROR_UNSUPPORTED)
		error_format_prefix(err, "--debuginfod");
	return images;
}

bool recording_init(struct recording *recording, const struct recording_options *options,
		    struct output *out, struct error *err)
{
	*recording = (struct recording){ 0 };
	progress_init(&recording->progress, out, "decoding");
	if (!(recording->images = recording_open_images(options, err)))
		return false;
	if (!(recording->pool = pool_create(options->work.jobs)))
		return error_no_memory(err);
	return open_session(recording, options, input_path(&options->input), err);
}

bool recording_init_shared(struct recording *recording, const struct recording_options *options,
			   const char *path, struct image_store *images, struct pool *pool,
			   struct error *err)
{
	*recording = (struct recording){ .images = images, .pool = pool, .is_shared = true };
	return open_session(recording, options, path, err);
}

void recording_deinit(struct recording *recording)
{
	progress_deinit(&recording->progress);
	query_deinit(&recording->query);
	session_close(recording->session);
	if (recording->is_shared)
		return;
	pool_destroy(recording->pool);
	image_store_destroy(recording->images);
}
