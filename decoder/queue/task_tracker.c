#include "decoder/queue/task_tracker.h"

#include "decoder/queue/arrival.h"

/* Some microseconds, in ticks: the most by which a record may follow the switch that it is for. */
#define RECORD_SLACK BIT(14)

static struct task_tracker *tracker_of(struct walker_host *host)
{
	return CONTAINER_OF(host, struct task_tracker, host);
}

static struct task_tracker *tracker_of_view(struct code_view *view)
{
	return CONTAINER_OF(view, struct task_tracker, host.view);
}

static const struct trace_settings *settings_of(const struct task_tracker *tracker)
{
	return &tracker->view.trace->settings;
}

/* The latest record time that is not after `ticks`; 0 if that cannot be told. */
static uint64_t record_time(const struct task_tracker *tracker, uint64_t ticks)
{
	const struct trace_settings *settings = settings_of(tracker);

	return settings->timed && ticks ? tsc_to_latest_ns(&settings->conversion, ticks) : 0;
}

/* After an overflow, the packet that has told the time is about to tell the position. */
static bool is_following_code(const struct task_tracker *tracker)
{
	enum tracing tracing = tracker->walker->status.tracing;

	return (tracing == TRACING_ON || tracing == TRACING_OVERFLOWED) &&
	       tracker->walker->config->depth == WALK_INSTRUCTIONS;
}

static void count_guess(struct task_tracker *tracker)
{
	tracker->view.quality->counts.guessed_tasks += !(tracker->task_mark.flags & MARK_UNWANTED);
}

/* The next record that counts, or NULL. */
static const struct switch_entry *peek_entry(struct task_tracker *tracker)
{
	size_t *next = &tracker->state.next_entry;

	while (*next < tracker->timeline.count &&
	       !names_next_task(settings_of(tracker), &tracker->timeline.items[*next]))
		++*next;
	return *next < tracker->timeline.count ? &tracker->timeline.items[*next] : NULL;
}

static void apply_entry(struct task_tracker *tracker, const struct switch_entry *entry)
{
	const struct trace *trace = tracker->view.trace;
	struct sync_switch *sync = &tracker->state.sync;
	struct task_id task = { entry->pid, entry->tid };
	bool missed_switch_point =
		sync->state == SYNC_EXPECTING_IP && entry->kind != SWITCH_TRACE_START;
	bool lacks_sync = trace->sync == SYNC_LACKS_SYMBOL ||
			  (trace->sync == SYNC_IS_POSSIBLE && sync->state == SYNC_OFF);

	tracker->state.task_is_by_time |= missed_switch_point;
	if ((missed_switch_point || lacks_sync) && task.tid != sync->current.tid &&
	    is_following_code(tracker))
		count_guess(tracker);
	if (entry->kind == SWITCH_ANNOUNCE)
		sync_switch_announce(sync, task);
	else if (entry->kind == SWITCH_IN)
		sync_switch_switch_in(sync, task);
	else
		sync_switch_set_task(sync, task);
	tracker->state.next_entry++;
}

/* Before any trace has been seen, only the last record matters. */
static void skip_to_last_entry(struct task_tracker *tracker, uint64_t time)
{
	size_t at = switch_timeline_after(tracker->timeline, time);

	while (at > 0 && !names_next_task(settings_of(tracker), &tracker->timeline.items[--at]))
		continue;
	tracker->state.next_entry = at;
}

/* sync_switch cannot follow a guest's switches, so the first of those ends it for good. */
static uint64_t end_of_sync(const struct task_tracker *tracker)
{
	const struct trace *trace = tracker->view.trace;

	if (trace->sync != SYNC_IS_POSSIBLE)
		return 0;
	return switches_first_in_guest(machine_switches(trace->machine));
}

static void apply_records_until(struct task_tracker *tracker, uint64_t time)
{
	const struct switch_entry *entry;

	if (!tracker->state.time && time)
		skip_to_last_entry(tracker, time);
	tracker->state.time = MAX(tracker->state.time, time);
	if (time >= end_of_sync(tracker))
		sync_switch_turn_off(&tracker->state.sync);
	while ((entry = peek_entry(tracker)) && entry->time <= time)
		apply_entry(tracker, entry);
}

static void count_instructions(struct task_tracker *tracker)
{
	struct trace_counts *counts = &tracker->view.quality->counts;
	uint64_t count = tracker->walker->flow.instructions - tracker->counted_instructions;

	tracker->counted_instructions += count;
	if (tracker->task_mark.flags & MARK_UNWANTED)
		return;
	if (tracker->task_mark.flags & MARK_BY_SYNC)
		counts->instructions_by_sync += count;
	else
		counts->instructions_by_time += count;
}

static void mark_task(struct task_tracker *tracker, const struct task *task, bool is_wanted)
{
	const struct mark *last = &tracker->task_mark;
	bool is_by_sync = tracker->state.sync.state != SYNC_OFF && !tracker->state.task_is_by_time;
	unsigned flags = (is_by_sync ? MARK_BY_SYNC : 0) | (is_wanted ? 0 : MARK_UNWANTED);

	if (last->kind == MARK_TASK && last->task.pid == task->pid && last->task.tid == task->tid &&
	    last->task.comm == task->comm && last->task.tid_generation == task->tid_generation &&
	    (last->flags & (MARK_BY_SYNC | MARK_UNWANTED)) == flags)
		return;
	count_instructions(tracker);
	if (last->kind != MARK_TASK)
		flags |= MARK_OPENS_CHUNK;
	else if (last->task.tid != task->tid)
		walker_drop_uncharged(tracker->walker);

	struct mark *mark = flow_add_mark(&tracker->walker->flow, MARK_TASK);

	mark->flags |= (uint16_t)flags;
	mark->task.pid = task->pid;
	mark->task.tid = task->tid;
	mark->task.comm = task->comm;
	mark->task.tid_generation = task->tid_generation;
	mark->task.pid_generation = task->pid_generation;
	tracker->task_mark = *mark;
}

/* The first tick at which the trace's time is `ns` or later. */
static uint64_t first_tick_of(const struct tsc_conversion *conversion, uint64_t ns)
{
	uint64_t ticks = tsc_from_ns(conversion, ns);

	return add_saturating(ticks, tsc_to_ns(conversion, ticks) < ns);
}

static uint64_t next_window_edge(const struct task_tracker *tracker, uint64_t trace_time)
{
	uint64_t edge = time_windows_next_boundary(tracker->windows, trace_time);

	return edge == UINT64_MAX ? edge : first_tick_of(&settings_of(tracker)->conversion, edge);
}

/* The tick at which something next has to be looked at. Records are due by `until`. */
static uint64_t next_deadline(struct task_tracker *tracker, uint64_t until)
{
	const struct tsc_conversion *conversion = &settings_of(tracker)->conversion;
	const struct switch_entry *entry = peek_entry(tracker);
	uint64_t deadline = tracker->walker->window_edge;

	if (!tracker->state.time)
		return 1;
	if (entry)
		until = MIN(until, entry->time);
	if (tracker->state.sync.state != SYNC_OFF)
		until = MIN(until, end_of_sync(tracker));
	return until == END_OF_TIME ? deadline : MIN(deadline, tsc_from_ns(conversion, until));
}

/* Brings the marked task, the view and the deadline into line with the state. */
static void refresh(struct task_tracker *tracker)
{
	const struct trace_settings *settings = settings_of(tracker);
	struct walker *walker = tracker->walker;
	struct task_id id = tracker->state.sync.current;
	uint64_t time = MAX(tracker->state.time, record_time(tracker, walker->clock.now));
	uint64_t trace_time =
		walker->clock.now ? tsc_to_ns(&settings->conversion, walker->clock.now) : 0;
	uint64_t until;

	if (!settings->timed)
		time = tracker->range->when;

	struct task task = machine_task(tracker->view.trace->machine, id.pid, id.tid, time);

	tracker->task_exits = task.exited;
	mark_task(tracker, &task, time_windows_contain(tracker->windows, trace_time));
	walker_set_view(walker, task_view_move(&tracker->view, task.space, time, &until));
	if (!settings->timed)
		return;
	walker->window_edge = next_window_edge(tracker, trace_time);
	walker->deadline = next_deadline(tracker, MIN(until, task.until));
}

static void on_deadline(struct walker_host *host, uint64_t ticks)
{
	struct task_tracker *tracker = tracker_of(host);
	struct walker *walker = tracker->walker;

	apply_records_until(tracker, record_time(tracker, ticks));
	refresh(tracker);
	walker->deadline = MAX(walker->deadline, add_saturating(ticks, 1));
	/* `ticks` may be an estimate, but windows go by the clock, which may not have got there. */
	if (walker->window_edge > walker->clock.now)
		walker->deadline = MIN(walker->deadline, walker->window_edge);
}

/* A record is written before its switch, so one from well after it is that of another. */
static bool is_for_later_switch(struct task_tracker *tracker, const struct switch_entry *entry)
{
	uint64_t ticks = tsc_from_ns(&settings_of(tracker)->conversion, entry->time);

	return ticks > add_saturating(tracker->walker->clock.now, RECORD_SLACK) &&
	       ticks - RECORD_SLACK > walker_latest_time(tracker->walker);
}

/* The trace has reached a switch before its record. All records are at hand, so read ahead. */
static void wait_for_record(struct task_tracker *tracker, bool was_by_time)
{
	struct sync_switch *sync = &tracker->state.sync;

	while (sync->state == SYNC_EXPECTING_EVENT) {
		const struct switch_entry *entry = peek_entry(tracker);

		if (!entry || is_for_later_switch(tracker, entry)) {
			struct task_id task = sync->current;

			sync_switch_give_up_waiting(sync);
			/* Then a time that was too late has applied this switch's record already.
			 */
			if (was_by_time)
				sync_switch_set_task(sync, task);
			tracker->state.task_is_by_time = true;
			tracker->view.quality->counts.sync_losses++;
			count_guess(tracker);
			return;
		}
		apply_entry(tracker, entry);
		if (sync->state == SYNC_EXPECTING_EVENT)
			continue;
		flow_add_mark(&tracker->walker->flow, MARK_RESUMED)->time.ticks =
			tsc_from_ns(&settings_of(tracker)->conversion, entry->time);
		apply_records_until(tracker, entry->time);
	}
}

/* The marker was not seen, so only an estimate tells whether the next record is this switch's. */
static void look_for_announcement(struct task_tracker *tracker)
{
	const struct switch_entry *entry = peek_entry(tracker);
	uint64_t time = record_time(tracker, walker_estimated_time(tracker->walker, 0));
	struct mark *mark = flow_add_mark(&tracker->walker->flow, MARK_UNANNOUNCED);

	if (!entry || entry->kind != SWITCH_ANNOUNCE || entry->time > time)
		return;
	mark->time.ticks = tsc_from_ns(&settings_of(tracker)->conversion, entry->time);
	tracker->state.time = MAX(tracker->state.time, entry->time);
	apply_entry(tracker, entry);
}

static void on_watched(struct code_view *view, uint64_t address)
{
	struct task_tracker *tracker = tracker_of_view(view);

	if (address != tracker->view.trace->switch_point) {
		sync_switch_pass_marker(&tracker->state.sync);
		return;
	}

	bool was_by_time = tracker->state.task_is_by_time;

	if (tracker->state.sync.state == SYNC_UNKNOWN)
		look_for_announcement(tracker);
	tracker->state.task_is_by_time = false;
	sync_switch_pass_switch_point(&tracker->state.sync);
	wait_for_record(tracker, was_by_time);
	refresh(tracker);
}

/*
 * A task's trace is turned on, and dated, before its switch-in is written. Without MTCs no later
 * time may follow, and records of single tasks do not announce who is next.
 */
static const struct switch_entry *imminent_switch_in(struct task_tracker *tracker)
{
	const struct switch_entry *entry = peek_entry(tracker);

	if (settings_of(tracker)->switches != SWITCHES_PER_TASK || !entry ||
	    entry->kind != SWITCH_IN || entry == tracker->timeline.items ||
	    tracker->state.sync.is_in_nmi)
		return NULL;

	/* A task that exits has no switch-out. */
	uint64_t left = entry[-1].kind == SWITCH_OUT ? entry[-1].time : tracker->task_exits;

	return left < record_time(tracker, tracker->walker->clock.tsc) ? entry : NULL;
}

static void begin_trace(struct task_tracker *tracker)
{
	const struct switch_entry *entry = imminent_switch_in(tracker);

	if (entry) {
		apply_records_until(tracker, entry->time);
		refresh(tracker);
	}
	sync_switch_trace_begins(&tracker->state.sync);
}

static void end_trace(struct task_tracker *tracker)
{
	struct sync_switch *sync = &tracker->state.sync;
	bool had_pending = sync->has_pending;

	/* Without address filters, nothing but the kernel stops the trace in a switch. */
	if (tracker->view.trace->filters.count)
		sync_switch_trace_ends(sync);
	else
		sync_switch_trace_is_disabled(sync);
	if (had_pending)
		refresh(tracker);
}

static uint64_t date_arrival(struct walker_host *host, uint64_t address, uint64_t estimate,
			     uint64_t latest)
{
	struct task_tracker *tracker = tracker_of(host);

	/* A walk that reads no code is only for text that must equal perf's. */
	if (!tracker->state.time || tracker->walker->config->depth != WALK_INSTRUCTIONS)
		return estimate;

	const struct sync_switch *sync = &tracker->state.sync;
	const struct switch_entry *entry = imminent_switch_in(tracker);
	uint64_t now = tracker->walker->clock.now;
	uint64_t earliest =
		MAX(tracker->state.time, entry ? entry->time : record_time(tracker, now));
	struct arrival arrival = {
		.address = address,
		.earliest = earliest,
		.estimate = MAX(earliest, record_time(tracker, estimate)),
		.latest = MAX(earliest,
			      latest == UINT64_MAX ? END_OF_TIME : record_time(tracker, latest)),
		.task = sync->current,
		.timeline = tracker->timeline,
		.next_entry = tracker->state.next_entry,
		.saw_no_switch = sync->state != SYNC_OFF && sync->state != SYNC_NOT_TRACING,
	};
	struct arrival_time found = arrival_date(tracker->view.trace, arrival);
	const struct tsc_conversion *conversion = &settings_of(tracker)->conversion;

	if (found.task_is_guessed)
		count_guess(tracker);
	if (found.time > arrival.estimate)
		return tsc_from_ns(conversion, found.time);
	return found.time == arrival.estimate
		       ? estimate
		       : MAX(now, tsc_from_ns(conversion, found.time + 1) - 1);
}

static void lose_sync(struct task_tracker *tracker)
{
	if (tracker->state.sync.state == SYNC_OFF)
		return;
	tracker->view.quality->counts.sync_losses++;
	if (tracker->state.sync.has_pending)
		count_guess(tracker);
	sync_switch_turn_off(&tracker->state.sync);
	refresh(tracker);
}

static void on_event(struct walker_host *host, enum walk_event event, uint64_t address)
{
	struct task_tracker *tracker = tracker_of(host);
	const struct trace *trace = tracker->view.trace;
	struct sync_switch *sync = &tracker->state.sync;

	if (event == WALK_BEGINS && address == trace->switch_point) {
		on_watched(&host->view, address);
	} else if (event == WALK_BEGINS) {
		begin_trace(tracker);
	} else if (event == WALK_ENDS) {
		end_trace(tracker);
	} else if (event == WALK_INTERRUPTED) {
		sync_switch_enter_interrupt(sync);
	} else if (event == WALK_GOES_FAR) {
		sync_switch_leave_interrupt(sync);
	} else if (event == WALK_IS_LOST && address >= trace->kernel_start) {
		lose_sync(tracker);
	} else if (event == WALK_SYNC_POINT && sync->state == SYNC_OFF &&
		   tracker->state.time < end_of_sync(tracker)) {
		sync_switch_arm(sync, address != 0);
		tracker->state.task_is_by_time = true;
	}
}

/* A kcore stands for all the kernel's addresses, but has only what lay there at the start. */
static bool note_hole_in_kernel(struct task_tracker *tracker, uint64_t address)
{
	const struct task_view *view = &tracker->view;
	const struct mapping *mapping =
		address_space_find(machine_kernel_space(view->trace->machine), address, view->time);

	return !mapping || mapping_set_add(&view->quality->without_code, mapping);
}

static void count_gap(struct task_tracker *tracker, const struct mark *mark)
{
	const struct trace_settings *settings = settings_of(tracker);
	struct trace_quality *quality = tracker->view.quality;
	struct trace_gap gap = {
		.cause = (enum gap_cause)mark->gap.cause,
		.cpu = tracker->queue->cpu,
		.tid = tracker->task_mark.task.tid,
		.time = settings->timed && mark->gap.ticks
				? tsc_to_ns(&settings->conversion, mark->gap.ticks)
				: 0,
		.offset = mark->gap.offset,
		.ip = mark->flags & MARK_FLOW_INTACT ? 0 : mark->ip,
	};

	if (gap.time && !time_windows_contain(tracker->windows, gap.time))
		return;
	if (mark->gap.symptom == GAP_MISSING_CODE && !task_view_is_mapped(&tracker->view, gap.ip))
		quality->counts.unmapped_gaps++;
	if (!trace_quality_add_gap(quality, gap) ||
	    (gap.cause == GAP_MISSING_CODE && !note_hole_in_kernel(tracker, gap.ip)))
		tracker->walker->flow.path->failed = true;
}

static void on_gap(struct walker_host *host, const struct mark *mark)
{
	count_gap(tracker_of(host), mark);
	/* Skipped bytes can hide a switch point. This adds to the path, so `mark` may move. */
	if ((mark->gap.cause == GAP_BAD_PACKET || mark->gap.cause == GAP_LOST_DATA) &&
	    !(mark->flags & MARK_FLOW_INTACT))
		lose_sync(tracker_of(host));
}

static enum code_result find_code(struct code_view *view, uint64_t address,
				  struct code_place *place)
{
	return task_view_find(&tracker_of_view(view)->view, address, place);
}

static bool is_filtered_out(struct code_view *view, uint64_t address)
{
	return task_view_is_filtered_out(&tracker_of_view(view)->view, address);
}

void task_tracker_init(struct task_tracker *tracker, const struct task_tracker_setup *setup,
		       struct walker *walker)
{
	struct trace *trace = setup->trace;

	*tracker = (struct task_tracker){
		.host = {
			.view = { find_code, is_filtered_out, on_watched, { trace->switch_point, trace->switch_marker } },
			.on_deadline = on_deadline,
			.on_event = on_event,
			.on_gap = on_gap,
			.date_arrival = date_arrival,
		},
		.walker = walker,
		.view = { .trace = trace, .quality = setup->quality },
		.queue = setup->queue,
		.range = setup->range,
		.windows = setup->windows,
	};
	if (trace->settings.timed && setup->queue->cpu >= 0)
		tracker->timeline =
			switches_on_cpu(machine_switches(trace->machine), setup->queue->cpu);
}

void task_tracker_start(struct task_tracker *tracker, const struct attribution *state)
{
	if (state) {
		tracker->state = *state;
	} else {
		sync_switch_set_task(&tracker->state.sync,
				     (struct task_id){ tracker->range->pid, tracker->range->tid });
		if (tracker->view.trace->sync == SYNC_IS_POSSIBLE)
			sync_switch_arm(&tracker->state.sync, false);
	}
	refresh(tracker);
}

void task_tracker_guess(struct task_tracker *tracker, const struct attribution *earlier)
{
	bool has_switched = tracker->state.next_entry != earlier->next_entry;

	tracker->state.task_is_by_time = earlier->task_is_by_time && !has_switched;
	/* A CPU that was tracing through a switch knows where it stands. */
	if (tracker->state.sync.state == SYNC_UNKNOWN &&
	    (has_switched || earlier->sync.state == SYNC_TRACING))
		tracker->state.sync.state = SYNC_TRACING;
}

struct attribution task_tracker_finish(struct task_tracker *tracker)
{
	count_instructions(tracker);
	/* When the deadline last struck is of no consequence, and must not spoil a guess. */
	tracker->state.time =
		MAX(tracker->state.time, record_time(tracker, tracker->walker->clock.now));
	peek_entry(tracker);
	return tracker->state;
}
