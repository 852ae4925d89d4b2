/*
 * A recording, opened and ready for analysis: the one door for commands.
 *
 * Opening reads the records once, to build the machine and to gather the trace. After that the
 * session can be decoded any number of times. It belongs to the thread that owns its pool, and all
 * that it hands out lives as long as it does.
 */
#pragma once

#include "decoder/image/store.h"
#include "decoder/queue/block_counts.h"
#include "decoder/samples/filter.h"
#include "decoder/samples/sampler.h"
#include "perfdata/reader.h"

/* The session borrows all that these point to. */
struct session_options {
	const char *path;	/* a recording, or a bare PT stream if there is an image list */
	struct bytes contents;	/* those of `path`, if that is a pipe that has been read already */
	const char *image_list; /* or NULL */
	struct x86_cpu cpu;	/* of a bare stream */
	bool assumes_kernel;	/* the store was given a vmlinux or kallsyms */
	bool ignores_time;	/* decode the trace as if it had no timestamps */
	bool shares_include_sideband; /* percentages in --time are of session_span_with_sideband()
				       */
	struct image_store *images;
	struct pool *pool;
	const struct filter *filter;
	size_t chunk_size;  /* 0 to let each run choose */
	struct shard shard; /* of the tallies and the samples */
	struct progress_hook progress;
};

struct session;

/* NULL on failure; the message names the file. */
struct session *session_open(const struct session_options *options, struct error *err);
/* Accepts NULL. */
void session_close(struct session *session);

const struct session_options *session_options(const struct session *session);
/* For messages: the path as given, or "standard input". */
const char *session_name(const struct session *session);
/* NULL for a bare stream. */
const struct perf_file *session_file(const struct session *session);
/* What reading the records showed; all zero for a bare stream. */
const struct perf_read_summary *session_records(const struct session *session);
const struct machine *session_machine(const struct session *session);
/* The store in the options, or the session's own if the recording is in a bundle. */
struct image_store *session_images(const struct session *session);
/* NULL if the recording has no Intel PT. */
struct trace *session_trace(const struct session *session);
struct pool *session_pool(const struct session *session);
const struct filter *session_filter(const struct session *session);
/* The filter's --time, resolved against this recording. */
const struct time_windows *session_windows(const struct session *session);
/* The first and the last time of the trace and the samples; both 0 if there are no times. */
struct time_window session_time_span(const struct session *session);
/* Likewise with all other records, which perf may begin to take long before. */
struct time_window session_span_with_sideband(const struct session *session);

/*
 * Gives `sink` the recorded samples in time order, but for those of dummy events and those that the
 * filter leaves out by time, CPU, task or event. Binaries and symbols are the sink's to filter.
 * `quality` is about all samples, filtered or not. Under `any_order` they may come as stored.
 */
bool session_samples(struct session *session, const struct sampler_options *options,
		     struct sample_sink sink, struct sample_quality *quality, struct error *err);
/* Whether the filters on time, CPU and task let a sample pass. */
bool session_passes_sample(const struct session *session, const struct sample *sample);
/* Whether session_samples() can give samples of this event. */
bool session_wants_event(const struct session *session, const struct perf_event *event);
/* Whether any such event was recorded with call stacks. */
bool session_has_stacks(const struct session *session);

/* The name of the trace's event, if it has branches and the filter lets it pass; or else NULL. */
const char *session_wanted_trace(const struct session *session);

/* These need a trace. */

/* Tallies what lies in the windows. The other filters are the sink's to apply. */
bool session_count_blocks(struct session *session, struct block_counts_sink *sink,
			  struct run_quality *quality, struct error *err);
/* After a run: marks the names from files that it contradicted and that nothing else proves. */
void session_doubt_contradicted(const struct session *session, const struct trace_quality *trace);
/* Starts decoding into whole paths, for analyses that need the order. The caller ends the run. */
struct trace_run *session_start_run(struct session *session, struct run_options options,
				    struct error *err);

/* For an analysis that reads records or takes chunks by itself. */
void session_show_progress(const struct session *session, uint64_t done, uint64_t total);
