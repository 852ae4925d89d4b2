/* Decodes one chunk at a time. Each worker has one, and keeps its caches from chunk to chunk. */
#pragma once

#include "decoder/queue/chunk.h"
#include "decoder/queue/chunk_state.h"

/* Takes a path bit by bit as it grows, so that it is never whole. One for each worker. */
struct path_drain {
	enum edge_kinds edge_kinds;
	struct walker_shortcut *shortcut; /* may be NULL */
	/* What follows is of this queue. A weight of -1 takes it back, and one of 0 drops it. */
	void (*begin)(struct path_drain *drain, const struct trace_queue *queue, int weight);
	/* Consumes and clears the path; sets its `failed` if memory runs out. */
	void (*take)(struct path_drain *drain, struct path *path);
};

struct chunk_decoder {
	struct trace *trace;
	struct walker_config config;
	const struct time_windows *windows;
	struct path_drain *drain; /* NULL to keep paths whole */
	struct locator *locator;
	struct text bytes; /* of a chunk that lies in several pieces */
	struct path scratch_path;
	struct trace_quality scratch_quality;
};

/* False if memory ran out. The decoder borrows what it is given. */
bool chunk_decoder_init(struct chunk_decoder *decoder, struct trace *trace, enum walk_depth depth,
			const struct time_windows *windows, struct path_drain *drain);
void chunk_decoder_deinit(struct chunk_decoder *decoder);

struct chunk_result {
	struct path path; /* stays empty if there is a drain */
	struct trace_quality quality;
	struct chunk_state exit; /* unless the chunk is the last of its stretch */
};

/*
 * Guesses the state at the start of a chunk by decoding the segment before it. Nearly all state is
 * forgotten within a segment; what is not is taken from `earlier`, a true state from before.
 * False if memory ran out, here and below.
 */
bool chunk_decoder_guess(struct chunk_decoder *decoder, const struct trace_queue *queue,
			 const struct chunk *chunk, const struct chunk_state *earlier,
			 struct chunk_state *guess);

/* `entry` is not read for the first chunk of a stretch. Equal arguments give equal results. */
bool chunk_decoder_run(struct chunk_decoder *decoder, const struct trace_queue *queue,
		       const struct chunk *chunk, const struct chunk_state *entry, int weight,
		       struct chunk_result *result);
