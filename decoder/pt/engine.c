#include "decoder/pt/engine.h"

#include "decoder/pt/engine_step.h"

enum {
	/* A path that is only counted is kept this short, and so stays in the first-level cache. */
	SHORT_PATH = 256,
	/* Each of six bits and a TIP can end a transition. */
	MOST_STEPS_PER_TOKEN = 7 * TRANSITION_MAX_STEPS,
};

enum slot_state { SLOT_IS_FAST, SLOT_WAITS, SLOT_IS_DONE };

struct slots {
	struct decode_slot *items[ENGINE_MAX_SLOTS];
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
static bool has_stopped(const struct decode_slot *slot)
{
	const struct packet_stream *packets = &slot->walker->packets;

	return packets->packet_start >= slot->stop && packets->at > packets->packet_start;
}

/* Lets the walker work until the slot can take the fast path again. */
static enum slot_state proceed(struct engine *engine, struct decode_slot *slot,
			       struct count_sink *sink, bool insists)
{
	struct path *path = slot->walker->flow.path;
	/* Where the fast path writes steps it counts them itself, so none before them may be left
	 * over. */
	size_t most_steps = slot->walker->config->looks_back ? 0 : SHORT_PATH;

	for (;; decode_slot_walk(slot)) {
		/* A mark may change the task that is counted next. */
		if (sink && (path->marks.count || path->steps.count > most_steps) &&
		    !sink->take(sink, engine, slot, insists))
			return SLOT_WAITS;
		if (unlikely(progress_hook_is_cancelled(&engine->progress)))
			path->failed = true;
		if (path->failed || slot->walker->done || has_stopped(slot))
			return SLOT_IS_DONE;
		if (decode_slot_enter_fast_path(slot, !sink, engine->cache.setup.counts))
			break;
	}

	size_t tokens_left = slot->tokens.count - slot->token + 1;

	if (slot->writes_steps &&
	    !vector_reserve(&path->steps, tokens_left * MOST_STEPS_PER_TOKEN)) {
		path->failed = true;
		return SLOT_IS_DONE;
	}
	engine_step_aim(&engine->cache, &slot->fast, slot->fast.key);
	return SLOT_IS_FAST;
}

static enum engine_output output_of(const struct decode_slot *slot)
{
	if (slot->writes_path)
		return OUTPUT_PATH;
	return slot->writes_steps ? OUTPUT_COUNTS_AND_STEPS : OUTPUT_COUNTS;
}

/* The walker lands the last branch, and takes the next packet too if the slot `is_stuck` there. */
static NO_INLINE enum slot_state call_walker(struct engine *engine, struct decode_slot *slot,
					     struct count_sink *sink, bool is_stuck)
{
	decode_slot_leave_fast_path(slot);
	if (is_stuck)
		decode_slot_walk(slot);
	return proceed(engine, slot, sink, false);
}

static ALWAYS_INLINE enum slot_state advance(struct engine *engine, struct decode_slot *slot,
					     struct count_sink *sink, enum engine_output output)
{
	engine_step(&engine->cache, slot, output);
	/* A path has a mark for each change of bias. */
	if (output != OUTPUT_PATH || likely(slot->fast.bias == slot->walker->flow.at.bias) ||
	    decode_slot_tell_position(slot))
		return SLOT_IS_FAST;
	return call_walker(engine, slot, sink, false);
}

/* The entry is the right one, and it is the return stack that does not allow it. */
static enum slot_state step_past_stack(struct engine *engine, struct decode_slot *slot,
				       struct count_sink *sink)
{
	struct fast_path *fast = &slot->fast;

	if (!(fast->entry->shape & TAKES_TIP) || depth_after_step(fast) >= 0 ||
	    slot->walker->flow.returns.foreign)
		return call_walker(engine, slot, sink, true);
	/* A TIP can return from a call that is not on the stack. Lend it one to pop. */
	fast->depth++;
	return advance(engine, slot, sink, output_of(slot));
}

/* Deals with whatever keeps a slot from its next transition. */
static NO_INLINE enum slot_state attend(struct engine *engine, struct decode_slot *slot,
					struct count_sink *sink)
{
	struct fast_path *fast = &slot->fast;

	if (fast->key >> KEY_TOKEN_BITS == PLACE_UNLOCATED || !(uint8_t)fast->key)
		return call_walker(engine, slot, sink, false);
	if (fast->entry->key == fast->key)
		return step_past_stack(engine, slot, sink);

	struct transition *entry = transition_cache_fill(&engine->cache, fast->key);

	if (entry)
		fast->entry = entry;
	return engine_step_is_ready(fast) ? advance(engine, slot, sink, output_of(slot))
					  : call_walker(engine, slot, sink, true);
}

/* The hot loop. It runs until a slot leaves the fast path, and returns which one that is and why.
 */
static ALWAYS_INLINE enum slot_state fast(struct engine *engine, const struct slots *slots,
					  struct count_sink *sink, enum engine_output output,
					  size_t *stopped)
{
	struct decode_slot *const *end = slots->items + slots->count;

	for (;;) {
		for (struct decode_slot *const *turn = slots->items; turn < end; turn++) {
			enum slot_state state = engine_step_is_ready(&(*turn)->fast)
							? advance(engine, *turn, sink, output)
							: attend(engine, *turn, sink);

			if (unlikely(state != SLOT_IS_FAST)) {
				*stopped = (size_t)(turn - slots->items);
				return state;
			}
		}
	}
}

static NO_INLINE enum slot_state run_fast_and_count(struct engine *engine,
						    const struct slots *slots,
						    struct count_sink *sink, size_t *stopped)
{
	return fast(engine, slots, sink, OUTPUT_COUNTS, stopped);
}

static NO_INLINE enum slot_state run_fast_and_do_both(struct engine *engine,
						      const struct slots *slots,
						      struct count_sink *sink, size_t *stopped)
{
	return fast(engine, slots, sink, OUTPUT_COUNTS_AND_STEPS, stopped);
}

static NO_INLINE enum slot_state run_fast_and_write(struct engine *engine,
						    const struct slots *slots, size_t *stopped)
{
	return fast(engine, slots, NULL, OUTPUT_PATH, stopped);
}

static enum slot_state run_fast_as_needed(struct engine *engine, const struct slots *slots,
					  struct count_sink *sink, size_t *stopped)
{
	switch (output_of(slots->items[0])) {
	case OUTPUT_COUNTS:
		return run_fast_and_count(engine, slots, sink, stopped);
	case OUTPUT_COUNTS_AND_STEPS:
		return run_fast_and_do_both(engine, slots, sink, stopped);
	default:
		return run_fast_and_write(engine, slots, stopped);
	}
}

/* Sets the waiting slots going. One of them at least gets further. */
static void wake(struct engine *engine, struct slots *waiting, struct slots *running,
		 struct count_sink *sink)
{
	struct slots asleep = *waiting;

	waiting->count = 0;
	for (size_t i = 0; i < asleep.count; i++) {
		enum slot_state state = proceed(engine, asleep.items[i], sink, !running->count);
		struct slots *to = state == SLOT_IS_FAST ? running : waiting;

		if (state != SLOT_IS_DONE)
			to->items[to->count++] = asleep.items[i];
	}
}

void engine_run(struct engine *engine, struct decode_slot *slots, size_t count,
		struct count_sink *sink)
{
	struct slots waiting = { .count = count }, running = { 0 };

	for (size_t i = 0; i < count; i++)
		waiting.items[i] = &slots[i];
	while (waiting.count) {
		wake(engine, &waiting, &running, sink);
		while (running.count) {
			size_t stopped;
			enum slot_state state =
				run_fast_as_needed(engine, &running, sink, &stopped);

			if (state == SLOT_WAITS)
				waiting.items[waiting.count++] = running.items[stopped];
			running.items[stopped] = running.items[--running.count];
		}
	}
}
