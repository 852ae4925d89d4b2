/*
 * The engine's innermost step, in which a cruising lane takes one transition. Nothing in it
 * branches on what the traced program did. Only engine.c includes this.
 */
#pragma once

#include "decoder/pt/engine_lane.h"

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

static ALWAYS_INLINE void engine_step_aim(const struct transition_cache *cache,
					  struct engine_lane *lane, uint32_t key)
{
	struct transition *entry = transition_cache_slot(cache, key);

	lane->key = key;
	lane->entry = entry;
	__builtin_prefetch(entry);
}

/* Whether the entry aimed at is the one, and the return stack allows it. */
static ALWAYS_INLINE bool engine_step_is_ready(const struct engine_lane *lane)
{
	/* From here on a transition might have filled the return stack on its way. */
	enum { TOO_DEEP = RETURN_STACK_SIZE - TRANSITION_MAX_STEPS };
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

/* Takes the transition that is ready, and aims at the next. */
static ALWAYS_INLINE void engine_step(struct transition_cache *cache, struct engine_lane *lane,
				      bool writes_path)
{
	struct transition *entry = lane->entry;
	struct flow *flow = &lane->walker->flow;
	struct tip_target *target = lane->target;
	uint32_t last = transition_last_step(entry);
	size_t takes_tip = entry->landing & LANDS_BY_TIP;
	uint8_t token = spend_token(lane, entry->rest);

	engine_step_aim(cache, lane, transition_key(jump(lane, &flow->returns, entry), token));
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
