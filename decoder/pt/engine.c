#include "decoder/pt/engine.h"

#include "decoder/pt/engine_step.h"

enum {
	/* A path that is drained is kept this short, and so stays in the first-level cache. */
	SHORT_PATH = 256,
	/* Each of six bits and a TIP can end a transition. */
	MOST_STEPS_PER_TOKEN = 7 * TRANSITION_MAX_STEPS,
};

enum lane_state { LANE_CRUISES, LANE_WAITS, LANE_IS_DONE };

struct lanes {
	struct engine_lane *items[ENGINE_MAX_LANES];
	size_t count;
};

bool engine_init(struct engine *engine, const struct transition_setup *setup)
{
	return transition_cache_init(&engine->cache, setup);
}

void engine_deinit(struct engine *engine)
{
	transition_cache_deinit(&engine->cache);
}

void engine_flush(struct engine *engine)
{
	transition_cache_flush(&engine->cache);
}

/* No token comes from as far as the stop, so where this holds does not depend on the cache. */
static bool has_stopped(const struct engine_lane *lane)
{
	const struct packet_stream *packets = &lane->walker->packets;

	return packets->packet_start >= lane->stop && packets->at > packets->packet_start;
}

/* Lets the walker work until the lane can cruise again. */
static enum lane_state proceed(struct engine *engine, struct engine_lane *lane,
			       struct engine_drain *drain, bool insists)
{
	struct path *path = lane->walker->flow.path;
	/* A cruise that writes steps counts them itself, so none before them may be left over. */
	size_t most_steps = lane->walker->config->looks_back ? 0 : SHORT_PATH;

	for (;; engine_lane_walk(lane)) {
		/* A mark may change the owner of what is counted next. */
		if (drain && (path->marks.count || path->steps.count > most_steps) &&
		    !drain->take(drain, engine, lane, insists))
			return LANE_WAITS;
		if (path->failed || lane->walker->done || has_stopped(lane))
			return LANE_IS_DONE;
		if (engine_lane_start_cruise(lane, !drain, engine->cache.setup.counts))
			break;
	}

	size_t tokens_left = lane->tokens.count - lane->token + 1;

	if (lane->writes_steps &&
	    !vector_reserve(&path->steps, tokens_left * MOST_STEPS_PER_TOKEN)) {
		path->failed = true;
		return LANE_IS_DONE;
	}
	engine_step_aim(&engine->cache, &lane->cruise, lane->cruise.key);
	return LANE_CRUISES;
}

static enum engine_output output_of(const struct engine_lane *lane)
{
	if (lane->writes_path)
		return OUTPUT_PATH;
	return lane->writes_steps ? OUTPUT_COUNTS_AND_STEPS : OUTPUT_COUNTS;
}

/* The walker lands the last branch, and takes the next packet too if the lane `is_stuck` there. */
static NO_INLINE enum lane_state call_walker(struct engine *engine, struct engine_lane *lane,
					     struct engine_drain *drain, bool is_stuck)
{
	engine_lane_end_cruise(lane);
	if (is_stuck)
		engine_lane_walk(lane);
	return proceed(engine, lane, drain, false);
}

static ALWAYS_INLINE enum lane_state advance(struct engine *engine, struct engine_lane *lane,
					     struct engine_drain *drain, enum engine_output output)
{
	engine_step(&engine->cache, lane, output);
	/* A path has a mark for each change of bias. */
	if (output != OUTPUT_PATH || likely(lane->cruise.bias == lane->walker->flow.at.bias) ||
	    engine_lane_tell_position(lane))
		return LANE_CRUISES;
	return call_walker(engine, lane, drain, false);
}

/* The entry is the right one, and it is the return stack that does not allow it. */
static enum lane_state step_past_stack(struct engine *engine, struct engine_lane *lane,
				       struct engine_drain *drain)
{
	struct cruise *cruise = &lane->cruise;

	if (!(cruise->entry->shape & TAKES_TIP) || depth_after_step(cruise) >= 0 ||
	    lane->walker->flow.returns.foreign)
		return call_walker(engine, lane, drain, true);
	/* A TIP can return from a call that is not on the stack. Lend it one to pop. */
	cruise->depth++;
	return advance(engine, lane, drain, output_of(lane));
}

/* Deals with whatever keeps a lane from its next transition. */
static NO_INLINE enum lane_state attend(struct engine *engine, struct engine_lane *lane,
					struct engine_drain *drain)
{
	struct cruise *cruise = &lane->cruise;

	if (cruise->key >> KEY_TOKEN_BITS == PLACE_UNLOCATED || !(uint8_t)cruise->key)
		return call_walker(engine, lane, drain, false);
	if (cruise->entry->key == cruise->key)
		return step_past_stack(engine, lane, drain);

	struct transition *entry = transition_cache_fill(&engine->cache, cruise->key);

	if (entry)
		cruise->entry = entry;
	return engine_step_is_ready(cruise) ? advance(engine, lane, drain, output_of(lane))
					    : call_walker(engine, lane, drain, true);
}

/* The hot loop. It runs until a lane stops cruising, and returns which one that is and why. */
static ALWAYS_INLINE enum lane_state cruise(struct engine *engine, const struct lanes *lanes,
					    struct engine_drain *drain, enum engine_output output,
					    size_t *stopped)
{
	struct engine_lane *const *end = lanes->items + lanes->count;

	for (;;) {
		for (struct engine_lane *const *turn = lanes->items; turn < end; turn++) {
			enum lane_state state = engine_step_is_ready(&(*turn)->cruise)
							? advance(engine, *turn, drain, output)
							: attend(engine, *turn, drain);

			if (unlikely(state != LANE_CRUISES)) {
				*stopped = (size_t)(turn - lanes->items);
				return state;
			}
		}
	}
}

static NO_INLINE enum lane_state cruise_and_count(struct engine *engine, const struct lanes *lanes,
						  struct engine_drain *drain, size_t *stopped)
{
	return cruise(engine, lanes, drain, OUTPUT_COUNTS, stopped);
}

static NO_INLINE enum lane_state cruise_and_do_both(struct engine *engine,
						    const struct lanes *lanes,
						    struct engine_drain *drain, size_t *stopped)
{
	return cruise(engine, lanes, drain, OUTPUT_COUNTS_AND_STEPS, stopped);
}

static NO_INLINE enum lane_state cruise_and_write(struct engine *engine, const struct lanes *lanes,
						  size_t *stopped)
{
	return cruise(engine, lanes, NULL, OUTPUT_PATH, stopped);
}

static enum lane_state cruise_as_needed(struct engine *engine, const struct lanes *lanes,
					struct engine_drain *drain, size_t *stopped)
{
	switch (output_of(lanes->items[0])) {
	case OUTPUT_COUNTS:
		return cruise_and_count(engine, lanes, drain, stopped);
	case OUTPUT_COUNTS_AND_STEPS:
		return cruise_and_do_both(engine, lanes, drain, stopped);
	default:
		return cruise_and_write(engine, lanes, stopped);
	}
}

/* Sets the waiting lanes going. One of them at least gets further. */
static void wake(struct engine *engine, struct lanes *waiting, struct lanes *cruising,
		 struct engine_drain *drain)
{
	struct lanes asleep = *waiting;

	waiting->count = 0;
	for (size_t i = 0; i < asleep.count; i++) {
		enum lane_state state = proceed(engine, asleep.items[i], drain, !cruising->count);
		struct lanes *to = state == LANE_CRUISES ? cruising : waiting;

		if (state != LANE_IS_DONE)
			to->items[to->count++] = asleep.items[i];
	}
}

void engine_run(struct engine *engine, struct engine_lane *lanes, size_t count,
		struct engine_drain *drain)
{
	struct lanes waiting = { .count = count }, cruising = { 0 };

	for (size_t i = 0; i < count; i++)
		waiting.items[i] = &lanes[i];
	while (waiting.count) {
		wake(engine, &waiting, &cruising, drain);
		while (cruising.count) {
			size_t stopped;
			enum lane_state state =
				cruise_as_needed(engine, &cruising, drain, &stopped);

			if (state == LANE_WAITS)
				waiting.items[waiting.count++] = cruising.items[stopped];
			cruising.items[stopped] = cruising.items[--cruising.count];
		}
	}
}
