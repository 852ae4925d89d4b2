/* A query's samples: those that were recorded, and those that are made of a trace. */
#pragma once

#include "decoder/query/quality.h"
#include "decoder/samples/sampler.h"
#include "decoder/synth/synth.h"

struct sample_request {
	struct sampler_options recorded;
	struct trace_sink sink; /* it gets the recorded samples too */
	/*
	 * Asks for all that lies in the windows, in the order of perf, and leaves the other filters
	 * to the sink. The members after this one are only for such a listing.
	 */
	bool lists_all;
	struct synth_options traced; /* with no config, the trace is not decoded */
	bool repairs_stacks;	     /* of the trace, rather than keeping them as perf does */
	bool keeps_to_windows;	     /* those then know nothing of the calls outside the windows */
	/* Gets every record, after the samples that precede it. It may be NULL. */
	bool (*take_record)(void *context, const struct perf_record *record, struct error *err);
};

/*
 * Unless it `lists_all`, this gives the shard's samples of the recorded events, in time order, but
 * for those that the filter leaves out by time, CPU, task or event. Binaries and symbols are the
 * sink's to filter. PEBS records inside a trace come too, though not in order with the others. With
 * repaired stacks, a sample that the trace covers has the trace's stack if that is the better one.
 *
 * Fills in `quality->samples`, which is about all samples, filtered or not; and `quality->trace`,
 * if that is empty and samples were made of the trace.
 */
bool query_samples(struct query *query, const struct sample_request *request,
		   struct quality *quality, struct error *err);

/* Whether the filters on time, CPU and task let a sample pass. */
bool query_passes_sample(const struct query *query, const struct sample *sample);
/* Whether the event is a recorded one, and no dummy, that the filter lets pass. */
bool query_wants_event(const struct query *query, const struct perf_event *event);
/* Whether any such event was recorded with call stacks. */
bool query_has_stacks(const struct query *query);
