/* Picks the chunks of one queue that a run wants: those in its windows of time and in its shard. */
#pragma once

#include "decoder/queue/chunk_index.h"
#include "decoder/queue/shard.h"

/* What the pickers of one run share. Zero the last two. */
struct picking {
	const struct trace *trace;
	const struct time_windows *windows;
	bool leads_up; /* only the chunks after the last window are skipped */
	size_t chunk_size;
	struct shard shard;
	const struct chunk_index *index; /* or NULL */
	struct text scratch;		 /* if it has failed, the chunks are wrong */
	uint64_t skipped_bytes;
};

struct chunk_picker {
	struct chunk_cutter cutter;	   /* its `next` is the next that is wanted */
	bool has_skipped;		   /* chunks, right before that one */
	uint64_t start;			   /* chunks that end by this position are skipped */
	uint64_t end;			   /* of the positions at which the shard's chunks start */
	bool hands_over;		   /* the last chunk's exit state to the next shard */
	const struct chunk_groups *groups; /* or NULL */
	size_t group;			   /* none before this one starts with the next chunk */
};

/*
 * If the first chunk goes on from those of an earlier shard, they and then it are put in `warm_up`.
 * False if memory ran out.
 */
bool chunk_picker_init(struct chunk_picker *picker, struct picking *picking, size_t queue,
		       uint64_t start, struct chunk_run *warm_up);
void chunk_picker_advance(struct chunk_picker *picker, struct picking *picking);

/* Whether the next chunk does not go on from the one before. */
static inline bool chunk_picker_starts_afresh(const struct chunk_picker *picker)
{
	return picker->has_skipped || chunk_is_first(&picker->cutter.next);
}
