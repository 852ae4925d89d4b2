#include "cmd/batch/batch.h"

#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/string.h"
#include "cmd/batch/worker.h"
#include "cmd/output/message.h"
#include "decoder/query/recording_list.h"

struct batch_state {
	const struct batch *batch;
	struct output *out;
	struct image_store *images;
	struct recording_list files;
	struct progress progress;
	size_t done, by_status[STATUS_GATE_FAILED + 1];
};

static void batch_state_deinit(struct batch_state *state)
{
	progress_deinit(&state->progress);
	image_store_destroy(state->images);
	recording_list_deinit(&state->files);
}

static void publish(struct batch_state *state, struct file_result *file)
{
	const struct batch *batch = state->batch;
	struct output *out = state->out;

	file_result_conclude(file, batch);
	for (size_t at = 0; at < file->warnings.length;
	     at += strlen(file->warnings.data + at) + 1) {
		const char *warning = file->warnings.data + at;

		if (starts_with(warning, file->path))
			writer_warn(&out->writer, "%s", warning);
		else
			writer_warn(&out->writer, "%s: %s", file->path, warning);
	}
	out->writer.is_incomplete |= file->out.writer.is_incomplete;
	out->text.failed |= file->out.text.failed || file->warnings.failed || file->aside.failed;
	if (batch->separator && out->has_begun && file->out.text.length)
		text_add(&out->text, batch->separator);
	writer_write(&out->writer, file->out.text.data, file->out.text.length);
	writer_flush(&out->writer);
	if (file->status == STATUS_NO_RESULT)
		message_print("%s", error_text(&file->err).text);
	if (batch->aside)
		text_add_bytes(batch->aside, file->aside.data, file->aside.length);
	state->by_status[file->status]++;
	progress_update(&state->progress, ++state->done, state->files.paths.count);
}

static const char *next_path(const struct batch_state *state)
{
	return state->files.paths.items[state->done];
}

static bool publish_next(struct batch_state *state, struct batch_worker *worker)
{
	AUTO(file_result_deinit) struct file_result file;

	file_result_init(&file, next_path(state), state->out);
	if (!batch_worker_receive(worker, &file))
		return false;
	publish(state, &file);
	return !writer_has_failed(&state->out->writer);
}

static void publish_failure(struct batch_state *state, const struct error *why)
{
	AUTO(file_result_deinit) struct file_result file;

	file_result_init(&file, next_path(state), state->out);
	file.err = *why;
	error_format_prefix(&file.err, "%s", file.path);
	publish(state, &file);
}

static bool can_be_read_again(const char *path)
{
	struct stat status;

	return !string_equal(path, "-") && (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode));
}

/* If a worker ends early, any of its files may be to blame. So the first is tried by itself. */
static bool run_workers(struct batch_state *state, struct error *err)
{
	const struct string_list *paths = &state->files.paths;
	bool is_trial = false;

	while (state->done < paths->count && !writer_has_failed(&state->out->writer)) {
		size_t count = is_trial ? 1 : paths->count - state->done, end = state->done + count;
		struct batch_task task = { state->batch, state->images, state->out,
					   &paths->items[state->done], count };
		struct batch_worker worker;
		struct error why;

		if (!batch_worker_start(&worker, &task, err))
			return false;
		while (state->done < end && publish_next(state, &worker))
			continue;
		batch_worker_finish(&worker, &why);
		is_trial = state->done < end && count > 1 && can_be_read_again(next_path(state));
		if (state->done < end && !is_trial && !writer_has_failed(&state->out->writer))
			publish_failure(state, &why);
	}
	return true;
}

static enum exit_status run_many(struct batch_state *state, struct error *err)
{
	const size_t *by_status = state->by_status;

	progress_init(&state->progress, state->out, "decoding");
	text_add(&state->out->text, state->batch->header ?: "");
	if (!run_workers(state, err))
		return STATUS_NO_RESULT;
	if (state->batch->print_sums)
		state->batch->print_sums(state->out, by_status);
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
		writer_flush(&out->writer);
		message_print("%s", error_text(err).text);
		err->message[0] = '\0';
	}
	return status;
}

static bool list_files(const struct input_options *input, struct recording_list *files)
{
	vector_for_each(path, &input->files)
		if (!recording_list_add(files, *path))
			return false;
	return !input->raw_pt || vector_push(&files->paths, input->raw_pt);
}

enum exit_status batch_run(const struct batch *batch, struct output *out, struct error *err)
{
	AUTO(batch_state_deinit) struct batch_state state = { batch, out };
	bool is_listed = list_files(&batch->options->input, &state.files);

	if (is_listed && state.files.paths.count == 1 && !state.files.has_folder &&
	    !batch->is_always_a_batch)
		return run_one(batch, out, err);
	if (!is_listed) {
		error_format_no_memory(err);
		return STATUS_NO_RESULT;
	}
	if (!(state.images = recording_open_images(batch->options, err)))
		return STATUS_NO_RESULT;
	return run_many(&state, err);
}

struct json batch_begin_json_failure(struct batch_item *item, const char *schema,
				     const char *message)
{
	struct json json = json_begin_result(&item->out->text, schema, item->path);

	json_string(&json, "error", message);
	return json;
}
