/*
 * Turns a recording's SAMPLE records into unified samples.
 *
 *	while ((record = perf_reader_next(reader)))	(in sampler_record_order())
 *		if (!sampler_feed(sampler, record, err))
 *			return false;
 *	return sampler_finish(sampler, err);
 *
 * A record yields any number of samples: one for each member of a group that moved, as in perf. A
 * sample whose user stack was deferred comes when that stack does. A sampler belongs to one thread
 * at a time, and allocates nothing for a sample once its buffers have grown.
 */
#pragma once

#include "decoder/machine/machine.h"
#include "decoder/samples/quality.h"
#include "decoder/samples/sample.h"
#include "perfdata/reader.h"
#include "perfdata/sample_sums.h"

enum stack_style {
	STACKS_NONE, /* sample.stack stays NULL, which is the fastest */
	STACKS_REPAIRED,
	STACKS_PERF, /* the very addresses that perf prints */
};

struct sampler_options {
	enum stack_style stacks;
	bool stitch_lbr; /* under STACKS_PERF, as perf --stitch-lbr does it */
	/* Under STACKS_REPAIRED, callers that a chain or an unwound stack skips stay out. */
	bool keeps_to_recorded_callers;
	uint32_t max_stack; /* 0 for no limit, which under STACKS_PERF is perf's 127 */
	bool branches;	    /* fill in details->branches */
	bool any_order;	    /* the sink only adds samples up */
	/* Under STACKS_NONE, samples that are alike may come as one, in no order. */
	bool in_sums;
};

/* Time order, unless neither the sink nor the samples depend on it: the file's is faster. */
enum perf_order sampler_record_order(const struct perf_file *file,
				     const struct sampler_options *options);

struct sampler;

/* The file and its sealed machine must outlive the sampler. NULL if memory ran out. */
struct sampler *sampler_create(const struct perf_file *file, const struct machine *machine,
			       const struct sampler_options *options, struct sample_sink sink,
			       struct error *err);
/* Accepts NULL. */
void sampler_destroy(struct sampler *sampler);

/* Wants every record, not only samples. One that is damaged is counted, and is no failure. */
bool sampler_feed(struct sampler *sampler, const struct perf_record *record, struct error *err);
/*
 * Delivers a sum as one sample and settles it, if its task and its mapping were the same from first
 * to last. Otherwise its records still have to be fed.
 */
bool sampler_feed_sum(struct sampler *sampler, const struct perf_event *event,
		      struct perf_sum_key key, struct perf_sum *sum, struct error *err);
/* Delivers the samples that still wait for their stacks. */
bool sampler_finish(struct sampler *sampler, struct error *err);

/* About what has been fed so far. */
const struct sample_quality *sampler_quality(const struct sampler *sampler);
