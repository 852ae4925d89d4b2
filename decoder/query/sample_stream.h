/* All of a recording's samples, recorded and traced, in the order in which perf delivers them. */
#pragma once

#include "decoder/query/quality.h"
#include "decoder/synth/synth.h"

struct stream_options {
	struct sampler_options recorded;
	struct synth_options traced; /* with no config, the trace is not decoded */
	bool repairs_stacks;	     /* of the trace, rather than keeping them by `traced.stacks` */
	bool keeps_to_windows;	     /* those then know nothing of the calls outside the windows */
};

struct stream_sink {
	struct trace_sink trace; /* it also gets the recorded samples */
	/* Gets every record, after the samples that precede it. It may be NULL. */
	bool (*take_record)(void *context, const struct perf_record *record, struct error *err);
};

/*
 * Delivers all that lies in the session's windows of time; the other filters are the sink's to
 * apply. `quality` has its session set, and is filled in.
 */
bool sample_stream_run(struct query *query, const struct stream_options *options,
		       struct stream_sink sink, struct quality *quality, struct error *err);
