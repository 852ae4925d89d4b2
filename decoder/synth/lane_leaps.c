/* A lane's way from waypoint to waypoint. */
#include "decoder/synth/lane.h"

/* The first waypoint after the step at hand. NULL if that step is at a barrier. */
static const struct waypoint *next_waypoint(struct lane *lane)
{
	const struct outline *outline = lane->chunk.digest;

	for (;; lane->waypoint++) {
		const struct waypoint *waypoint = &outline->items[lane->waypoint];

		if (waypoint->step > lane->step)
			return waypoint;
		if (waypoint->step == lane->step && waypoint->is_barrier)
			return NULL;
	}
}

static void emit_passage(struct lane *lane, const struct waypoint *first,
			 const struct waypoint *goal)
{
	struct outlet *outlet = lane->outlet;
	struct sample_passage passage = {
		.occasion = lane_occasion(lane),
		.ticks = lane->clock.now,
		.bias = lane->bias,
		.steps = lane->chunk.path->steps.items,
		.step = (uint32_t)lane->step,
		.end = goal->step,
		.mark = &lane->chunk.path->marks.items[lane->mark],
		.waypoint = first,
	};

	if (!outlet->failed &&
	    !outlet->sink.take_passage(outlet->sink.samples.context, &passage, outlet->err))
		outlet->failed = true;
}

static struct reading reading_at(const struct lane *lane, uint32_t index)
{
	const struct mark *mark = &lane->chunk.path->marks.items[index];

	return (struct reading){ mark->time.ticks, .step = mark->step };
}

static void land(struct lane *lane, const struct waypoint *goal)
{
	const struct outline *outline = lane->chunk.digest;

	lane->waypoint = (size_t)(goal - outline->items);
	lane->step = goal->step;
	lane->mark = goal->mark;
	lane->bias = goal->bias;
}

/* Leaves the clock as if the lane had taken each MARK_TIME on the way. */
static void set_readings(struct lane *lane, const struct waypoint *goal)
{
	if (goal->read_mark)
		lane->clock.packet = reading_at(lane, goal->read_mark);
	if (goal->dated_mark)
		lane->clock.dated = reading_at(lane, goal->dated_mark);
	lane->clock.has_news = goal->read_mark != goal->dated_mark;
}

static bool can_pass(const struct lane *lane, const struct waypoint *waypoint)
{
	return !waypoint->is_barrier && waypoint->ticks < lane->limit;
}

/* Delivers one passage, and returns the waypoint at which it ends. */
static const struct waypoint *leap_once(struct lane *lane, const struct waypoint *first)
{
	const struct waypoint *goal = first;
	uint64_t now = lane->clock.now;

	for (; can_pass(lane, goal) && goal->step - lane->step < WAYPOINT_MOST_STEPS; goal++)
		now = MAX(now, goal->ticks);
	if (lane->recipe->branch_kinds)
		emit_passage(lane, first, goal);
	lane->clock.now = now;
	land(lane, goal);
	return goal;
}

bool lane_leap(struct lane *lane)
{
	const struct waypoint *goal = next_waypoint(lane);

	if (!goal)
		return false;
	goal = leap_once(lane, goal);
	/* If that ended only for its length, the next passage starts with the time of its goal. */
	while (can_pass(lane, goal)) {
		lane->clock.now = MAX(lane->clock.now, goal->ticks);
		goal = leap_once(lane, goal + 1);
	}
	set_readings(lane, goal);
	return true;
}
