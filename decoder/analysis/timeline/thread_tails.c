#include "decoder/analysis/timeline/thread_tails.h"

#include "base/cleanup.h"

enum {
	FIRST_REACH_NS = 100 * 1000,
	GROWTH = 16,
	/* A switch happens a moment before or after its record. */
	SWITCH_MARGIN_NS = 100 * 1000,
};

static uint64_t start_of(const struct thread_tail *tail)
{
	return tail->anchor - MIN(tail->reach, tail->anchor);
}

/* A task ran from `since` to `until`, at the most. */
static bool note_task_run(struct thread_tails *tails, const struct task *task, int32_t cpu,
			  uint64_t since, uint64_t until)
{
	if (!filter_passes_task(tails->filter, task->pid, task->tid, task->comm))
		return true;

	struct thread_run run = { thread_number(task, cpu),
				  { since - MIN(since, SWITCH_MARGIN_NS),
				    add_saturating(until, SWITCH_MARGIN_NS) } };
	struct thread_tail *tail = tail_map_insert(&tails->threads, run.thread);

	if (!tail || !vector_push(&tails->runs, run))
		return false;
	tail->first_seen = tail->reach ? MIN(tail->first_seen, since) : since;
	tail->reach = FIRST_REACH_NS;
	tail->anchor = MAX(tail->anchor, MIN(until, task->exited));
	return true;
}

/* The same for a tid, which may pass to another thread without a switch being recorded. */
static bool note_run(struct thread_tails *tails, const struct query *query, struct task_id id,
		     int32_t cpu, uint64_t since, uint64_t until)
{
	struct task task;

	if (id.tid == TID_IDLE && !session_trace(query->session)->settings.traces_kernel)
		return true;
	do {
		task = machine_task(session_machine(query->session), id.pid, id.tid, since);
		if (!note_task_run(tails, &task, cpu, since, MIN(until, task.until)))
			return false;
		since = task.until;
	} while (since < until);
	return true;
}

static bool note_runs_on(struct thread_tails *tails, const struct query *query, int32_t cpu)
{
	struct switch_timeline timeline =
		switches_on_cpu(machine_switches(session_machine(query->session)), cpu);

	for (size_t i = 0; i < timeline.count; i++) {
		const struct switch_entry *entry = &timeline.items[i];
		uint64_t until = i + 1 < timeline.count ? entry[1].time : END_OF_TIME;

		if (entry->kind != SWITCH_OUT &&
		    !note_run(tails, query, (struct task_id){ entry->pid, entry->tid }, cpu,
			      entry->time, MAX(until, 1)))
			return false;
	}
	return true;
}

/* Before the first record of its CPU, or without any, a queue belongs to whom it names. */
static bool note_runs(struct thread_tails *tails, const struct query *query)
{
	const struct switches *switches = machine_switches(session_machine(query->session));
	uint64_t last = session_span_with_sideband(query->session).last;

	vector_for_each(queue, &session_trace(query->session)->queues) {
		struct switch_timeline timeline = { 0 };

		if (!filter_passes_cpu(tails->filter, queue->cpu))
			continue;
		if (queue->cpu >= 0) {
			timeline = switches_on_cpu(switches, queue->cpu);
			if (!note_runs_on(tails, query, queue->cpu))
				return false;
		}
		vector_for_each(range, &queue->ranges)
			if (!note_run(tails, query, (struct task_id){ range->pid, range->tid },
				      queue->cpu, 0,
				      timeline.count ? MAX(timeline.items[0].time, 1)
						     : END_OF_TIME))
				return false;
	}
	map_for_each(entry, &tails->threads)
		entry->value.anchor = MIN(entry->value.anchor, last);
	return true;
}

static bool make_windows(struct thread_tails *tails, struct error *err)
{
	AUTO(time_filter_deinit) struct time_filter wishes = { 0 };

	map_for_each(entry, &tails->threads)
		entry->value.samples = 0;
	vector_for_each(run, &tails->runs) {
		uint64_t start = start_of(tail_map_find(&tails->threads, run->thread));
		struct time_request wish = { MAX(start, run->time.first), run->time.last };

		if (wish.start <= wish.stop && !vector_push(&wishes, wish))
			return error_no_memory(err);
	}
	time_windows_deinit(&tails->windows);
	return time_windows_init(&tails->windows, &wishes, (struct time_window){ 0 }, 0, err);
}

/* NULL at a time that only another thread's window holds. */
static struct thread_tail *tail_at(const struct thread_tails *tails, uint64_t thread, uint64_t time)
{
	struct thread_tail *tail = tail_map_find(&tails->threads, thread);

	return tail && time >= start_of(tail) ? tail : NULL;
}

static uint64_t thread_of_run(const struct sample_run *run)
{
	return thread_number(run->header.task, run->header.cpu);
}

/* How many of a run's samples pass a test that does not look at their code. */
static uint64_t count_passing(const struct thread_tails *tails, const struct sample_run *run)
{
	static const enum traced_kind kinds[] = { TRACED_BRANCH, TRACED_INSTRUCTION };
	const struct synth_config *config = &tails->config;
	struct traced_sample traced;
	uint64_t count = 0;

	traced_sample_init(&traced, config, &run->header, (struct place){ 0 });
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		traced_sample_set_kind(&traced, config, kinds[i]);
		if (traced.sample.event && tails->test.passes(tails->test.context, &traced.sample))
			count += sample_run_count(config, run, kinds[i]);
	}
	return count;
}

static bool add_samples(struct thread_tails *tails, uint64_t thread, uint64_t time, uint64_t count,
			struct error *err)
{
	/* A thread that no run was noted for counts from the start of time. */
	if (count && !tail_map_insert(&tails->threads, thread))
		return error_no_memory(err);

	struct thread_tail *tail = tail_at(tails, thread, time);

	if (tail)
		tail->samples += count;
	return true;
}

static bool count_sample(void *context, const struct sample *sample, struct error *err)
{
	struct thread_tails *tails = context;

	return add_samples(tails, thread_number(sample->task, sample->cpu), sample->time,
			   sample->trace && tails->test.passes(tails->test.context, sample), err);
}

static bool count_run(void *context, const struct sample_run *run, struct error *err)
{
	struct thread_tails *tails = context;

	if (tails->test.looks_at_code)
		return sample_run_expand(&tails->config, run,
					 (struct sample_sink){ count_sample, tails }, err);
	return add_samples(tails, thread_of_run(run), run->header.time, count_passing(tails, run),
			   err);
}

static bool take_census(struct thread_tails *tails, struct query *query, struct error *err)
{
	AUTO(quality_deinit) struct quality quality = { query };
	struct sample_request request = { .sink = { { count_sample, tails }, count_run },
					  .lists_all = true,
					  .traced = { &tails->config, &tails->windows } };

	return query_samples(query, &request, &quality, err);
}

/* False if no window has grown. */
static bool widen(struct thread_tails *tails, uint64_t first_time)
{
	bool has_grown = false;

	map_for_each(entry, &tails->threads) {
		struct thread_tail *tail = &entry->value;
		uint64_t earliest = MAX(tail->first_seen, first_time);

		if (tail->samples >= tails->wanted || start_of(tail) < MAX(earliest, 1))
			continue;
		tail->reach = tail->reach > UINT64_MAX / GROWTH ? UINT64_MAX : tail->reach * GROWTH;
		has_grown = true;
	}
	return has_grown;
}

bool thread_tails_init(struct thread_tails *tails, struct query *query,
		       const struct synth_config *config, struct sample_test test, uint64_t wanted,
		       struct error *err)
{
	uint64_t first_time = session_span_with_sideband(query->session).first;
	struct itrace *itrace = &tails->config.itrace;

	*tails = (struct thread_tails){
		.filter = query->filter, .config = *config, .test = test, .wanted = wanted
	};
	tails->config.wants_interrupted = false;
	itrace->chains = itrace->adds_chains = false;
	itrace->last_branches = itrace->adds_last_branches = false;
	/* Without times there is no way to the end but through all the rest. */
	if (!config->trace->settings.timed)
		return take_census(tails, query, err);
	if (!note_runs(tails, query))
		return error_no_memory(err);
	do {
		if (!make_windows(tails, err) || !take_census(tails, query, err))
			return false;
	} while (widen(tails, first_time));
	return true;
}

void thread_tails_deinit(struct thread_tails *tails)
{
	time_windows_deinit(&tails->windows);
	tail_map_deinit(&tails->threads);
	vector_deinit(&tails->runs);
}

bool thread_tails_hold(struct thread_tails *tails, const struct sample *sample)
{
	struct thread_tail *tail =
		tail_at(tails, thread_number(sample->task, sample->cpu), sample->time);

	return tail && tail->samples && tail->samples-- <= tails->wanted;
}

bool thread_tails_pass_over(struct thread_tails *tails, const struct sample_run *run)
{
	struct thread_tail *tail = tail_at(tails, thread_of_run(run), run->header.time);

	if (!tail || tails->test.looks_at_code)
		return !tail;

	uint64_t count = count_passing(tails, run);

	if (tail->samples < add_saturating(count, tails->wanted))
		return false;
	tail->samples -= count;
	return true;
}

bool thread_tails_have_begun(const struct thread_tails *tails, uint64_t thread)
{
	const struct thread_tail *tail = tail_map_find(&tails->threads, thread);

	return tail && tail->samples < tails->wanted;
}
