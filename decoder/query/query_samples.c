/* A query's pass over recorded samples. */
#include "decoder/query/query.h"

#include "base/cleanup.h"
#include "decoder/query/session_parts.h"

enum { RECORDS_PER_PROGRESS = 1 << 8 };

struct sample_pass {
	const struct query *query;
	struct sample_sink sink;
	bool is_filtered;
	VECTOR(bool) wanted; /* by event */
	struct perf_reader *reader;
	struct sampler *sampler;
	struct share share;
	uint64_t position; /* how many SAMPLE records came before the one at hand */
};

static void sample_pass_deinit(struct sample_pass *pass)
{
	sampler_destroy(pass->sampler);
	perf_reader_destroy(pass->reader);
	vector_deinit(&pass->wanted);
}

bool query_wants_event(const struct query *query, const struct perf_event *event)
{
	const struct trace *trace = session_trace(query->session);

	return !perf_event_is_dummy(event) && !(trace && trace->settings.event == event) &&
	       filter_passes_event(query->filter, event->name);
}

bool query_has_stacks(const struct query *query)
{
	const struct perf_file *file = session_file(query->session);

	for (size_t i = 0; file && i < file->events.count; i++)
		if (perf_event_has_chains(&file->events.items[i]) &&
		    query_wants_event(query, &file->events.items[i]))
			return true;
	return false;
}

bool query_passes_sample(const struct query *query, const struct sample *sample)
{
	const struct filter *filter = query->filter;
	const struct task *task = sample->task;

	return time_windows_contain(&query->windows, sample->time) &&
	       filter_passes_cpu(filter, sample->cpu) &&
	       filter_passes_task(filter, task->pid, task->tid, task->comm);
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	const struct sample_pass *pass = context;

	if (pass->position < pass->share.first || pass->position >= pass->share.end ||
	    !pass->wanted.items[sample->event->index] ||
	    (pass->is_filtered && !query_passes_sample(pass->query, sample)))
		return true;
	return pass->sink.take(pass->sink.context, sample, err);
}

static bool start_pass(struct sample_pass *pass, const struct sampler_options *options,
		       struct error *err)
{
	const struct query *query = pass->query;
	const struct perf_file *file = session_file(query->session);

	vector_for_each(event, &file->events)
		if (!vector_push(&pass->wanted, query_wants_event(query, event)))
			return error_no_memory(err);
	pass->reader = perf_reader_create(file, sampler_record_order(file, options), err);
	return pass->reader &&
	       (pass->sampler = sampler_create(file, session_machine(query->session), options,
					       (struct sample_sink){ take, pass }, err));
}

/* The reader is left to deliver only what could not be settled. */
static bool feed_sums(struct sample_pass *pass, struct perf_sample_sums *sums, struct error *err)
{
	const struct time_windows *windows = &pass->query->windows;

	map_for_each(entry, &sums->sums) {
		const struct perf_event *event = &sums->file->events.items[entry->key.event];
		struct perf_sum *sum = &entry->value;

		sum->is_settled = false;
		if (time_windows_next_boundary(windows, sum->first) > sum->last &&
		    !sampler_feed_sum(pass->sampler, event, entry->key, sum, err))
			return false;
	}
	perf_reader_use_sums(pass->reader, sums, PERF_SKIP_SETTLED);
	return true;
}

static bool feed_records(struct sample_pass *pass, struct error *err)
{
	const struct query *query = pass->query;
	const struct perf_file *file = session_file(query->session);
	const struct perf_record *record;

	for (uint64_t count = 0; (record = perf_reader_next(pass->reader)); count++) {
		if (!sampler_feed(pass->sampler, record, err))
			return false;
		pass->position += record->type == PERF_RECORD_SAMPLE;
		if (count % RECORDS_PER_PROGRESS == 0 &&
		    !progress_hook_update(&query->progress, perf_reader_progress(pass->reader),
					  file->size, err))
			return false;
	}
	return perf_reader_check(pass->reader, err) && sampler_finish(pass->sampler, err);
}

bool query_samples(struct query *query, const struct sampler_options *options,
		   struct sample_sink sink, struct sample_quality *quality, struct error *err)
{
	AUTO(sample_pass_deinit)
	struct sample_pass pass = { query, sink, !filter_is_empty(query->filter) };
	struct session_parts *parts = session_parts(query->session);
	uint64_t records = session_records(query->session)->by_type[PERF_RECORD_SAMPLE];
	const struct shard *shard = &query->shard;

	pass.share = shard_share_of(shard, records);
	*quality = parts->quality;
	if (!records)
		return true;
	if (!start_pass(&pass, options, err) ||
	    (options->in_sums && !shard->count && !feed_sums(&pass, &parts->sums, err)))
		return error_wrap(err, "%s", session_name(query->session));

	const struct sample_quality *summed = sampler_quality(pass.sampler);

	if (summed->records == records) {
		quality->records = quality->samples = records;
		quality->unmapped_samples = summed->unmapped_samples;
		quality->saturated_events = summed->saturated_events;
		return true;
	}
	if (!feed_records(&pass, err))
		return error_wrap(err, "%s", session_name(query->session));
	*quality = *sampler_quality(pass.sampler);
	return true;
}
