/*
 * The process that decodes the files of a batch, and hands their results back in order. Some
 * failures end a process at once: a lack of memory, or a mapped file that is cut. They then end
 * only this one, and the batch starts another.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "cmd/batch/batch.h"

/* All that a file has to say. */
struct file_result {
	const char *path;
	struct output out;    /* it keeps its text */
	struct text warnings; /* each ended by a NUL */
	struct text aside;
	enum exit_status status;
	struct error err;
};

/* `like` is the output that it is meant for. The result must stay in place. */
void file_result_init(struct file_result *result, const char *path, const struct output *like);
void file_result_deinit(struct file_result *result);
/* Prints what stands in for the result, if it has failed and has printed nothing. */
void file_result_conclude(struct file_result *result, const struct batch *batch);

struct batch_task {
	const struct batch *batch;
	struct image_store *images;
	const struct output *out;
	const char *const *paths;
	size_t count;
};

struct batch_worker {
	pid_t pid;
	FILE *results;
	struct error *fatal_error; /* shared with it */
};

/* The caller must have no other threads. */
bool batch_worker_start(struct batch_worker *worker, const struct batch_task *task,
			struct error *err);
/* Fills in the result of the next file. False if the process has ended without it. */
bool batch_worker_receive(struct batch_worker *worker, struct file_result *result);
/* Waits for the process, which ends at its next result. `why` tells how it ended, if early. */
void batch_worker_finish(struct batch_worker *worker, struct error *why);
