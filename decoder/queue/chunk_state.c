#include "decoder/queue/chunk_state.h"

/* A state without its padding, its dead members and its block id. */
struct words {
	uint64_t at[30];
};

static uint64_t task_word(struct task_id task)
{
	return (uint64_t)(uint32_t)task.pid << 32 | (uint32_t)task.tid;
}

/* The one list of what a state consists of. */
static struct words words_of(const struct chunk_state *state)
{
	const struct walker_carry *walker = &state->walker;
	const struct trace_clock *clock = &walker->clock;
	const struct sync_switch *sync = &state->attribution.sync;

	return (struct words){ {
		hash_bytes(&walker->status, sizeof(walker->status)),
		walker->ip,
		walker->last_ip,
		walker->untimed_instructions,
		walker->uncharged.ticks,
		walker->uncharged.instructions,
		walker->bytes_past_psb,
		clock->now,
		clock->tsc,
		clock->limit,
		clock->refused,
		clock->ctc_base,
		clock->ctc_elapsed,
		clock->tma_ctc,
		clock->mtc,
		clock->ctc_source,
		clock->cbr,
		clock->has_cycles,
		clock->cycle_base,
		clock->cycles,
		hash_bytes(&clock->measured_ticks_per_cycle,
			   sizeof(clock->measured_ticks_per_cycle)),
		sync->state,
		task_word(sync->current),
		sync->has_pending,
		sync->is_switching,
		sync->is_in_nmi,
		sync->has_pending ? task_word(sync->pending) : 0,
		state->attribution.next_entry,
		state->attribution.time,
		state->attribution.task_is_by_time,
	} };
}

bool chunk_state_equal(const struct chunk_state *a, const struct chunk_state *b)
{
	struct words left = words_of(a), right = words_of(b);

	return a->walker.charged_block == b->walker.charged_block &&
	       memcmp(&left, &right, sizeof(left)) == 0;
}

uint64_t chunk_state_hash(const struct chunk_state *state, const struct block_graph *graph)
{
	uint32_t block = state->walker.charged_block;
	struct words words = words_of(state);

	return hash_combine(hash_bytes(&words, sizeof(words)),
			    block ? graph->infos[block].offset + 1 : 0);
}
