#include "decoder/queue/shard.h"

#include "base/map.h"

/* A switch-out and a switch-in. */
enum { RECORDS_OF_A_SWITCH = 2 };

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

/*
 * Starts at a chunk as a run does after a skip, and decodes up to the last. `switch_records` is how
 * many of those it has passed on the way.
 */
static bool run_from(struct chunk_decoder *decoder, const struct trace_queue *queue,
		     const struct chunk_run *chunks, size_t start, struct chunk_state *state,
		     size_t *switch_records)
{
	const struct chunk *chunk = &chunks->items[start];
	struct chunk_task task = { *chunk };
	struct chunk_batch batch = { queue, { &task }, 1 };
	bool succeeded = chunk_is_first(chunk) || chunk_decoder_guess(decoder, &batch);
	size_t first_entry = task.entry.attribution.next_entry;

	for (; succeeded && chunk < vector_last(chunks); chunk++) {
		task.chunk = *chunk;
		succeeded = chunk_decoder_run(decoder, &batch, 0);
		task.entry = task.exit;
	}
	*state = task.entry;
	*switch_records = state->attribution.next_entry - first_entry;
	chunk_task_deinit(&task);
	return succeeded;
}

bool shard_warm_up(const struct shard *shard, const struct trace *trace,
		   struct chunk_decoder *decoder, const struct trace_queue *queue,
		   const struct chunk_run *chunks, struct chunk_state *entry)
{
	/* sync_switch remembers a gap until the next switch, so two starts after that can err
	 * alike. */
	size_t records_needed = trace->sync == SYNC_IS_POSSIBLE ? RECORDS_OF_A_SWITCH : 0;
	size_t last = chunks->count - 1, records;

	if (!run_from(decoder, queue, chunks, last, entry, &records))
		return false;
	for (size_t back = shard->runs_up_from_start ? last : 1;; back *= 2) {
		struct chunk_state nearer = *entry;

		if (!run_from(decoder, queue, chunks, last - MIN(back, last), entry, &records))
			return false;
		if (back >= last ||
		    (records >= records_needed && chunk_state_equal(entry, &nearer)))
			return true;
	}
}

uint64_t shard_state_hash(const struct trace *trace, const struct trace_queue *queue,
			  uint64_t position, const struct chunk_state *state)
{
	return hash_combine(hash_combine((uint64_t)(queue - trace->queues.items), position),
			    chunk_state_hash(state, &trace->graph));
}
