#include "decoder/analysis/tracks/runs.h"

#include "base/cleanup.h"
#include "decoder/query/samples.h"

/* As in a timeline, a sample stands for the time up to the next one, unless that is a pause. */
enum { MOST_INTERVALS = 1 << 16, INTERVALS_IN_A_PAUSE = 3 };

bool cpu_runs_add(struct cpu_runs *runs, struct cpu_run run, struct cpu_task task)
{
	struct cpu_task *known = running_threads_insert(&runs->threads, run.thread);

	if (known)
		*known = task;
	return known && vector_push(runs, run);
}

void cpu_runs_deinit(struct cpu_runs *runs)
{
	running_threads_deinit(&runs->threads);
	vector_deinit(runs);
}

bool cpu_run_passes(const struct cpu_run *run, const struct cpu_runs *runs,
		    const struct cpu_runs *others, const struct filter *filter)
{
	const struct cpu_task *task = running_threads_find(&runs->threads, run->thread);

	return filter_passes_cpu(filter, run->cpu) &&
	       filter_passes_task(filter, task->pid, task->tid, task->comm) &&
	       !(others && running_threads_find(&others->threads, run->thread));
}

DEFINE_U64_MAP(latest_switches, const struct switch_entry *);
DEFINE_U64_MAP(latest_runs, size_t); /* by thread: 1 more than an index */

struct run_reader {
	struct cpu_runs *runs;
	const struct session *session;
	struct time_window span;
	struct latest_switches switches;
	struct latest_runs latest;
	VECTOR(uint64_t) intervals;
};

static void run_reader_deinit(struct run_reader *reader)
{
	latest_switches_deinit(&reader->switches);
	latest_runs_deinit(&reader->latest);
	vector_deinit(&reader->intervals);
}

static bool add_task(struct run_reader *reader, struct task_id id, int32_t cpu, uint64_t start,
		     uint64_t end)
{
	struct task task = machine_task(session_machine(reader->session), id.pid, id.tid, end);
	struct time_window span = reader->span;

	if (span.last && (end < span.first || start > span.last))
		return true;
	start = CLAMP(start, span.first, span.last);
	return cpu_runs_add(reader->runs,
			    (struct cpu_run){ start, CLAMP(MIN(end, task.exited), start, span.last),
					      thread_number(&task, cpu), cpu },
			    (struct cpu_task){ cpu, task.pid, task.tid, task.comm });
}

static bool end_run(struct run_reader *reader, const struct switch_entry *in, int32_t cpu,
		    uint64_t start, uint64_t end)
{
	const struct task *task =
		machine_find_task(session_machine(reader->session), in->pid, in->tid, end);

	/* The records of a CPU also name tasks that were not recorded, and so have no name. */
	return in->tid <= TID_IDLE || !task || !task->comm ||
	       add_task(reader, (struct task_id){ in->pid, in->tid }, cpu, start, end);
}

static bool read_switches(struct run_reader *reader, int32_t cpu)
{
	struct switch_timeline timeline =
		switches_on_cpu(machine_switches(session_machine(reader->session)), cpu);

	latest_switches_clear(&reader->switches);
	for (size_t i = 0; i < timeline.count; i++) {
		const struct switch_entry *entry = &timeline.items[i];
		/* Where records name no CPU, several tasks run at once. */
		const struct switch_entry **latest = latest_switches_insert(
			&reader->switches, cpu < 0 ? (uint32_t)entry->tid : 0);

		if (!latest)
			return false;

		const struct switch_entry *in = *latest;
		bool is_running = in && in->kind != SWITCH_OUT;

		if (is_running && in->tid == entry->tid && entry->kind != SWITCH_OUT)
			continue;
		*latest = entry;
		if ((is_running && !end_run(reader, in, cpu, in->time, entry->time)) ||
		    (!in && entry->kind == SWITCH_OUT &&
		     !end_run(reader, entry, cpu, 0, entry->time)))
			return false;
	}
	map_for_each(last, &reader->switches)
		if (last->value->kind != SWITCH_OUT &&
		    !end_run(reader, last->value, cpu, last->value->time, END_OF_TIME))
			return false;
	return true;
}

static bool read_buffers(struct run_reader *reader, const struct trace *trace)
{
	vector_for_each(queue, &trace->queues) {
		const struct trace_range *range = queue->ranges.items;

		if (queue->ranges.count &&
		    !add_task(reader, (struct task_id){ range->pid, range->tid }, queue->cpu, 0,
			      END_OF_TIME))
			return false;
	}
	return true;
}

/* Each sample first gets a run of its own, which lasts until its thread's next. */
static bool add_sample(void *context, const struct sample *sample, struct error *err)
{
	struct run_reader *reader = context;
	const struct task *task = sample->task;
	struct cpu_run run = { sample->time, END_OF_TIME, thread_number(task, sample->cpu),
			       sample->cpu };
	size_t *latest = latest_runs_insert(&reader->latest, run.thread);

	if (!latest)
		return error_no_memory(err);
	if (*latest) {
		struct cpu_run *before = &reader->runs->items[*latest - 1];

		before->end = run.start = MAX(run.start, before->start);
		if (run.start > before->start && reader->intervals.count < MOST_INTERVALS &&
		    !vector_push(&reader->intervals, run.start - before->start))
			return error_no_memory(err);
	}
	*latest = reader->runs->count + 1;
	return cpu_runs_add(reader->runs, run,
			    (struct cpu_task){ sample->cpu, task->pid, task->tid, task->comm }) ||
	       error_no_memory(err);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void join_samples(struct run_reader *reader)
{
	struct cpu_runs *runs = reader->runs;
	size_t kept = 0;

	vector_sort(&reader->intervals, by_value);

	uint64_t usual =
		reader->intervals.count ? reader->intervals.items[reader->intervals.count / 2] : 1;

	map_for_each(entry, &reader->latest)
		entry->value = 0;
	vector_for_each(run, runs) {
		size_t *latest = latest_runs_find(&reader->latest, run->thread);
		struct cpu_run *before = *latest ? &runs->items[*latest - 1] : NULL;

		if ((run->end - run->start) / INTERVALS_IN_A_PAUSE >= usual)
			run->end = add_saturating(run->start, usual);
		if (before && before->end == run->start && before->cpu == run->cpu) {
			before->end = run->end;
		} else {
			runs->items[kept++] = *run;
			*latest = kept;
		}
	}
	runs->count = kept;
}

static bool read_runs(struct run_reader *reader, struct query *query, struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	AUTO(quality_deinit) struct quality quality = { query };

	for (int32_t cpu = -1; cpu < MOST_CPUS; cpu++)
		if (!read_switches(reader, cpu))
			return error_no_memory(err);
	if (reader->runs->count)
		return true;
	if (trace)
		return read_buffers(reader, trace) || error_no_memory(err);
	if (!query_samples(query,
			   &(struct sample_request){ .sink.samples = { add_sample, reader } },
			   &quality, err))
		return false;
	join_samples(reader);
	return true;
}

bool cpu_runs_read(struct cpu_runs *runs, const struct query *query, struct error *err)
{
	struct query whole = { query->session, &(struct filter){}, .progress = query->progress };
	AUTO(run_reader_deinit)
	struct run_reader reader = { runs, query->session, session_time_span(query->session) };

	if (read_runs(&reader, &whole, err))
		return true;
	cpu_runs_deinit(runs);
	return false;
}
