#include "cmd/batch/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "cmd/emergency.h"

enum {
	/* A larger file has enough chunks to keep the cores busy by itself. */
	LARGEST_SMALL_FILE = 8 << 20,
	/* Bounds the results that wait for their turn. */
	FILES_AHEAD_PER_WORKER = 4,
	/* About what decoding a small file allocates. */
	KEPT_HEAP_SIZE = 16 << 20,
};

static void keep_warning(struct writer *writer, struct sentence *message)
{
	struct file_result *result = CONTAINER_OF(writer, struct file_result, out.writer);

	text_add_bytes(&result->warnings, text_string(&message->text), message->text.length + 1);
}

void file_result_init(struct file_result *result, const char *path, const struct output *like)
{
	*result = (struct file_result){ path, .status = STATUS_NO_RESULT };
	result->out = (struct output){
		.writer = { .warn = keep_warning, .styles = like->writer.styles },
		.terminal = like->terminal,
		.is_strict = like->is_strict,
	};
}

void file_result_deinit(struct file_result *result)
{
	text_deinit(&result->out.text);
	text_deinit(&result->warnings);
	text_deinit(&result->aside);
}

static struct batch_item item_of(struct file_result *result, const struct batch *batch,
				 struct recording *recording)
{
	return (struct batch_item){ result->path, recording, &result->out,
				    batch->aside ? &result->aside : NULL };
}

void file_result_conclude(struct file_result *result, const struct batch *batch)
{
	struct batch_item item = item_of(result, batch, NULL);

	if (result->status == STATUS_NO_RESULT && !result->out.text.length)
		batch->print_failure(batch->settings, &item, error_text(&result->err).text);
}

/* The same code sends and receives, so the two cannot differ. */
static bool transfer(FILE *pipe, bool is_sender, void *data, size_t size)
{
	return !size || (is_sender ? fwrite(data, size, 1, pipe) : fread(data, size, 1, pipe)) == 1;
}

static bool transfer_text(FILE *pipe, bool is_sender, struct text *text)
{
	size_t length = text->length;

	if (!transfer(pipe, is_sender, &text->failed, sizeof(text->failed)) ||
	    !transfer(pipe, is_sender, &length, sizeof(length)) ||
	    (!is_sender && length && !text_reserve(text, length)))
		return false;
	text->length = length;
	return transfer(pipe, is_sender, text->data, length);
}

static bool transfer_result(FILE *pipe, bool is_sender, struct file_result *result)
{
	return transfer(pipe, is_sender, &result->status, sizeof(result->status)) &&
	       transfer(pipe, is_sender, &result->err, sizeof(result->err)) &&
	       transfer(pipe, is_sender, &result->out.writer.is_incomplete, sizeof(bool)) &&
	       transfer_text(pipe, is_sender, &result->out.text) &&
	       transfer_text(pipe, is_sender, &result->warnings) &&
	       transfer_text(pipe, is_sender, &result->aside);
}

struct file_job {
	struct job job;
	const struct batch_task *task;
	bool is_small;
	struct file_result result;
};

static void process(struct file_job *file, struct pool *pool)
{
	const struct batch *batch = file->task->batch;
	struct file_result *result = &file->result;
	AUTO(recording_deinit) struct recording recording = { 0 };
	struct batch_item item = item_of(result, batch, &recording);

	if (!pool)
		error_format_no_memory(&result->err);
	else if (recording_init_shared(&recording, batch->options, result->path, file->task->images,
				       pool, &result->err))
		result->status = batch->run(batch->settings, &item, &result->err);
}

static void process_small(struct job *job, unsigned worker)
{
	struct pool *alone = pool_create(1);

	process(CONTAINER_OF(job, struct file_job, job), alone);
	pool_destroy(alone);
}

static void start(const struct batch_task *task, size_t index, struct pool *pool,
		  struct file_job *file)
{
	struct stat status;

	*file = (struct file_job){ { process_small }, task };
	file_result_init(&file->result, task->paths[index], task->out);
	file->is_small = task->count > 1 && stat(task->paths[index], &status) == 0 &&
			 S_ISREG(status.st_mode) && status.st_size <= LARGEST_SMALL_FILE;
	if (file->is_small)
		pool_submit(pool, &file->job);
}

/* Or else each file gives its pages back to the kernel, and the next one faults them in again. */
static void keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_SIZE);
	mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_SIZE);
#endif
}

/* The files beside it may have had the memory. */
static bool deserves_trial(const struct file_job *file)
{
	return file->task->count > 1 && file->result.status == STATUS_NO_RESULT &&
	       file->result.err.code == ERROR_NO_MEMORY;
}

static _Noreturn void work(const struct batch_task *task, FILE *results)
{
	struct pool *pool = pool_create(task->batch->options->work.jobs);
	size_t window = pool ? (size_t)FILES_AHEAD_PER_WORKER * pool_workers(pool) : 1;
	struct file_job *files = calloc(window, sizeof(*files));

	if (!pool || !files || !results)
		emergency_exit_out_of_memory();
	if (task->count > 1)
		keep_freed_memory();
	for (size_t done = 0, started = 0; done < task->count; done++) {
		struct file_job *file = &files[done % window];

		for (; started < MIN(task->count, done + window); started++)
			start(task, started, pool, &files[started % window]);
		if (file->is_small)
			pool_wait(pool, &file->job);
		else
			process(file, pool);
		if (deserves_trial(file))
			emergency_exit_out_of_memory();
		if (!transfer_result(results, true, &file->result) || fflush(results) != 0)
			_exit(STATUS_NO_RESULT);
		file_result_deinit(&file->result);
	}
	free(files);
	pool_destroy(pool);
	exit(STATUS_OK);
}

bool batch_worker_start(struct batch_worker *worker, const struct batch_task *task,
			struct error *err)
{
	int ends[2] = { -1, -1 };
	void *shared = mmap(NULL, sizeof(struct error), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	*worker = (struct batch_worker){ -1, .fatal_error = shared };
	if (shared == MAP_FAILED)
		return error_no_memory(err);
	if (pipe2(ends, O_CLOEXEC) == 0 && (worker->results = fdopen(ends[0], "r")))
		worker->pid = fork();
	if (worker->pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		staged_file_disown_pending();
		emergency_leave_message_in(worker->fatal_error);
		fclose(worker->results);
		work(task, fdopen(ends[1], "w"));
	}
	if (worker->pid < 0) {
		error_format_errno(err, "cannot start a process for the batch");
		if (worker->results)
			fclose(worker->results);
		munmap(shared, sizeof(struct error));
	}
	cleanup_close(&ends[1]);
	return worker->pid > 0;
}

bool batch_worker_receive(struct batch_worker *worker, struct file_result *result)
{
	return transfer_result(worker->results, false, result);
}

void batch_worker_finish(struct batch_worker *worker, struct error *why)
{
	int status = 0;

	fclose(worker->results);
	waitpid(worker->pid, &status, 0);
	*why = *worker->fatal_error;
	munmap(worker->fatal_error, sizeof(struct error));
	if (WIFSIGNALED(status))
		error_format(why, ERROR_SYSTEM, "decoding was ended by a signal (%s)%s",
			     strsignal(WTERMSIG(status)),
			     WTERMSIG(status) == SIGKILL ? ", as when memory runs out" : "");
	else if (!*why->message)
		error_format(why, ERROR_SYSTEM, "decoding ended without a result");
}
