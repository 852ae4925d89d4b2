#include "decoder/queue/shard.h"

#include "base/map.h"

struct share shard_share_of(const struct shard *shard, uint64_t total)
{
	unsigned __int128 wide = total;

	if (!shard->count)
		return (struct share){ 0, UINT64_MAX };
	return (struct share){
		(uint64_t)(wide * (shard->number - 1) / shard->count),
		shard->number < shard->count ? (uint64_t)(wide * shard->number / shard->count)
					     : UINT64_MAX,
	};
}

/* Starts at a chunk as a run does after a skip, and decodes up to the last. */
static bool run_from(struct chunk_decoder *decoder, const struct trace_queue *queue,
		     const struct chunk_run *chunks, size_t start, struct chunk_state *state)
{
	const struct chunk *chunk = &chunks->items[start];
	struct chunk_result result = { 0 };
	bool succeeded = chunk_is_first(chunk) ||
			 chunk_decoder_guess(decoder, queue, chunk, &result.exit, state);

	for (; succeeded && chunk < vector_last(chunks); chunk++) {
		succeeded = chunk_decoder_run(decoder, queue, chunk, state, 0, &result);
		*state = result.exit;
	}
	path_deinit(&result.path);
	trace_quality_deinit(&result.quality);
	return succeeded;
}

bool shard_run_up(const struct shard *shard, struct chunk_decoder *decoder,
		  const struct trace_queue *queue, const struct chunk_run *chunks,
		  struct chunk_state *entry)
{
	size_t last = chunks->count - 1;

	if (!run_from(decoder, queue, chunks, last, entry))
		return false;
	for (size_t back = shard->runs_up_from_start ? last : 1;; back *= 2) {
		struct chunk_state nearer = *entry;

		if (!run_from(decoder, queue, chunks, last - MIN(back, last), entry))
			return false;
		if (back >= last || chunk_state_equal(entry, &nearer))
			return true;
	}
}

static uint64_t task_word(struct task_id task)
{
	return (uint64_t)(uint32_t)task.pid << 32 | (uint32_t)task.tid;
}

/* It covers what chunk_state_equal() compares, with a block's place standing in for its id. */
uint64_t shard_seal(const struct trace *trace, const struct trace_queue *queue, uint64_t position,
		    const struct chunk_state *state)
{
	const struct walker_carry *walker = &state->walker;
	const struct trace_clock *clock = &walker->clock;
	const struct sync_switch *sync = &state->attribution.sync;
	const uint64_t words[] = {
		(uint64_t)(queue - trace->queues.items),
		position,
		hash_bytes(&walker->status, sizeof(walker->status)),
		walker->ip,
		walker->last_ip,
		walker->untimed_instructions,
		walker->charged_block ? trace->graph.infos[walker->charged_block].offset + 1 : 0,
		walker->bytes_past_psb,
		clock->now,
		clock->tsc,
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
		sync->has_pending ? task_word(sync->pending) : 0,
		state->attribution.next_entry,
		state->attribution.time,
	};

	return hash_bytes(words, sizeof(words));
}
