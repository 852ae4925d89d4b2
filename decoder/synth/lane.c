/* A lane's way through its chunks, and its clock. */
#include "decoder/synth/lane.h"

/*
 * So long before a window a lane starts to take turns with the others, whose order at equal times
 * depends on what went before. It is less than what a run decodes before a window.
 */
enum { WINDOW_LEAD_NS = 50 * 1000 };

void lane_init(struct lane *lane, struct outlet *outlet, struct trace_run *run, size_t queue)
{
	const struct recipe *recipe = outlet->options.recipe;
	bool has_windows = outlet->options.windows->count;

	*lane = (struct lane){
		.outlet = outlet,
		.recipe = recipe,
		.run = run,
		.queue = &recipe->trace->queues.items[queue],
		.last_when = END_OF_TIME,
		.is_in_window = !has_windows,
		.is_near_window = !has_windows || outlet->options.keeper,
		.period = period_start(recipe, 0),
	};
	lane->leg.queue = lane->queue;
	lane->task = machine_task(recipe->trace->machine, -1, -1, 0);
	if (recipe->trace->settings.has_event_trace)
		lane->state_flags = FLAG_INTERRUPTS_OFF;
	if (has_windows && !recipe->every_instruction)
		lane->period = (struct period){ .due = NEVER_DUE, .is_steady = true };
}

static void leave_chunk(struct lane *lane)
{
	const struct outlet *outlet = lane->outlet;

	if (lane->chunk.path && outlet->sink.take_path)
		outlet->sink.take_path(outlet->sink.samples.context, lane->chunk.path,
				       outlet->makes_passages ? lane->chunk.digest : NULL);
}

void lane_deinit(struct lane *lane)
{
	leave_chunk(lane);
	free(lane->held.pebs);
}

/* Periods and stacks start at the edge of a window, so that they do not depend on the chunks. */
static void mind_windows(struct lane *lane)
{
	const struct time_windows *windows = lane->outlet->options.windows;
	uint64_t time = tsc_to_ns(&lane->recipe->trace->settings.conversion, lane->clock.now);
	bool was_inside = lane->is_in_window;

	lane->is_in_window = time_windows_contain(windows, time);
	/* Repaired stacks need each thread in its order from the start. */
	lane->is_near_window =
		lane->outlet->options.keeper ||
		time_windows_overlap(windows, (struct time_window){
						      time, add_saturating(time, WINDOW_LEAD_NS) });
	if (lane->is_in_window && !was_inside) {
		lane->period = period_start(lane->recipe, lane->instructions);
		lane->leg.number++;
		for (size_t i = 0; i < ARRAY_SIZE(lane->cycles.reported); i++) {
			lane->cycles.reported[i].instructions = lane->instructions;
			lane->cycles.reported[i].cycles = lane->cycles.exact = lane->cycles.dated;
		}
	} else if (was_inside && !lane->is_in_window && !lane->recipe->every_instruction) {
		lane->period = (struct period){ .due = NEVER_DUE, .is_steady = true };
	}
}

void lane_read_clock(struct lane *lane, uint64_t ticks)
{
	lane->clock.packet = (struct reading){ ticks, lane->instructions, .step = lane->step };
}

void lane_set_time(struct lane *lane, uint64_t ticks)
{
	if (ticks == lane->clock.now)
		return;
	lane->clock.now = ticks;
	if (unlikely(lane->outlet->options.windows->count))
		mind_windows(lane);
}

void lane_date(struct lane *lane, bool is_sample)
{
	lane->clock.dated = lane->clock.packet;
	lane->clock.has_news = false;
	cycles_date(&lane->cycles, is_sample);
}

static void catch_up(const struct lane *lane, struct reading *reading)
{
	const struct block *blocks = lane->recipe->trace->graph.blocks;
	uint64_t since = reading->since;

	for (size_t i = reading->step; i < lane->step; i++)
		since += blocks[step_block(lane->chunk.path->steps.items[i])].insn_count;
	reading->since = since;
	reading->step = lane->step;
}

/* Both are brought up to date, since one replaces the other, and no step is counted again. */
static void count_since_readings(struct lane *lane)
{
	catch_up(lane, &lane->clock.packet);
	catch_up(lane, &lane->clock.dated);
}

uint64_t lane_estimate(struct lane *lane, unsigned more)
{
	const struct sample_clock *clock = &lane->clock;

	count_since_readings(lane);
	return clock_estimate(&lane->recipe->trace->settings.rates, clock->ratio,
			      clock->dated.ticks, clock->dated.since + lane->insn + more);
}

/* Whether the step that the lane is in is followed by MARK_UNANNOUNCED. */
static bool ends_in_unannounced_switch(const struct lane *lane)
{
	const struct path *path = lane->chunk.path;
	const struct mark *mark = &path->marks.items[lane->mark];

	while (mark->step == lane->step + 1 && (mark->kind == MARK_TIME || mark->kind == MARK_BIAS))
		mark++;
	return mark->step == lane->step + 1 && mark->kind == MARK_UNANNOUNCED;
}

bool lane_arrive(struct lane *lane, uint64_t from, uint64_t to, unsigned more)
{
	const struct recipe *recipe = lane->recipe;
	bool enters_user_space =
		to && !recipe_is_kernel(recipe, to) && (!from || recipe_is_kernel(recipe, from));
	bool is_estimated = enters_user_space ||
			    (to == recipe->trace->switch_point && ends_in_unannounced_switch(lane));

	lane_set_time(lane, is_estimated ? lane_estimate(lane, more)
					 : MAX(lane->clock.now, lane->clock.dated.ticks));
	return lane->clock.now < lane->limit || !lane->is_near_window || lane->limit == UINT64_MAX;
}

void lane_plan_period(struct lane *lane)
{
	const struct reading *packet = &lane->clock.packet;

	if (lane->period.is_time && !lane->period.is_planned)
		period_plan(&lane->period, lane->instructions,
			    packet->ticks + lane->instructions - packet->instructions);
}

/* After a skip, the marks that told the state were in a chunk that was not decoded. */
static void take_over(struct lane *lane, const struct walker_carry *entry)
{
	lane_read_clock(lane, entry->clock.now);
	lane->clock.ratio = entry->clock.cbr;
	lane->is_tracing = entry->status.tracing == TRACING_ON;
	lane->is_lost = entry->status.tracing > TRACING_ON;
	lane->cycles.has_cyc = entry->clock.has_cycles;
	cycles_rebase(&lane->cycles, lane->recipe, entry->clock.now, entry->clock.cbr);
	if (lane->recipe->trace->settings.has_event_trace)
		lane->state_flags = entry->status.interrupts_on ? 0 : FLAG_INTERRUPTS_OFF;
	lane_date(lane, false);
	lane_set_time(lane, entry->clock.now);
}

struct path_position lane_tell_keeper(struct lane *lane)
{
	struct outlet *outlet = lane->outlet;
	struct stack_keeper *keeper = outlet->options.keeper;
	struct path_position position = { (size_t)(lane->queue - lane->recipe->trace->queues.items),
					  &lane->chunk, lane->mark, lane->step, lane->is_tracing };

	if (!keeper->reach(keeper, &position) && !outlet->failed)
		outlet->failed = !error_no_memory(outlet->err);
	return position;
}

static bool take_chunk(struct lane *lane)
{
	struct outlet *outlet = lane->outlet;
	size_t index = (size_t)(lane->queue - lane->recipe->trace->queues.items);

	if (outlet->options.keeper && lane->chunk.path)
		lane_tell_keeper(lane);
	count_since_readings(lane);
	leave_chunk(lane);
	if (!trace_run_next(lane->run, index, &lane->chunk, outlet->err))
		outlet->failed = true;
	lane->step = lane->mark = lane->waypoint = 0;
	lane->clock.packet.step = lane->clock.dated.step = 0;
	if (!lane->chunk.path || !lane->chunk.starts_afresh)
		return lane->chunk.path;
	lane->leg.number++;
	lane->is_tracing = lane->is_lost = lane->period.is_running = false;
	lane->held = (struct held_marks){ .pebs = lane->held.pebs };
	if (lane->held.pebs)
		pebs_items_clear(lane->held.pebs);
	if (lane->chunk.entry)
		take_over(lane, lane->chunk.entry);
	return true;
}

static enum lane_stop run_to_limit(struct lane *lane)
{
	while (!lane->outlet->failed) {
		const struct path *path = lane->chunk.path;

		if (!path || lane->mark == path->marks.count) {
			if (!take_chunk(lane))
				break;
			continue;
		}
		if (lane->chunk.stretch->when > lane->last_when)
			return LANE_AT_STRETCH;
		if (!lane_run_steps(lane))
			return LANE_AT_LIMIT;

		const struct mark *mark = &path->marks.items[lane->mark];

		if (!lane_take_mark(lane, mark))
			return LANE_AT_LIMIT;
		lane->mark++;
		if (mark->kind == MARK_RESUMED && lane->is_near_window)
			return LANE_PARKED;
	}
	return LANE_ENDED;
}

enum lane_stop lane_run(struct lane *lane, uint64_t limit)
{
	lane->limit = limit;

	enum lane_stop stop = run_to_limit(lane);
	const struct path *path = lane->chunk.path;

	/* The end of a chunk is told once, when the next is taken. */
	if (lane->outlet->options.keeper && path && lane->mark < path->marks.count)
		lane_tell_keeper(lane);
	return stop;
}
