/*
 * A shard is one of N contiguous shares of every queue, for another process or machine to decode.
 * Together the shards count exactly what one run does, if each starts from the true state.
 *
 * A shard cannot know that state without decoding all that comes before. So it takes a warm-up,
 * from further and further back until two starts agree, and leaves the proof to whoever adds the
 * shards up: each adds the hash of its exit state and subtracts that of its entry state, and the
 * state hashes cancel only if every shard began where the one before it ended.
 */
#pragma once

#include "decoder/queue/chunk_decoder.h"

/* A zeroed one is the whole. */
struct shard {
	uint32_t number, count; /* the first is 1 */
	bool runs_up_from_start;
};

/* Of things that are numbered from 0; `end` is excluded. */
struct share {
	uint64_t first, end;
};

/* The last share is open-ended. */
struct share shard_share_of(const struct shard *shard, uint64_t total);

/* Consecutive chunks of one range, of which the first starts afresh. */
struct chunk_run {
	VECTOR_OF(struct chunk);
};

/* The state at the start of the last chunk. Nothing is counted. False if memory ran out. */
bool shard_warm_up(const struct shard *shard, const struct trace *trace,
		   struct chunk_decoder *decoder, const struct trace_queue *queue,
		   const struct chunk_run *chunks, struct chunk_state *entry);

/* A hash of the state at a position, which is the same in every process. */
uint64_t shard_state_hash(const struct trace *trace, const struct trace_queue *queue,
			  uint64_t position, const struct chunk_state *state);
