/*
 * The slices of a sampled event. A frame lasts while the samples of its thread go on showing it. A
 * sample stands for the time up to the next one or, before a pause, for the usual interval.
 */
#include "base/cleanup.h"
#include "decoder/analysis/timeline/slices.h"
#include "decoder/image/dwarf/inlined.h"
#include "decoder/query/samples.h"
#include "decoder/stacks/call_stack.h"

enum { MOST_INTERVALS = 1 << 16, INTERVALS_IN_A_PAUSE = 3 };

struct sampled_thread {
	uint32_t number; /* counts from 1 */
	uint64_t latest; /* the time of its latest sample, or 0 */
};

DEFINE_U64_MAP(sampled_threads, struct sampled_thread);

struct slicer {
	struct slice_set *set;
	const struct filter *filter;
	const struct perf_event *event;
	struct sampled_threads threads;
	VECTOR(uint64_t) intervals; /* the first few */
	uint64_t usual_interval;
	bool lacks_times;
};

static void slicer_deinit(struct slicer *slicer)
{
	sampled_threads_deinit(&slicer->threads);
	vector_deinit(&slicer->intervals);
}

static bool is_wanted(struct slicer *slicer, const struct sample *sample)
{
	if (slicer->event && sample->event != slicer->event)
		slicer->set->other_event = sample->event->name;
	return sample->has_time && sample->event == slicer->event;
}

/* Begins afresh at a sample of an event that comes earlier in the file. */
static void choose_event(struct slicer *slicer, const struct sample *sample)
{
	slicer->lacks_times |= !sample->has_time;
	if (!sample->has_time || (slicer->event && slicer->event->index <= sample->event->index))
		return;
	slicer->event = sample->event;
	slicer->intervals.count = 0;
	map_for_each(entry, &slicer->threads)
		entry->value.latest = 0;
}

/* NULL if memory ran out. */
static struct sampled_thread *thread_of(struct slicer *slicer, const struct sample *sample)
{
	struct sampled_thread *thread =
		sampled_threads_insert(&slicer->threads, thread_number(sample->task, sample->cpu));

	if (thread && !thread->number)
		thread->number = (uint32_t)slicer->threads.entries.count;
	return thread && vector_extend_to(&slicer->set->threads, thread->number) ? thread : NULL;
}

static bool note_interval(void *context, const struct sample *sample, struct error *err)
{
	struct slicer *slicer = context;

	choose_event(slicer, sample);
	if (!is_wanted(slicer, sample) || slicer->intervals.count == MOST_INTERVALS)
		return true;

	struct sampled_thread *thread = thread_of(slicer, sample);

	if (!thread || (thread->latest && sample->time > thread->latest &&
			!vector_push(&slicer->intervals, sample->time - thread->latest)))
		return error_no_memory(err);
	thread->latest = sample->time;
	return true;
}

static bool end_down_to(struct slice_set *set, struct slice_thread *thread, size_t depth,
			uint64_t time)
{
	while (thread->pending.count > depth)
		if (!slice_end(set, thread, time))
			return false;
	return true;
}

/* A sample while its frames are being compared with the open slices. */
struct stack_walk {
	struct slicer *slicer;
	struct slice_thread *thread;
	uint64_t now;
	size_t depth;
	bool is_inferred;
};

static bool follow_function(struct stack_walk *walk, const struct function *function)
{
	const struct filter *filter = walk->slicer->filter;
	struct slice_set *set = walk->slicer->set;
	struct slice_thread *thread = walk->thread;

	if ((function ? !filter_passes_function(filter, function)
		      : !filter_passes_dso(filter, NULL) || !name_set_is_empty(&filter->symbols)) ||
	    !own_functions_has(&set->own, function))
		return true;
	if ((walk->depth == thread->pending.count ||
	     thread->pending.items[walk->depth].function != function) &&
	    (!end_down_to(set, thread, walk->depth, walk->now) ||
	     !slice_begin(
		     set, thread,
		     (struct slice){ walk->now, .function = function, .kind = SLICE_SAMPLED })))
		return false;
	thread->pending.items[walk->depth++].is_inferred |= walk->is_inferred;
	return true;
}

static bool follow_inlined(struct stack_walk *walk, const struct inlined_call *call)
{
	return !call ||
	       (follow_inlined(walk, call->caller) && follow_function(walk, call->function));
}

static bool follow_stack(struct slicer *slicer, struct slice_thread *thread,
			 const struct sample *sample, uint64_t now)
{
	const struct frame leaf = { sample->ip };
	size_t count = sample->stack ? sample->stack->count : 0;
	struct stack_walk walk = { slicer, thread, now };

	for (size_t i = MIN(MAX(count, 1), MOST_FRAMES); i--;) {
		const struct frame *frame = i ? &sample->stack->frames[i] : &leaf;
		struct image *image = frame->place.image;
		uint64_t offset = frame_offset(frame);

		walk.is_inferred = frame_is_inferred(frame);
		if (!follow_function(&walk, image ? image_function_at(image, offset) : NULL) ||
		    (image && slicer->set->inlines &&
		     !follow_inlined(&walk, image_inlined_call_at(image, offset))))
			return false;
	}
	return end_down_to(slicer->set, thread, walk.depth, now);
}

static bool end_before_pause(struct slicer *slicer, const struct sampled_thread *thread)
{
	return end_down_to(slicer->set, &slicer->set->threads.items[thread->number - 1], 0,
			   add_saturating(thread->latest, slicer->usual_interval));
}

static bool add_sample(void *context, const struct sample *sample, struct error *err)
{
	struct slicer *slicer = context;

	if (!is_wanted(slicer, sample))
		return true;

	struct sampled_thread *sampled = thread_of(slicer, sample);

	if (!sampled)
		return error_no_memory(err);

	struct slice_thread *thread = &slicer->set->threads.items[sampled->number - 1];
	uint64_t now = MAX(sample->time, sampled->latest);
	const struct task *task = sample->task;

	if ((now - sampled->latest) / INTERVALS_IN_A_PAUSE >= slicer->usual_interval &&
	    !end_before_pause(slicer, sampled))
		return error_no_memory(err);
	sampled->latest = now;
	thread->id = thread_id_of(task, sample->cpu);
	thread->cpu_task = (struct cpu_task){ sample->cpu, task->pid, task->tid, task->comm };
	binary_uses_note_samples(&slicer->set->quality.binaries, sample->ip, 1);
	binary_uses_note_callers(&slicer->set->quality.binaries, sample, NULL);
	quality_note_stack(&slicer->set->quality, sample);
	return follow_stack(slicer, thread, sample, now) || error_no_memory(err);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool slices_add_samples(struct slice_set *set, struct query *query, struct error *err)
{
	AUTO(slicer_deinit) struct slicer slicer = { set, query->filter };
	AUTO(quality_deinit) struct quality first_pass = { query };

	if (!query_samples(query,
			   &(struct sample_request){ .sink.samples = { note_interval, &slicer } },
			   &first_pass, err))
		return false;
	if (!slicer.event && slicer.lacks_times)
		return error_set(err, ERROR_NO_DATA,
				 "%s: the samples have no times; record with -T",
				 session_name(query->session));
	set->event = slicer.event ? slicer.event->name : NULL;
	vector_sort(&slicer.intervals, by_value);
	slicer.usual_interval =
		slicer.intervals.count ? slicer.intervals.items[slicer.intervals.count / 2] : 1;
	map_for_each(entry, &slicer.threads)
		entry->value.latest = 0;
	if (!query_samples(query,
			   &(struct sample_request){ { .stacks = STACKS_REPAIRED },
						     { { add_sample, &slicer } } },
			   &set->quality, err))
		return false;
	map_for_each(entry, &slicer.threads)
		if (!end_before_pause(&slicer, &entry->value))
			return error_no_memory(err);
	return true;
}
