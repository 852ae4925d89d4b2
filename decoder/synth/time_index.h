/*
 * Where only branches are sampled, most marks need no attention: they change the bias or the time,
 * and nothing else. So the worker that makes a path also makes its time index: entries that say
 * what a queue would know on getting there. A queue skips from one to a later one, and delivers
 * what lies between as a batch, without a look at it. Any thread can then cut that into runs.
 */
#pragma once

#include "decoder/queue/run.h"
#include "decoder/synth/sample_run.h"

/* No two index entries are further apart than this, and no batch is twice as long. */
enum { MOST_STEPS_PER_ENTRY = 1024 };

/*
 * There is one at each step whose sample is the first to show a time, and at each *batch end*: a
 * step before marks that tell more than a time or a bias.
 */
struct index_entry {
	uint32_t step, mark; /* the next of each */
	/* The last MARK_TIME, and the last to have dated a branch; 0 if none since a batch end. */
	uint32_t read_mark, dated_mark : 31;
	uint32_t ends_batch : 1; /* the queue must take this step, and the marks after it */
	uint64_t bias;
	uint64_t ticks; /* from this step on, no sample is earlier; 0 if it brings no time */
};

/* A path that has steps has a batch end at its last. */
struct time_index {
	VECTOR_OF(struct index_entry);
};

/*
 * Whether the step before a mark, which must be the first after it, may go from the kernel to user
 * space. Its time is then estimated, even if it is a near branch.
 */
static inline bool may_leave_kernel_at(const struct mark *mark, const struct synth_config *config)
{
	return (!mark[-1].ip || synth_config_is_kernel(config, mark[-1].ip)) &&
	       !synth_config_is_kernel(config, mark->ip);
}

/* Makes a struct time index the summary of each path. */
struct time_indexer {
	struct path_summarizer summarizer;
	const struct synth_config *config;
};

struct time_indexer time_indexer_for(const struct synth_config *config);

/* The samples of one task from some step up to an index entry. */
struct sample_batch {
	struct sample_header header; /* of the first step */
	uint64_t ticks, bias;	     /* likewise */
	const uint32_t *steps;	     /* all of the path's */
	uint32_t step, end;
	/* The first of each that comes after `step`. */
	const struct mark *mark;
	const struct index_entry *entry;
};

/* Takes the first run off a batch, which must have steps left. */
static ALWAYS_INLINE struct sample_run batch_take_run(struct sample_batch *batch,
						      const struct synth_config *config)
{
	struct sample_run run = { batch->header, &batch->steps[batch->step], .bias = batch->bias };
	uint32_t end = batch->entry->step;

	for (; batch->mark->step <= end; batch->mark++) {
		if (batch->mark->kind == MARK_BIAS) {
			end = batch->mark->step;
			batch->bias = batch->mark->bias;
		}
	}
	run.count = end - batch->step;
	run.next = (struct block_address){ batch->bias, step_block(batch->steps[end]) };
	batch->step = end;
	if (end == batch->entry->step) {
		batch->ticks = MAX(batch->ticks, batch->entry->ticks);
		batch->header.time = synth_config_sample_time(config, batch->ticks);
		batch->entry++;
	}
	return run;
}
