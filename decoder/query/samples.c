#include "decoder/query/samples.h"

#include "base/cleanup.h"
#include "decoder/query/index.h"
#include "decoder/query/session_parts.h"
#include "decoder/samples/source.h"
#include "decoder/stacks/sample_stacks.h"

enum { RECORDS_PER_PROGRESS = 1 << 8 };

/* One reading of the records, with or without the trace beside them. */
struct pass {
	struct query *query;
	const struct sample_request *request;
	bool is_filtered;
	VECTOR(bool) wanted; /* by event */
	struct share share;
	uint64_t position; /* how many SAMPLE records came before the one at hand */

	struct perf_reader *reader;
	struct sampler *sampler;
	struct time_window record_times; /* those that matter to it */

	struct time_indexer time_indexer;
	struct trace_run *run; /* or NULL */
	struct sample_stacks stacks;
	struct synth *synth;
};

static void pass_deinit(struct pass *pass)
{
	perf_reader_destroy(pass->reader);
	sampler_destroy(pass->sampler);
	synth_destroy(pass->synth);
	sample_stacks_deinit(&pass->stacks);
	trace_run_destroy(pass->run);
	vector_deinit(&pass->wanted);
}

bool query_wants_event(const struct query *query, const struct perf_event *event)
{
	const struct trace *trace = session_trace(query->session);

	return !query->stretch.end && !perf_event_is_dummy(event) &&
	       !(trace && trace->settings.event == event) &&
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

static bool take_listed(void *context, const struct sample *sample, struct error *err)
{
	const struct pass *pass = context;
	struct sample_sink sink = pass->request->sink.samples;

	if (!time_windows_contain(&pass->query->windows, sample->time))
		return true;
	return pass->synth ? synth_pass_on(pass->synth, sample, err)
			   : sink.take(sink.context, sample, err);
}

static bool take_if_wanted(void *context, const struct sample *sample, struct error *err)
{
	const struct pass *pass = context;
	struct sample_sink sink = pass->request->sink.samples;

	if (pass->position < pass->share.first || pass->position >= pass->share.end ||
	    !pass->wanted.items[sample->event->index] ||
	    (pass->is_filtered && !query_passes_sample(pass->query, sample)))
		return true;
	return sink.take(sink.context, sample, err);
}

static struct time_window span_of(const struct time_windows *windows)
{
	if (!windows->count)
		return (struct time_window){ 0, UINT64_MAX };
	return (struct time_window){ windows->items[0].first, vector_last(windows)->last };
}

static bool needs_sample_stacks(const struct pass *pass)
{
	const struct sample_request *request = pass->request;
	const struct synth_config *config = request->traced.config;
	const struct itrace *itrace = &config->itrace;

	return request->repairs_stacks && !itrace->quickness && config->trace->settings.has_tnt &&
	       (request->traced.wants_depth || itrace->chains || itrace->adds_chains ||
		(request->recorded.stacks == STACKS_REPAIRED && query_has_stacks(pass->query)));
}

/* Records decide how the queues take turns, so those from where the queues start are read. */
static void lead_up(struct pass *pass, struct run_options *run)
{
	const struct trace_queues *queues = &pass->stacks.tracker.trace->queues;
	const struct checkpoint *checkpoint =
		query_checkpoint(pass->query, run->decoding.windows, ESTIMATE_MARGIN_NS);

	run->leads_up = true;
	if (!checkpoint) {
		pass->record_times.first = 0;
		return;
	}
	run->starts = checkpoint->starts.items;
	stack_tracker_resume(&pass->stacks.tracker, &checkpoint->stacks);
	for (size_t i = 0; i < queues->count; i++)
		if (run->starts[i].at.position < trace_queue_size(&queues->items[i]))
			time_window_widen(&pass->record_times,
					  run->starts[i].at.state.attribution.time);
}

static bool start_trace(struct pass *pass, struct error *err)
{
	const struct sample_request *request = pass->request;
	struct synth_options traced = request->traced;
	const struct synth_config *config = traced.config;
	struct run_options run = { { MIN(config->itrace.quickness, WALK_PSBS), traced.windows } };
	struct time_window span = span_of(traced.windows);

	time_window_widen(&pass->record_times, span.first - MIN(span.first, ESTIMATE_MARGIN_NS));
	time_window_widen(&pass->record_times, add_saturating(span.last, ESTIMATE_MARGIN_NS));
	if (needs_sample_stacks(pass)) {
		if (!sample_stacks_init(&pass->stacks, config->trace, config->itrace.chain_size,
					request->recorded.max_stack))
			return error_no_memory(err);
		traced.sample_stacks = &pass->stacks;
		pass->stacks.keeps_to_windows = request->keeps_to_windows;
		if (!request->keeps_to_windows)
			lead_up(pass, &run);
	}
	if (synth_makes_batches(&traced, &request->sink)) {
		pass->time_indexer = time_indexer_for(config);
		run.summarizer = &pass->time_indexer.summarizer;
	}
	return (pass->run = query_start_run(pass->query, run, err)) &&
	       (pass->synth = synth_create(pass->run, &traced, request->sink, err));
}

/* Whether a sample depends on the records before it. */
static bool needs_history(const struct sample_request *request, const struct perf_file *file)
{
	vector_for_each(event, &file->events)
		if (event->attr.sample_type & PERF_SAMPLE_READ || event->attr.aux_output ||
		    (request->recorded.stacks != STACKS_NONE &&
		     event_stack_method(event) == STACK_METHOD_LBR))
			return true;
	return false;
}

/* The index, if the pass may leave out records by it. */
static const struct index *index_for_records(const struct pass *pass)
{
	const struct index *index = session_parts(pass->query->session)->index;

	return index && index->has_records && !pass->request->take_record &&
			       !pass->query->shard.count
		       ? index
		       : NULL;
}

static bool start_records(struct pass *pass, const struct perf_file *file, struct error *err)
{
	const struct sample_request *request = pass->request;
	const struct index *index = index_for_records(pass);
	enum perf_order order = request->lists_all ? PERF_TIME_ORDER
						   : sampler_record_order(file, &request->recorded);
	struct sample_sink sink = { request->lists_all ? take_listed : take_if_wanted, pass };

	vector_for_each(event, &file->events)
		if (!vector_push(&pass->wanted, query_wants_event(pass->query, event)))
			return error_no_memory(err);
	if (!(pass->reader = perf_reader_create(file, order, err)))
		return false;
	if (needs_history(request, file))
		pass->record_times.first = 0;
	if (index)
		perf_reader_keep_to(pass->reader, (struct perf_time_range){
							  &index->records, pass->record_times.first,
							  pass->record_times.last });
	return (pass->sampler = sampler_create(file, session_machine(pass->query->session),
					       &request->recorded, sink, err));
}

/* Settles each sum anew. The reader is left to deliver only what could not be settled. */
static bool feed_sums(struct pass *pass, struct perf_sample_sums *sums, struct error *err)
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

/* If there is a run, that tells the progress. */
static bool show_progress(const struct pass *pass, struct error *err)
{
	const struct query *query = pass->query;

	if (pass->run)
		return progress_hook_check(&query->progress, err);
	return progress_hook_update(&query->progress, perf_reader_progress(pass->reader),
				    session_file(query->session)->size, err);
}

static bool feed_records(struct pass *pass, struct sample_quality *quality, struct error *err)
{
	const struct sample_request *request = pass->request;
	const struct index *index = index_for_records(pass);
	const struct perf_record *record;

	for (uint64_t count = 0; (record = perf_reader_next(pass->reader)); count++) {
		if ((count % RECORDS_PER_PROGRESS == 0 && !show_progress(pass, err)) ||
		    (pass->synth && !synth_reach(pass->synth, record, err)) ||
		    !sampler_feed(pass->sampler, record, err) ||
		    (request->take_record &&
		     !request->take_record(request->sink.samples.context, record, err)))
			return false;
		pass->position += record->type == PERF_RECORD_SAMPLE;
	}
	if (!perf_reader_check(pass->reader, err) || !sampler_finish(pass->sampler, err))
		return false;
	*quality = index ? index->samples : *sampler_quality(pass->sampler);
	return true;
}

static bool list_all(struct query *query, const struct sample_request *request,
		     struct quality *quality, struct error *err)
{
	AUTO(pass_deinit)
	struct pass pass = { query, request, .record_times = span_of(&query->windows) };
	const struct perf_file *file = session_file(query->session);

	if (request->traced.config && !start_trace(&pass, err))
		return false;
	if (file &&
	    (!start_records(&pass, file, err) || !feed_records(&pass, &quality->samples, err)))
		return false;
	return !pass.synth ||
	       (synth_finish(pass.synth, err) && trace_run_quality(pass.run, &quality->trace, err));
}

static bool select_from_records(struct query *query, const struct sample_request *request,
				struct sample_quality *quality, struct error *err)
{
	struct session_parts *parts = session_parts(query->session);
	uint64_t records = session_records(query->session)->by_type[PERF_RECORD_SAMPLE];
	AUTO(pass_deinit)
	struct pass pass = { query, request, !filter_is_empty(query->filter),
			     .share = shard_share_of(&query->shard, records),
			     .record_times = span_of(&query->windows) };

	*quality = parts->quality;
	if (!records)
		return true;
	if (!start_records(&pass, session_file(query->session), err) ||
	    (request->recorded.in_sums && !query->shard.count &&
	     !feed_sums(&pass, &parts->sums, err)))
		return false;

	const struct sample_quality *summed = sampler_quality(pass.sampler);

	if (summed->records != records)
		return feed_records(&pass, quality, err);
	quality->records = quality->samples = records;
	quality->unmapped_samples = summed->unmapped_samples;
	quality->saturated_events = summed->saturated_events;
	return true;
}

struct selection {
	const struct query *query;
	struct sample_sink sink;
	bool takes_records; /* or else only the samples inside the trace */
	uint64_t found_in_trace, unmapped_in_trace;
};

static bool take_if_selected(void *context, const struct sample *sample, struct error *err)
{
	struct selection *selection = context;

	if (!sample->details->record) {
		selection->found_in_trace++;
		selection->unmapped_in_trace += sample_lacks_map(sample);
	}
	if ((sample->details->record && !selection->takes_records) ||
	    !query_wants_event(selection->query, sample->event) ||
	    !query_passes_sample(selection->query, sample))
		return true;
	return selection->sink.take(selection->sink.context, sample, err);
}

static bool select_beside_trace(struct query *query, const struct sample_request *request,
				const struct itrace *itrace, struct quality *quality,
				struct error *err)
{
	struct selection selection = { query, request->sink.samples, itrace->adds_chains };
	AUTO(quality_deinit) struct quality found = { query };
	AUTO(synth_config_deinit) struct synth_config config;
	struct sample_request all = { .sink.samples = { take_if_selected, &selection },
				      .lists_all = true,
				      .traced = { &config, &query->windows },
				      .repairs_stacks = true };

	if (selection.takes_records)
		all.recorded = request->recorded;
	if (!synth_config_init(&config, session_trace(query->session), itrace, err) ||
	    !list_all(query, &all, &found, err))
		return false;
	quality->samples = found.samples;
	quality->samples.samples += selection.found_in_trace;
	quality->samples.unmapped_samples += selection.unmapped_in_trace;
	if (itrace->pebs && !quality->trace.queues.count) {
		quality->trace = found.trace;
		found.trace = (struct run_quality){ 0 };
	}
	return true;
}

static bool has_samples_in_trace(const struct query *query)
{
	vector_for_each(event, &session_file(query->session)->events)
		if (event->attr.aux_output && query_wants_event(query, event))
			return true;
	return false;
}

bool query_samples(struct query *query, const struct sample_request *request,
		   struct quality *quality, struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	struct itrace itrace = { 0 };

	if (request->lists_all)
		return list_all(query, request, quality, err);
	if (trace && trace->file) {
		/* They cannot be shared out by their records, so the first shard takes them all. */
		itrace.pebs = has_samples_in_trace(query) && query->shard.number <= 1;
		itrace.chains = itrace.adds_chains =
			request->recorded.stacks == STACKS_REPAIRED &&
			trace->settings.has_branches && trace->settings.has_tnt &&
			(itrace.pebs ||
			 session_records(query->session)->by_type[PERF_RECORD_SAMPLE]);
	}
	if (!itrace.adds_chains && !select_from_records(query, request, &quality->samples, err))
		return error_wrap(err, "%s", session_name(query->session));
	return !(itrace.pebs || itrace.adds_chains) ||
	       select_beside_trace(query, request, &itrace, quality, err);
}
