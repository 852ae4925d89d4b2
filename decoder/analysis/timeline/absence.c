#include "decoder/analysis/timeline/absence.h"

/* The first time off the CPU in what is left. It starts at `until` or later if there is none. */
static struct off_cpu_span next_off_cpu(const struct absence_parts *parts)
{
	const struct trace *trace = parts->trace;
	struct off_cpu_span off = { END_OF_TIME, END_OF_TIME };

	if (trace->settings.timed)
		off = switches_next_off_cpu(machine_switches(trace->machine),
					    parts->thread->cpu_task.tid, parts->since);
	/* A trace stops without telling the time, so a record may have a later one. */
	if (absence_is_switch(parts->thread))
		return (struct off_cpu_span){ off.out < parts->until ? off.out : parts->since,
					      END_OF_TIME };
	/* It has run since, and the records of its returns are missing. */
	if (off.in == END_OF_TIME && off.out < parts->since)
		off.out = END_OF_TIME;
	return off;
}

bool absence_next_part(struct absence_parts *parts, struct absence_part *part)
{
	if (parts->since >= parts->until)
		return false;

	struct off_cpu_span off = next_off_cpu(parts);
	bool is_off_cpu = off.out <= parts->since;

	*part = (struct absence_part){ parts->since,
				       MIN(is_off_cpu ? off.in : off.out, parts->until),
				       is_off_cpu };
	parts->since = part->until;
	return true;
}

void absence_begin_last(struct tracked_thread *thread)
{
	struct call_stack *stack = &thread->stack;
	struct code_point again = { .address = stack->setup->switch_in.address
						       ?: stack->setup->kernel_start };

	if (stack->absence)
		call_stack_prepare(stack, &again);
	else
		thread->now = MAX(thread->now, thread->cursor->ticks);
}

/* A new name or an exec begins another identity, and only the last has the exit. */
static uint64_t time_of_exit(const struct machine *machine, struct task task)
{
	while (task.exited == END_OF_TIME && task.until != END_OF_TIME) {
		struct task next = machine_task(machine, task.pid, task.tid, task.until);

		if (next.tid_generation != task.tid_generation || next.until <= task.until)
			return task.until;
		task = next;
	}
	return task.exited;
}

/* When the thread got the CPU that it has `now`: 0 if it always had it, and `now` if unknown. */
static uint64_t start_of_run(const struct trace *trace, int32_t tid, uint64_t now)
{
	const struct switches *switches = machine_switches(trace->machine);
	size_t count;
	const uint64_t *ins = switches_into_task(switches, tid, &count);
	size_t next = PARTITION_POINT(i, count, ins[i] <= now);

	if (trace->settings.switches == SWITCHES_NONE ||
	    switches_next_off_cpu(switches, tid, now).out <= now)
		return now;
	return next ? ins[next - 1] : 0;
}

struct time_window thread_lifetime(const struct session *session,
				   const struct tracked_thread *thread)
{
	const struct trace *trace = session_trace(session);
	uint64_t now = tsc_to_ns(&trace->settings.conversion, thread->now);

	if (!trace->settings.timed || thread->cpu_task.tid <= TID_IDLE)
		return (struct time_window){ now, now };

	struct task task = machine_task(trace->machine, thread->cpu_task.pid, thread->cpu_task.tid,
					tsc_to_latest_ns(&trace->settings.conversion, thread->now));
	struct time_window span = session_time_span(session);

	/* Other records go on long after the last snapshot. */
	if (!trace->settings.snapshots)
		span.last = session_span_with_sideband(session).last;
	return (struct time_window){
		MIN(MAX(task.forked ?: start_of_run(trace, task.tid, now), span.first), now),
		MAX(MIN(time_of_exit(trace->machine, task), span.last), now),
	};
}
