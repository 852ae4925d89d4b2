#include "decoder/analysis/endings.h"

#include "base/cleanup.h"

enum {
	FIRST_REACH_NS = 100 * 1000,
	GROWTH = 16,
	/* A switch happens a moment before or after its record. */
	SWITCH_MARGIN_NS = 100 * 1000,
};

static uint64_t start_of(const struct ending *ending)
{
	return ending->anchor - MIN(ending->reach, ending->anchor);
}

/* A task ran from `since` to `until`, at the most. */
static bool note_task_run(struct endings *endings, const struct task *task, int32_t cpu,
			  uint64_t since, uint64_t until)
{
	if (!filter_passes_task(endings->filter, task->pid, task->tid, task->comm))
		return true;

	struct thread_run run = { thread_number(task, cpu),
				  { since - MIN(since, SWITCH_MARGIN_NS),
				    add_saturating(until, SWITCH_MARGIN_NS) } };
	struct ending *ending = ending_map_insert(&endings->threads, run.thread);

	if (!ending || !vector_push(&endings->runs, run))
		return false;
	ending->first_seen = ending->reach ? MIN(ending->first_seen, since) : since;
	ending->reach = FIRST_REACH_NS;
	ending->anchor = MAX(ending->anchor, MIN(until, task->exited));
	return true;
}

/* The same for a tid, which may pass to another thread without a switch being recorded. */
static bool note_run(struct endings *endings, const struct session *session, struct task_id id,
		     int32_t cpu, uint64_t since, uint64_t until)
{
	struct task task;

	if (id.tid == TID_IDLE && !session_trace(session)->settings.traces_kernel)
		return true;
	do {
		task = machine_task(session_machine(session), id.pid, id.tid, since);
		if (!note_task_run(endings, &task, cpu, since, MIN(until, task.until)))
			return false;
		since = task.until;
	} while (since < until);
	return true;
}

static bool note_runs_on(struct endings *endings, const struct session *session, int32_t cpu)
{
	struct switch_timeline timeline =
		switches_on_cpu(machine_switches(session_machine(session)), cpu);

	for (size_t i = 0; i < timeline.count; i++) {
		const struct switch_entry *entry = &timeline.items[i];
		uint64_t until = i + 1 < timeline.count ? entry[1].time : END_OF_TIME;

		if (entry->kind != SWITCH_OUT &&
		    !note_run(endings, session, (struct task_id){ entry->pid, entry->tid }, cpu,
			      entry->time, MAX(until, 1)))
			return false;
	}
	return true;
}

/* Before the first record of its CPU, or without any, a queue belongs to whom it names. */
static bool note_runs(struct endings *endings, const struct session *session)
{
	const struct switches *switches = machine_switches(session_machine(session));
	uint64_t last = session_span_with_sideband(session).last;

	vector_for_each(queue, &session_trace(session)->queues) {
		struct switch_timeline timeline = { 0 };

		if (!filter_passes_cpu(endings->filter, queue->cpu))
			continue;
		if (queue->cpu >= 0) {
			timeline = switches_on_cpu(switches, queue->cpu);
			if (!note_runs_on(endings, session, queue->cpu))
				return false;
		}
		vector_for_each(stretch, &queue->stretches)
			if (!note_run(endings, session,
				      (struct task_id){ stretch->pid, stretch->tid }, queue->cpu, 0,
				      timeline.count ? MAX(timeline.items[0].time, 1)
						     : END_OF_TIME))
				return false;
	}
	map_for_each(entry, &endings->threads)
		entry->value.anchor = MIN(entry->value.anchor, last);
	return true;
}

static bool make_windows(struct endings *endings, struct error *err)
{
	AUTO(time_filter_deinit) struct time_filter wishes = { 0 };

	map_for_each(entry, &endings->threads)
		entry->value.samples = 0;
	vector_for_each(run, &endings->runs) {
		uint64_t start = start_of(ending_map_find(&endings->threads, run->thread));
		struct time_request wish = { MAX(start, run->time.first), run->time.last };

		if (wish.start <= wish.stop && !vector_push(&wishes, wish))
			return error_no_memory(err);
	}
	time_windows_deinit(&endings->windows);
	return time_windows_init(&endings->windows, &wishes, (struct time_window){ 0 }, err);
}

/* NULL at a time that only another thread's window holds. */
static struct ending *ending_at(const struct endings *endings, uint64_t thread, uint64_t time)
{
	struct ending *ending = ending_map_find(&endings->threads, thread);

	return ending && time >= start_of(ending) ? ending : NULL;
}

static uint64_t thread_of_span(const struct sample_span *span)
{
	return thread_number(span->occasion.task, span->occasion.cpu);
}

/* How many of a span's samples pass a test that does not look at their code. */
static uint64_t count_passing(const struct endings *endings, const struct sample_span *span)
{
	static const enum traced_kind kinds[] = { TRACED_BRANCH, TRACED_INSTRUCTION };
	const struct recipe *recipe = &endings->recipe;
	struct traced_sample traced;
	uint64_t count = 0;

	traced_sample_init(&traced, recipe, &span->occasion, (struct place){ 0 });
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		traced_sample_set_kind(&traced, recipe, kinds[i]);
		if (traced.sample.event &&
		    endings->test.passes(endings->test.context, &traced.sample))
			count += span_count(recipe, span, kinds[i]);
	}
	return count;
}

static bool add_samples(struct endings *endings, uint64_t thread, uint64_t time, uint64_t count,
			struct error *err)
{
	/* A thread that no run was noted for counts from the start of time. */
	if (count && !ending_map_insert(&endings->threads, thread))
		return error_no_memory(err);

	struct ending *ending = ending_at(endings, thread, time);

	if (ending)
		ending->samples += count;
	return true;
}

static bool count_sample(void *context, const struct sample *sample, struct error *err)
{
	struct endings *endings = context;

	return add_samples(endings, thread_number(sample->task, sample->cpu), sample->time,
			   sample->trace && endings->test.passes(endings->test.context, sample),
			   err);
}

static bool count_span(void *context, const struct sample_span *span, struct error *err)
{
	struct endings *endings = context;

	if (endings->test.looks_at_code)
		return span_expand(&endings->recipe, span,
				   (struct sample_sink){ count_sample, endings }, err);
	return add_samples(endings, thread_of_span(span), span->occasion.time,
			   count_passing(endings, span), err);
}

static bool take_census(struct endings *endings, struct session *session, struct error *err)
{
	AUTO(quality_deinit) struct quality quality = { session };
	struct stream_options options = { .traced = { &endings->recipe, &endings->windows } };
	struct stream_sink sink = { { { count_sample, endings }, count_span } };

	return sample_stream_run(session, &options, sink, &quality, err);
}

/* False if no window has grown. */
static bool widen(struct endings *endings, uint64_t first_time)
{
	bool has_grown = false;

	map_for_each(entry, &endings->threads) {
		struct ending *ending = &entry->value;
		uint64_t earliest = MAX(ending->first_seen, first_time);

		if (ending->samples >= endings->wanted || start_of(ending) < MAX(earliest, 1))
			continue;
		ending->reach =
			ending->reach > UINT64_MAX / GROWTH ? UINT64_MAX : ending->reach * GROWTH;
		has_grown = true;
	}
	return has_grown;
}

bool endings_init(struct endings *endings, struct session *session, const struct recipe *recipe,
		  struct sample_test test, uint64_t wanted, struct error *err)
{
	uint64_t first_time = session_span_with_sideband(session).first;
	struct itrace *itrace = &endings->recipe.itrace;

	*endings = (struct endings){
		.filter = session_filter(session), .recipe = *recipe, .test = test, .wanted = wanted
	};
	itrace->chains = itrace->adds_chains = false;
	itrace->last_branches = itrace->adds_last_branches = false;
	/* Without times there is no way to the end but through all the rest. */
	if (!recipe->trace->settings.timed)
		return take_census(endings, session, err);
	if (!note_runs(endings, session))
		return error_no_memory(err);
	do {
		if (!make_windows(endings, err) || !take_census(endings, session, err))
			return false;
	} while (widen(endings, first_time));
	return true;
}

void endings_deinit(struct endings *endings)
{
	time_windows_deinit(&endings->windows);
	ending_map_deinit(&endings->threads);
	vector_deinit(&endings->runs);
}

bool endings_hold(struct endings *endings, const struct sample *sample)
{
	struct ending *ending =
		ending_at(endings, thread_number(sample->task, sample->cpu), sample->time);

	return ending && ending->samples && ending->samples-- <= endings->wanted;
}

bool endings_pass_over(struct endings *endings, const struct sample_span *span)
{
	struct ending *ending = ending_at(endings, thread_of_span(span), span->occasion.time);

	if (!ending || endings->test.looks_at_code)
		return !ending;

	uint64_t count = count_passing(endings, span);

	if (ending->samples < add_saturating(count, endings->wanted))
		return false;
	ending->samples -= count;
	return true;
}

bool endings_have_begun(const struct endings *endings, uint64_t thread)
{
	const struct ending *ending = ending_map_find(&endings->threads, thread);

	return ending && ending->samples < endings->wanted;
}
