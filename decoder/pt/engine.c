#include "decoder/pt/engine.h"

enum {
	/* A path that is drained is kept this short, and so stays in the first-level cache. */
	SHORT_PATH = 256,
	/* Each of six bits and a TIP can end a transition. */
	MOST_STEPS_PER_TOKEN = 7 * TRANSITION_MAX_STEPS,
	/* From here on a transition might have filled the return stack on its way. */
	TOO_DEEP = RETURN_STACK_SIZE - TRANSITION_MAX_STEPS,
};

enum lane_state { LANE_CRUISES, LANE_WAITS, LANE_IS_DONE };

struct lanes {
	struct engine_lane *items[ENGINE_MAX_LANES];
	size_t count;
};

bool engine_init(struct engine *engine, const struct transition_setup *setup)
{
	engine->failed = false;
	return transition_cache_init(&engine->cache, setup);
}

void engine_deinit(struct engine *engine)
{
	transition_cache_deinit(&engine->cache);
}

bool engine_flush(struct engine *engine)
{
	transition_cache_flush(&engine->cache);
	return !engine->failed;
}

/* Moves `*to` to `where` if `landings` has `landing`. Compilers would make a branch of that. */
static ALWAYS_INLINE void land_if(unsigned landings, enum landing landing, struct tip_target where,
				  struct tip_target *to)
{
#ifdef __x86_64__
	__asm__("test %5, %4; cmovnz %2, %0; cmovnz %3, %1"
		: "+&r"(to->place), "+&r"(to->bias)
		: "rm"(where.place), "rm"(where.bias), "r"(landings), "ri"(landing)
		: "cc");
#else
	*to = landings & landing ? where : *to;
#endif
}

static ALWAYS_INLINE void aim(const struct transition_cache *cache, struct engine_lane *lane,
			      uint32_t key)
{
	struct transition *entry = transition_cache_slot(cache, key);

	lane->key = key;
	lane->entry = entry;
	__builtin_prefetch(entry);
}

static ALWAYS_INLINE bool can_take(const struct engine_lane *lane)
{
	const struct return_stack *stack = &lane->walker->flow.returns;
	int depth = (int)stack->depth + lane->entry->depth_change;

	return likely(lane->entry->key == lane->key) && likely(depth >= (int)stack->foreign) &&
	       likely(depth < TOO_DEEP);
}

/*
 * Pushes, pops, and returns the place that the transition leads to. Writing every push and reading
 * every landing, needed or not, is cheaper than a branch that cannot be foreseen.
 */
static ALWAYS_INLINE uint32_t jump(struct engine_lane *lane, struct return_stack *stack,
				   const struct transition *transition)
{
	size_t top = stack->depth;
	struct tip_target to = { lane->bias, transition->places[TRANSITION_MAX_PUSHES] };

	land_if(transition->landing, LANDS_BY_RETURN,
		(struct tip_target){ stack->biases[top], stack->steps[top] }, &to);
	land_if(transition->landing, LANDS_BY_TIP, *lane->target, &to);
	memcpy(&stack->steps[top + 1], transition->places, sizeof(transition->places));
#pragma GCC unroll 4
	for (size_t i = 1; i <= TRANSITION_MAX_PUSHES; i++)
		stack->biases[top + i] = lane->bias;
	stack->depth += (unsigned)transition->depth_change;
	lane->bias = to.bias;
	return to.place;
}

/* Returns the token to go on with. */
static ALWAYS_INLINE uint8_t spend_token(struct engine_lane *lane, unsigned rest)
{
	uint8_t *token = lane->token;
	size_t is_spent = !rest;

	lane->token = token + is_spent;
	return (uint8_t)(rest | (token[1] & -is_spent));
}

static ALWAYS_INLINE void write_steps(struct path *path, const struct transition *transition)
{
	size_t count = path->steps.count;

	path->steps.count = count + transition->step_count;
	memcpy(path->steps.items + count, transition->steps, sizeof(transition->steps));
}

static ALWAYS_INLINE void take(struct transition_cache *cache, struct engine_lane *lane,
			       bool writes_path)
{
	struct transition *entry = lane->entry;
	struct flow *flow = &lane->walker->flow;
	struct tip_target *target = lane->target;
	uint32_t last = transition_last_step(entry);
	size_t takes_tip = entry->landing & LANDS_BY_TIP;
	uint8_t token = spend_token(lane, entry->rest);

	aim(cache, lane, transition_key(jump(lane, &flow->returns, entry), token));
	lane->target = target + takes_tip;
	lane->last = last;
	flow->instructions += entry->instructions;
	if (writes_path) {
		write_steps(flow->path, entry);
		return;
	}
	target->from = last;
	if (unlikely((entry->uses += lane->is_counted) == UINT32_MAX))
		transition_cache_count(cache, entry);
}

/* Those of the TIPs that the lane has taken since it boarded. */
static void count_edges(struct engine *engine, const struct engine_lane *lane)
{
	for (const struct tip_target *target = lane->first_edge; target < lane->target; target++)
		/* For a target that has to be located, the walker tells of the edge. */
		if (target->from & STEP_MAKES_EDGE && target->place != PLACE_UNLOCATED &&
		    !counts_add_edge(engine->cache.setup.counts,
				     step_block(step_itself(target->from)),
				     step_block(target->place), 1))
			engine->failed = true;
}

/* Lets the walker work until the lane can cruise again. */
static enum lane_state proceed(struct engine *engine, struct engine_lane *lane,
			       struct engine_drain *drain, bool insists)
{
	struct path *path = lane->walker->flow.path;

	for (;; engine_lane_walk(lane)) {
		/* A mark may change the owner of what is counted next. */
		if (drain && (path->marks.count || path->steps.count > SHORT_PATH) &&
		    !drain->take(drain, engine, lane, insists))
			return LANE_WAITS;
		if (path->failed || lane->walker->done)
			return LANE_IS_DONE;
		if (engine_lane_board(lane))
			break;
	}
	if (!drain && !vector_reserve(&path->steps, (size_t)(lane->tokens.end - lane->token + 1) *
							    MOST_STEPS_PER_TOKEN)) {
		path->failed = true;
		return LANE_IS_DONE;
	}
	aim(&engine->cache, lane, lane->key);
	return LANE_CRUISES;
}

/* The walker lands the last branch, and takes the next packet too if the lane `is_stuck` there. */
static NO_INLINE enum lane_state call_walker(struct engine *engine, struct engine_lane *lane,
					     struct engine_drain *drain, bool is_stuck)
{
	if (lane->is_counted)
		count_edges(engine, lane);
	engine_lane_alight(lane);
	if (is_stuck)
		engine_lane_walk(lane);
	return proceed(engine, lane, drain, false);
}

static ALWAYS_INLINE enum lane_state advance(struct engine *engine, struct engine_lane *lane,
					     struct engine_drain *drain, bool writes_path)
{
	take(&engine->cache, lane, writes_path);
	/* A path has a mark for each change of bias. */
	if (!writes_path || likely(lane->bias == lane->walker->flow.at.bias) ||
	    engine_lane_touch_down(lane))
		return LANE_CRUISES;
	*lane->token = (uint8_t)lane->key;
	return call_walker(engine, lane, drain, false);
}

/* Deals with whatever keeps a lane from its next transition. */
static NO_INLINE enum lane_state attend(struct engine *engine, struct engine_lane *lane,
					struct engine_drain *drain)
{
	struct transition_cache *cache = &engine->cache;

	*lane->token = (uint8_t)lane->key;
	if (engine_lane_pass_time(lane)) {
		aim(cache, lane, lane->key);
		return LANE_CRUISES;
	}
	if (lane->key >> KEY_TOKEN_BITS == PLACE_UNLOCATED)
		return call_walker(engine, lane, drain, false);
	if (!*lane->token || lane->entry->key == lane->key ||
	    lane->walker->clock.now >= lane->walker->deadline)
		return call_walker(engine, lane, drain, true);

	struct transition *entry = transition_cache_fill(cache, lane->key);

	if (entry)
		lane->entry = entry;
	return can_take(lane) ? advance(engine, lane, drain, !drain)
			      : call_walker(engine, lane, drain, true);
}

/* The hot loop. It runs until a lane stops cruising, and returns which one that is and why. */
static ALWAYS_INLINE enum lane_state cruise(struct engine *engine, const struct lanes *lanes,
					    struct engine_drain *drain, bool writes_path,
					    size_t *stopped)
{
	struct engine_lane *const *end = lanes->items + lanes->count;

	for (;;) {
		for (struct engine_lane *const *turn = lanes->items; turn < end; turn++) {
			enum lane_state state = can_take(*turn)
							? advance(engine, *turn, drain, writes_path)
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
	return cruise(engine, lanes, drain, false, stopped);
}

static NO_INLINE enum lane_state cruise_and_write(struct engine *engine, const struct lanes *lanes,
						  size_t *stopped)
{
	return cruise(engine, lanes, NULL, true, stopped);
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
				drain ? cruise_and_count(engine, &cruising, drain, &stopped)
				      : cruise_and_write(engine, &cruising, &stopped);

			if (state == LANE_WAITS)
				waiting.items[waiting.count++] = cruising.items[stopped];
			cruising.items[stopped] = cruising.items[--cruising.count];
		}
	}
}
