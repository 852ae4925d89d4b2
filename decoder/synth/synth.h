/*
 * Makes unified samples of a trace, with the times and in the order that perf gives them.
 *
 *	while ((record = perf_reader_next(reader)))	(in PERF_TIME_ORDER)
 *		synth_reach(synth, record, err), and then deal with the record itself;
 *	synth_finish(synth, err);
 *
 * That order is not sorted: the earliest queue runs until it passes the time of the next, or
 * reaches that of the next record. Only the owner of the run's pool may call these functions.
 */
#pragma once

#include "decoder/stacks/sample_stacks.h"
#include "decoder/synth/time_index.h"

struct sample_gap {
	struct trace_gap gap;
	int32_t pid;
	uint64_t thread;	/* its thread_number() */
	bool is_broken_ptwrite; /* no more is lost than the value of an emulated PTWRITE */
};

/* All is lent for the length of the call. A failure ends the synthesizer's call likewise. */
struct trace_sink {
	struct sample_sink samples;
	/* These get the same context, and may be NULL. Without runs, samples come one by one. */
	bool (*take_run)(void *context, const struct sample_run *run, struct error *err);
	bool (*take_gap)(void *context, const struct sample_gap *gap, struct error *err);
	bool (*take_batch)(void *context, const struct sample_batch *batch, struct error *err);
	/*
	 * Runs and batches point into a path and its time index, which last until this call. To
	 * keep them, it exchanges them for others, whose contents do not matter. `time_index` may
	 * be NULL.
	 */
	void (*take_path)(void *context, struct path *path, struct time_index *time_index);
};

struct synth_options {
	const struct synth_config *config;
	const struct time_windows *windows;  /* nothing outside them is delivered */
	bool wants_depth, wants_cycles;	     /* in struct sample_trace */
	struct sample_stacks *sample_stacks; /* or NULL, for stacks as perf keeps them */
};

/* Whether it delivers batches. The summarizer of its run must then be a time_indexer. */
bool synth_makes_batches(const struct synth_options *options, const struct trace_sink *sink);

struct synth;

/* It borrows all it is given. The run must yield whole paths. NULL if memory ran out. */
struct synth *synth_create(struct trace_run *run, const struct synth_options *options,
			   struct trace_sink sink, struct error *err);
/* Accepts NULL. */
void synth_destroy(struct synth *synth);

/* Delivers what comes before a record. It wants every record. */
bool synth_reach(struct synth *synth, const struct perf_record *record, struct error *err);
/* Passes on a recorded sample, with the stack and last branches that the config adds to it. */
bool synth_pass_on(struct synth *synth, const struct sample *sample, struct error *err);
/* Delivers the rest. */
bool synth_finish(struct synth *synth, struct error *err);
