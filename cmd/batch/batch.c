#include "cmd/batch/batch.h"

#include <malloc.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "cmd/batch/files.h"
#include "cmd/output/message.h"

enum {
	/* A larger file has enough chunks to keep the cores busy by itself. */
	LARGEST_SMALL_FILE = 8 << 20,
	/* Bounds the results that wait for their turn. */
	FILES_AHEAD_PER_WORKER = 4,
	/* About what decoding a small file allocates. */
	KEPT_HEAP_SIZE = 16 << 20,
};

struct batch_state {
	const struct batch *batch;
	struct image_store *images;
	struct pool *pool;
	struct batch_files files;
};

/* A file, and all that it has to say. */
struct file_job {
	struct job job;
	const struct batch_state *state;
	const char *path;
	bool is_small;
	struct output out;
	struct remarks remarks;
	struct text aside;
	enum exit_status status;
	struct error err;
};

static void batch_state_deinit(struct batch_state *state)
{
	pool_destroy(state->pool);
	image_store_destroy(state->images);
	batch_files_deinit(&state->files);
}

static void process(struct file_job *file, struct pool *pool)
{
	const struct batch *batch = file->state->batch;
	AUTO(recording_deinit) struct recording recording = { 0 };
	struct batch_item item = { file->path, &recording, &file->out,
				   batch->aside ? &file->aside : NULL };

	file->status = STATUS_NO_RESULT;
	if (!pool)
		error_format(&file->err, "out of memory");
	else if (recording_init_shared(&recording, batch->options, file->path, file->state->images,
				       pool, &file->err))
		file->status = batch->run(batch->settings, &item, &file->err);
	item.recording = NULL;
	if (file->status == STATUS_NO_RESULT && !file->out.text.length)
		batch->print_failure(batch->settings, &item, file->err.message);
}

static void process_small(struct job *job, unsigned worker)
{
	struct pool *alone = pool_create(1);

	process(CONTAINER_OF(job, struct file_job, job), alone);
	pool_destroy(alone);
}

static void start(const struct batch_state *state, size_t index, const struct output *out,
		  struct file_job *file)
{
	struct stat status;

	*file = (struct file_job){ { process_small }, state, state->files.paths.items[index] };
	file->is_small = state->files.paths.count > 1 && stat(file->path, &status) == 0 &&
			 S_ISREG(status.st_mode) && status.st_size <= LARGEST_SMALL_FILE;
	file->remarks = (struct remarks){ .are_kept = true, .is_strict = out->remarks->is_strict };
	file->out = output_in_memory();
	file->out.terminal = out->terminal;
	file->out.remarks = &file->remarks;
	if (file->is_small)
		pool_submit(state->pool, &file->job);
}

static void publish(struct file_job *file, struct output *out)
{
	const struct batch *batch = file->state->batch;

	remarks_for_each(warning, &file->remarks)
		if (strstr(warning, file->path) == warning)
			message_warn(out, "%s", warning);
		else
			message_warn(out, "%s: %s", file->path, warning);
	out->remarks->tell_of_gaps |= file->remarks.tell_of_gaps;
	out->text.failed |=
		file->out.text.failed || file->remarks.kept.failed || file->aside.failed;
	if (batch->separator && out->has_begun && file->out.text.length)
		text_add(&out->text, batch->separator);
	output_write(out, file->out.text.data, file->out.text.length);
	output_flush(out);
	if (file->status == STATUS_NO_RESULT)
		message_print("%s", file->err.message);
	if (batch->aside)
		text_add_bytes(batch->aside, file->aside.data, file->aside.length);
}

static enum exit_status finish(struct file_job *file, struct output *out)
{
	if (file->is_small)
		pool_wait(file->state->pool, &file->job);
	else if (!output_has_failed(out))
		process(file, file->state->pool);
	if (!output_has_failed(out))
		publish(file, out);
	text_deinit(&file->out.text);
	text_deinit(&file->remarks.kept);
	text_deinit(&file->aside);
	return file->status;
}

/* Or else each file gives its pages back to the kernel, and the next one faults them in again. */
static void keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_SIZE);
	mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_SIZE);
#endif
}

static enum exit_status run_many(const struct batch_state *state, struct output *out,
				 struct error *err)
{
	size_t count = state->files.paths.count, started = 0;
	size_t window = (size_t)FILES_AHEAD_PER_WORKER * pool_workers(state->pool);
	AUTO_FREE struct file_job *files = calloc(window, sizeof(*files));
	AUTO(progress_deinit) struct progress progress;
	size_t by_status[STATUS_GATE_FAILED + 1] = { 0 };

	progress_init(&progress, out, "decoding");
	if (!files) {
		error_format(err, "out of memory");
		return STATUS_NO_RESULT;
	}
	text_add(&out->text, state->batch->header ?: "");
	for (size_t done = 0; done == 0 || done < started; done++) {
		for (; started < MIN(count, done + window) && !output_has_failed(out); started++)
			start(state, started, out, &files[started % window]);
		by_status[finish(&files[done % window], out)]++;
		progress_update(&progress, done + 1, count);
	}
	if (state->batch->print_tally)
		state->batch->print_tally(out, by_status);
	if (by_status[STATUS_NO_RESULT])
		return STATUS_NO_RESULT;
	if (by_status[STATUS_USAGE])
		return STATUS_USAGE;
	return by_status[STATUS_GATE_FAILED] ? STATUS_GATE_FAILED : STATUS_OK;
}

static enum exit_status run_one(const struct batch *batch, struct output *out, struct error *err)
{
	AUTO(recording_deinit) struct recording recording;
	struct batch_item item = { input_path(&batch->options->input), &recording, out,
				   batch->aside };

	if (!recording_init(&recording, batch->options, out, err))
		return STATUS_NO_RESULT;
	text_add(&out->text, batch->header ?: "");

	size_t before = out->text.length;
	enum exit_status status = batch->run(batch->settings, &item, err);

	/* A file is abandoned, but a stream gets what there is, and the message after it. */
	if (status == STATUS_NO_RESULT && !out->path &&
	    (out->has_begun || out->text.length > before)) {
		output_flush(out);
		message_print("%s", err->message);
		err->message[0] = '\0';
	}
	return status;
}

static bool list_files(const struct input_options *input, struct batch_files *files)
{
	vector_for_each(path, &input->files)
		if (!batch_files_add(files, *path))
			return false;
	return !input->raw_pt || vector_push(&files->paths, input->raw_pt);
}

enum exit_status batch_run(const struct batch *batch, struct output *out, struct error *err)
{
	AUTO(batch_state_deinit) struct batch_state state = { batch };
	bool is_listed = list_files(&batch->options->input, &state.files);

	if (is_listed && state.files.paths.count == 1 && !state.files.has_folder &&
	    !batch->is_always_a_batch)
		return run_one(batch, out, err);
	if (!is_listed || !(state.pool = pool_create(batch->options->work.jobs))) {
		error_format(err, "out of memory");
		return STATUS_NO_RESULT;
	}
	if (!(state.images = image_store_create(&batch->options->binaries.search, err)))
		return STATUS_NO_RESULT;
	if (state.files.paths.count > 1)
		keep_freed_memory();
	return run_many(&state, out, err);
}

struct json batch_begin_json_failure(struct batch_item *item, const char *schema,
				     const char *message)
{
	struct json json = json_into(&item->out->text);

	json_begin_object(&json, NULL);
	json_string(&json, "schema", schema);
	json_string(&json, "file", item->path);
	json_string(&json, "error", message);
	return json;
}
