/*
 * Lines that are yet to be printed, in their order. One thread fills a job, and any may print it.
 * A zeroed job is empty and ready for use.
 */
#pragma once

#include "decoder/format/script/printer.h"

struct print_job_item;

struct print_job {
	VECTOR(struct print_job_item) items;
	size_t weight;	   /* about how many lines those make */
	struct text ready; /* the user adds the lines that cannot wait */
	struct arena copies;
	const struct task *last_task; /* among the copies */
};

void print_job_clear(struct print_job *lines);
void print_job_deinit(struct print_job *lines);

/* These copy all but paths and their time indexes. False if memory ran out. */
bool print_job_add_sample(struct print_job *lines, const struct sample *sample);
bool print_job_add_run(struct print_job *lines, const struct sample_run *run,
		       const struct synth_config *config);
bool print_job_add_batch(struct print_job *lines, const struct sample_batch *batch);

/* If memory runs out, `text` has failed. */
void print_job_print(const struct print_job *lines, struct printer *printer, struct text *text);
