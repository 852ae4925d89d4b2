/* The session's pass over recorded samples. */
#include "decoder/session.h"

#include "base/cleanup.h"

enum { RECORDS_PER_PROGRESS = 1 << 14 };

struct sample_pass {
	const struct session *session;
	struct sample_sink sink;
	bool is_filtered;
	VECTOR(bool) wanted; /* by event */
	struct perf_reader *reader;
	struct sampler *sampler;
};

static void sample_pass_deinit(struct sample_pass *pass)
{
	sampler_destroy(pass->sampler);
	perf_reader_destroy(pass->reader);
	vector_deinit(&pass->wanted);
}

bool session_wants_event(const struct session *session, const struct perf_event *event)
{
	const struct trace *trace = session_trace(session);

	return !perf_event_is_dummy(event) && !(trace && trace->settings.event == event) &&
	       filter_passes_event(session_filter(session), event->name);
}

static bool passes(const struct session *session, const struct sample *sample)
{
	const struct filter *filter = session_filter(session);
	const struct task *task = sample->task;

	return time_windows_contain(session_windows(session), sample->time) &&
	       filter_passes_cpu(filter, sample->cpu) &&
	       filter_passes_task(filter, task->pid, task->tid, task->comm);
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	const struct sample_pass *pass = context;

	if (!pass->wanted.items[sample->event->index] ||
	    (pass->is_filtered && !passes(pass->session, sample)))
		return true;
	return pass->sink.take(pass->sink.context, sample, err);
}

static bool feed_all(struct sample_pass *pass, const struct sampler_options *options,
		     struct error *err)
{
	const struct session *session = pass->session;
	const struct perf_file *file = session_file(session);
	const struct perf_record *record;

	vector_for_each(event, &file->events)
		if (!vector_push(&pass->wanted, session_wants_event(session, event)))
			return error_no_memory(err);
	if (!(pass->reader = perf_reader_create(file, sampler_record_order(file, options), err)) ||
	    !(pass->sampler = sampler_create(file, session_machine(session), options,
					     (struct sample_sink){ take, pass }, err)))
		return false;
	for (uint64_t count = 1; (record = perf_reader_next(pass->reader)); count++) {
		if (!sampler_feed(pass->sampler, record, err))
			return false;
		if (count % RECORDS_PER_PROGRESS == 0)
			session_show_progress(session, perf_reader_progress(pass->reader),
					      file->size);
	}
	return perf_reader_check(pass->reader, err) && sampler_finish(pass->sampler, err);
}

static bool has_samples_or_losses(const struct perf_read_summary *records)
{
	return records->by_type[PERF_RECORD_SAMPLE] || records->by_type[PERF_RECORD_LOST] ||
	       records->by_type[PERF_RECORD_LOST_SAMPLES];
}

bool session_samples(struct session *session, const struct sampler_options *options,
		     struct sample_sink sink, struct sample_quality *quality, struct error *err)
{
	AUTO(sample_pass_deinit)
	struct sample_pass pass = { session, sink, !filter_is_empty(session_filter(session)) };

	*quality = (struct sample_quality){ 0 };
	if (!has_samples_or_losses(session_records(session)))
		return true;
	if (!feed_all(&pass, options, err))
		return error_wrap(err, "%s", session_name(session));
	*quality = *sampler_quality(pass.sampler);
	return true;
}
