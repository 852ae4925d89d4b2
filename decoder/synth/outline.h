/*
 * Where only branches are sampled, most marks need no lane: they change the bias or the time, and
 * nothing else. So the worker that makes a path also makes its outline: waypoints that say what a
 * lane would know on getting there. A lane leaps from one to a later one, and delivers what lies
 * between as a passage, without a look at it. Any thread can then cut that into spans.
 */
#pragma once

#include "decoder/queue/run.h"
#include "decoder/synth/span.h"

/* No two waypoints are further apart than this, and no passage is twice as long. */
enum { WAYPOINT_MOST_STEPS = 1024 };

/*
 * There is one at each step whose sample is the first to show a time, and at each *barrier*: a step
 * before marks that tell more than a time or a bias.
 */
struct waypoint {
	uint32_t step, mark; /* the next of each */
	/* The last MARK_TIME, and the last to have dated a branch; 0 if none since a barrier. */
	uint32_t read_mark, dated_mark : 31;
	uint32_t is_barrier : 1; /* the lane must take this step, and the marks after it */
	uint64_t bias;
	uint64_t ticks; /* from this step on, no sample is earlier; 0 if it brings no time */
};

/* A path that has steps has a barrier at its last. */
struct outline {
	VECTOR_OF(struct waypoint);
};

/*
 * Whether the step before a mark, which must be the first after it, may go from the kernel to user
 * space. Its time is then estimated, even if it is a near branch.
 */
static inline bool may_leave_kernel_at(const struct mark *mark, const struct recipe *recipe)
{
	return (!mark[-1].ip || recipe_is_kernel(recipe, mark[-1].ip)) &&
	       !recipe_is_kernel(recipe, mark->ip);
}

/* Makes a struct outline the digest of each path. */
struct outliner {
	struct path_digester digester;
	const struct recipe *recipe;
};

struct outliner outliner_for(const struct recipe *recipe);

/* The samples of one task from some step up to a waypoint. */
struct sample_passage {
	struct occasion occasion; /* of the first step */
	uint64_t ticks, bias;	  /* likewise */
	const uint32_t *steps;	  /* all of the path's */
	uint32_t step, end;
	/* The first of each that comes after `step`. */
	const struct mark *mark;
	const struct waypoint *waypoint;
};

/* Takes the first span off a passage, which must have steps left. */
static ALWAYS_INLINE struct sample_span passage_take_span(struct sample_passage *passage,
							  const struct recipe *recipe)
{
	struct sample_span span = { passage->occasion, &passage->steps[passage->step],
				    .bias = passage->bias };
	uint32_t end = passage->waypoint->step;

	for (; passage->mark->step <= end; passage->mark++) {
		if (passage->mark->kind == MARK_BIAS) {
			end = passage->mark->step;
			passage->bias = passage->mark->bias;
		}
	}
	span.count = end - passage->step;
	span.next = (struct spot){ passage->bias, step_block(passage->steps[end]) };
	passage->step = end;
	if (end == passage->waypoint->step) {
		passage->ticks = MAX(passage->ticks, passage->waypoint->ticks);
		passage->occasion.time = recipe_sample_time(recipe, passage->ticks);
		passage->waypoint++;
	}
	return span;
}
