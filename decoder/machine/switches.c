#include "decoder/machine/switch_log.h"
#include "decoder/machine/task.h"
#include "perfdata/bodies.h"

/* The bits of sched_switch's prev_state that say why a task sleeps. Higher ones vary by kernel. */
enum { SLEEPING_STATES = 0xff };

bool switches_init(struct switches *switches, const struct perf_file *file)
{
	*switches = (struct switches){ .first_in_guest = UINT64_MAX };
	for (size_t i = 0; file && i < file->events.count; i++) {
		const struct perf_tracepoint *tracepoint =
			perf_file_tracepoint(file, &file->events.items[i]);
		struct sched_switch_format format = { 0 };

		if (!tracepoint || !string_equal(tracepoint->name, "sched:sched_switch") ||
		    !perf_tracepoint_field(tracepoint, "next_pid", &format.next_pid))
			continue;
		if (!perf_tracepoint_field(tracepoint, "prev_state", &format.prev_state))
			format.prev_state.size = 0;
		if (!vector_extend_to(&switches->formats, i + 1))
			return false;
		switches->formats.items[i] = format;
	}
	return true;
}

void switches_deinit(struct switches *switches)
{
	vector_for_each(cpu, &switches->cpus)
		vector_deinit(cpu);
	map_for_each(task, &switches->resumed)
		vector_deinit(&task->value);
	map_for_each(task, &switches->suspended)
		vector_deinit(&task->value);
	vector_deinit(&switches->cpus);
	vector_deinit(&switches->formats);
	switch_times_by_tid_deinit(&switches->resumed);
	switch_times_by_tid_deinit(&switches->suspended);
}

static bool add_time(struct switch_times_by_tid *by_tid, int32_t tid, uint64_t time)
{
	struct switch_times *times = switch_times_by_tid_insert(by_tid, (uint32_t)tid);

	return times && vector_push(times, time);
}

static bool add_entry(struct switches *switches, const struct perf_record *record,
		      struct switch_entry entry)
{
	size_t slot = (size_t)record->id.cpu + 1;

	if (!vector_extend_to(&switches->cpus, slot + 1))
		return false;

	struct switch_entries *cpu = &switches->cpus.items[slot];

	entry.time = record->when;
	entry.order = (uint32_t)cpu->count;
	if (!vector_push(cpu, entry))
		return false;
	if ((entry.kind == SWITCH_OUT || entry.kind == SWITCH_ANNOUNCE) &&
	    record->id.tid > TID_IDLE &&
	    !add_time(&switches->suspended, record->id.tid, entry.time))
		return false;
	return (entry.kind != SWITCH_IN && !entry.via_tracepoint) ||
	       add_time(&switches->resumed, entry.tid, entry.time);
}

static bool skip_malformed(struct switches *switches)
{
	switches->malformed_records++;
	return true;
}

static bool add_switch(struct switches *switches, const struct perf_record *record)
{
	struct switch_entry entry = { .pid = record->id.pid, .tid = record->id.tid };
	struct perf_switch change;

	if (record_is_from_guest(record)) {
		switches->first_in_guest = MIN(switches->first_in_guest, record->when);
		return true;
	}
	if (!perf_switch_parse(record, &change))
		return skip_malformed(switches);
	entry.kind = change.out ? SWITCH_OUT : SWITCH_IN;
	entry.preempted = change.out && change.preempted;
	if (change.out && change.cpu_wide) {
		entry.kind = SWITCH_ANNOUNCE;
		entry.pid = change.other_pid;
		entry.tid = change.other_tid;
	}
	return add_entry(switches, record, entry);
}

static bool add_trace_start(struct switches *switches, const struct perf_record *record)
{
	struct switch_entry entry = { .kind = SWITCH_TRACE_START };
	struct perf_itrace_start start;

	if (!perf_itrace_start_parse(record, &start))
		return skip_malformed(switches);
	entry.pid = start.pid;
	entry.tid = start.tid;
	return add_entry(switches, record, entry);
}

static bool read_field(struct cursor raw, struct perf_tracepoint_field field, uint64_t *value)
{
	struct cursor c = cursor_window(raw, field.offset, field.size);

	*value = field.size == sizeof(uint64_t) ? cursor_u64(&c) : cursor_u32(&c);
	return !cursor_overran(&c);
}

static bool add_sample(struct switches *switches, const struct perf_record *record)
{
	size_t event = record->event->index;

	if (event >= switches->formats.count || !switches->formats.items[event].next_pid.size)
		return true;

	const struct sched_switch_format *format = &switches->formats.items[event];
	struct switch_entry entry = { .kind = SWITCH_ANNOUNCE, .pid = -1, .via_tracepoint = true };
	struct perf_sample sample;
	uint64_t tid, state;

	if (!perf_sample_parse(record, &sample))
		return skip_malformed(switches);

	struct cursor raw = cursor_over(sample.raw, record->swapped);

	if (!read_field(raw, format->next_pid, &tid))
		return skip_malformed(switches);
	entry.tid = (int32_t)tid;
	entry.preempted = read_field(raw, format->prev_state, &state) && !(state & SLEEPING_STATES);
	return add_entry(switches, record, entry);
}

bool switches_add(struct switches *switches, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return add_sample(switches, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return add_switch(switches, record);
	case PERF_RECORD_ITRACE_START:
		return add_trace_start(switches, record);
	default:
		return true;
	}
}

static int compare_entries(const void *left, const void *right)
{
	const struct switch_entry *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void switches_seal(struct switches *switches)
{
	vector_for_each(cpu, &switches->cpus)
		vector_sort_unless_sorted(cpu, compare_entries);
	map_for_each(task, &switches->resumed)
		vector_sort_unless_sorted(&task->value, compare_times);
	map_for_each(task, &switches->suspended)
		vector_sort_unless_sorted(&task->value, compare_times);
}

struct switch_timeline switches_on_cpu(const struct switches *switches, int32_t cpu)
{
	size_t slot = (size_t)cpu + 1;

	if (slot >= switches->cpus.count)
		return (struct switch_timeline){ NULL, 0 };
	return (struct switch_timeline){ switches->cpus.items[slot].items,
					 switches->cpus.items[slot].count };
}

size_t switch_timeline_after(struct switch_timeline timeline, uint64_t time)
{
	return PARTITION_POINT(i, timeline.count, timeline.items[i].time <= time);
}

uint64_t switches_first_in_guest(const struct switches *switches)
{
	return switches->first_in_guest;
}

const uint64_t *switches_into_task(const struct switches *switches, int32_t tid, size_t *count)
{
	const struct switch_times *times =
		switch_times_by_tid_find(&switches->resumed, (uint32_t)tid);

	*count = times ? times->count : 0;
	return times ? times->items : NULL;
}

bool switches_task_resumed(const struct switches *switches, int32_t tid, uint64_t after,
			   uint64_t until)
{
	size_t count;
	const uint64_t *times = switches_into_task(switches, tid, &count);
	size_t next = PARTITION_POINT(i, count, times[i] <= after);

	return next < count && times[next] <= until;
}

struct off_cpu_span switches_next_off_cpu(const struct switches *switches, int32_t tid,
					  uint64_t time)
{
	size_t count;
	const uint64_t *ins = switches_into_task(switches, tid, &count);
	size_t next = PARTITION_POINT(i, count, ins[i] <= time);
	uint64_t came = next ? ins[next - 1] : 0, back = next < count ? ins[next] : UINT64_MAX;
	const struct switch_times *outs =
		switch_times_by_tid_find(&switches->suspended, (uint32_t)tid);
	size_t out = PARTITION_POINT(i, outs ? outs->count : 0, outs->items[i] <= came);

	if (outs && out < outs->count && outs->items[out] <= back)
		return (struct off_cpu_span){ outs->items[out], back };
	return (struct off_cpu_span){ next < count ? came : UINT64_MAX, back };
}

size_t switches_count_tasks(const struct switches *switches)
{
	return switches->resumed.entries.count;
}

int32_t switches_task_at(const struct switches *switches, size_t index)
{
	return (int32_t)switches->resumed.entries.items[index].key;
}
