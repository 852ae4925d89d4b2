#include "decoder/analysis/calltree/sampled_waits.h"

#include "base/string.h"
#include "decoder/query/samples.h"

/* In nanoseconds: the most by which a switch record follows the sample of that switch. */
enum { RECORD_SLACK = 1000000 };

static bool samples_switches(const struct perf_event *event)
{
	enum { CONTEXT_SWITCHES = 3 };

	return (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == CONTEXT_SWITCHES) ||
	       starts_with(event->name, "sched:sched_switch");
}

struct wait_events wait_events_of(const struct query *query)
{
	const struct perf_file *file = session_file(query->session);
	struct wait_events events = { 0 };

	for (size_t i = 0; file && i < file->events.count; i++) {
		const struct perf_event *event = &file->events.items[i];

		events.has_switches |= file->timed && event->attr.context_switch;
		if (perf_event_is_off_cpu(event) || (samples_switches(event) && !events.waits))
			events.waits = event;
		else if (perf_event_is_clock(event) && !events.clock &&
			 query_wants_event(query, event))
			events.clock = event;
	}
	return events;
}

bool sampled_waits_init(struct sampled_waits *waits, struct time_windows *sampled,
			struct error *err)
{
	struct wait_events events = waits->events = wait_events_of(waits->query);
	bool has_waits =
		events.has_switches || (events.waits && perf_event_is_off_cpu(events.waits));

	if (sampled->count && events.waits && samples_switches(events.waits)) {
		waits->lead_up = (struct time_window){ 0, vector_last(sampled)->last };
		*sampled = (struct time_windows){ &waits->lead_up, 1 };
	}
	if (events.clock && has_waits)
		return leaves_init(&waits->leaves, waits->query->session) || error_no_memory(err);
	return error_set(
		err, ERROR_NO_DATA,
		"%s: elapsed time needs %s; record with -e intel_pt//u, or with -g --switch-events -e cpu-clock -e cs/period=1/",
		session_name(waits->query->session),
		events.clock ? "a trace or switch records" : "a trace or samples of a clock");
}

void sampled_waits_deinit(struct sampled_waits *waits)
{
	times_by_tid_deinit(&waits->counted);
}

bool sampled_waits_want(const struct sampled_waits *waits, const struct sample *sample)
{
	return sample->event == waits->events.waits ||
	       (sample->event == waits->events.clock &&
		time_windows_contain(&waits->query->windows, sample->time));
}

static void add_leaf(struct sampled_waits *waits, struct context_key key, uint32_t cpu_task,
		     uint64_t nanoseconds)
{
	key.function = waits->leaves.of[LEAF_OFF_CPU];
	if (nanoseconds)
		context_counts_add(contexts_counts(waits->contexts,
						   contexts_get(waits->contexts, key), cpu_task),
				   &(struct context_counts){ nanoseconds });
}

/* How much of a wait lies in the windows. One that never ends lasts until the last sample. */
static uint64_t length_of(const struct query *query, struct off_cpu_span off,
			  const struct task *task)
{
	uint64_t end = MIN(off.in, task->exited), length = 0;

	if (end == END_OF_TIME)
		end = session_time_span(query->session).last;
	for (uint64_t at = off.out, next; at < end; at = next) {
		next = MIN(time_windows_next_boundary(&query->windows, at), end);
		length += time_windows_contain(&query->windows, at) ? next - at : 0;
	}
	return length;
}

/* Adds the thread's waits that are over by `time` under no stack, and returns the next. */
static struct off_cpu_span catch_up(struct sampled_waits *waits, int32_t tid, uint64_t *counted,
				    uint64_t time)
{
	const struct query *query = waits->query;
	const struct machine *machine = session_machine(query->session);
	struct off_cpu_span off;

	while (off = switches_next_off_cpu(machine_switches(machine), tid, *counted),
	       off.out != END_OF_TIME && off.in <= time && *counted != END_OF_TIME) {
		struct task task = machine_task(machine, -1, tid, off.out ?: off.in);
		struct cpu_task who = { -1, task.pid, tid, task.comm };

		/* A thread waits for its first turn from its fork on. */
		off.out = off.out ?: task.forked ?: off.in;
		add_leaf(waits, (struct context_key){ .parent = ROOT_CONTEXT },
			 contexts_cpu_task(waits->contexts, waits->order, query->filter, who),
			 length_of(query, off, &task));
		*counted = off.in;
	}
	return off;
}

static uint64_t *counted_of(struct sampled_waits *waits, int32_t tid)
{
	uint64_t *counted = times_by_tid_insert(&waits->counted, (uint32_t)tid);

	waits->contexts->failed |= !counted;
	return counted;
}

void sampled_waits_take(struct sampled_waits *waits, const struct sample *sample,
			struct context_key key, uint32_t cpu_task)
{
	if (perf_event_is_off_cpu(sample->event)) {
		add_leaf(waits, key, cpu_task, sample->period);
		return;
	}

	int32_t tid = sample->task->tid;
	uint64_t *counted = tid > TID_IDLE ? counted_of(waits, tid) : NULL;

	if (!counted || *counted > sample->time)
		return;

	struct off_cpu_span off = catch_up(waits, tid, counted, sample->time);

	if (off.out > add_saturating(sample->time, RECORD_SLACK))
		return;
	add_leaf(waits, key, cpu_task, length_of(waits->query, off, sample->task));
	*counted = off.in;
}

void sampled_waits_finish(struct sampled_waits *waits)
{
	const struct switches *switches = machine_switches(session_machine(waits->query->session));
	const struct perf_event *event = waits->events.waits;
	uint64_t *counted;

	if (event && perf_event_is_off_cpu(event))
		return;
	for (size_t i = 0; i < switches_count_tasks(switches); i++) {
		int32_t tid = switches_task_at(switches, i);

		if (tid > TID_IDLE && !progress_hook_is_cancelled(&waits->query->progress) &&
		    (counted = counted_of(waits, tid)))
			catch_up(waits, tid, counted, END_OF_TIME);
	}
}
