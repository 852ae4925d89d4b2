/* The slices of a trace without branches: its PTWRITEs, and the gaps between them. */
#include "base/cleanup.h"
#include "decoder/analysis/timeline/slices.h"
#include "decoder/query/samples.h"

DEFINE_U64_MAP(thread_places, size_t); /* in the set, counted from 1 */

struct slicer {
	struct slice_set *set;
	const struct query *query;
	struct thread_places threads;
};

static void slicer_deinit(struct slicer *slicer)
{
	thread_places_deinit(&slicer->threads);
}

static bool add_mark(struct slice_set *set, size_t place, struct slice mark, struct error *err)
{
	struct slice_thread *thread = &set->threads.items[place - 1];

	return (slice_begin(set, thread, mark) && slice_end(set, thread, mark.start)) ||
	       error_no_memory(err);
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct slicer *slicer = context;
	struct slice_set *set = slicer->set;
	const struct task *task = sample->task;

	if (!query_passes_sample(slicer->query, sample))
		return true;
	if (!sample->trace) {
		if (!set->other_event && query_wants_event(slicer->query, sample->event))
			set->other_event = sample->event->name;
		return true;
	}

	struct slice mark = { sample->time, .kind = SLICE_PTWRITE,
			      .value = sample->trace->payload };
	size_t *place = thread_places_insert(&slicer->threads, thread_number(task, sample->cpu));

	if (!place || (!*place && !vector_append(&set->threads)))
		return error_no_memory(err);
	if (!*place)
		*place = set->threads.count;
	set->threads.items[*place - 1].id = thread_id_of(task, sample->cpu);
	set->threads.items[*place - 1].cpu_task =
		(struct cpu_task){ sample->cpu, task->pid, task->tid, task->comm };
	return add_mark(set, *place, mark, err);
}

/* A thread that has written nothing has no track to show a gap in. */
static bool take_gap(void *context, const struct sample_gap *found, struct error *err)
{
	struct slicer *slicer = context;
	const struct trace_gap *gap = &found->gap;
	const size_t *place = thread_places_find(&slicer->threads, found->thread);

	if (!place || !gap->time || !filter_passes_cpu(slicer->query->filter, gap->cpu))
		return true;
	return add_mark(slicer->set, *place,
			(struct slice){ gap->time, .kind = SLICE_GAP, .cause = gap->cause }, err);
}

bool slices_add_ptwrites(struct slice_set *set, struct query *query, struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	const struct perf_event *event = trace->settings.event;

	if (!event || !trace_settings_clock(&trace->settings) ||
	    !filter_passes_event(query->filter, event->name))
		return true;

	const struct itrace itrace = { .ptwrites = true, .errors = true };
	AUTO(slicer_deinit) struct slicer slicer = { set, query };
	AUTO(synth_config_deinit) struct synth_config config;
	struct sample_request request = { .sink = { { take, &slicer }, .take_gap = take_gap },
					  .lists_all = true,
					  .traced = { &config, &query->windows } };

	set->event = event->name;
	return synth_config_init(&config, trace, &itrace, err) &&
	       query_samples(query, &request, &set->quality, err);
}
