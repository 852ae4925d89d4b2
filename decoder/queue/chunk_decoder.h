/*
 * Decodes chunks, several at once so that the engine has slots to take turns with. Each worker has
 * one, and keeps its caches from chunk to chunk.
 */
#pragma once

#include "decoder/pt/engine.h"
#include "decoder/queue/chunk.h"
#include "decoder/queue/chunk_state.h"

enum { MOST_CHUNKS_AT_ONCE = ENGINE_MAX_SLOTS };

/* Counts paths bit by bit as they grow, so that they are never whole. One for each worker. */
struct path_sink {
	struct count_sink count_sink;
	struct counts *counts;
	enum edge_kinds edge_kinds;
	/* The next chunks are of this queue. A weight of -1 takes them back; 0 drops them. */
	void (*begin)(struct path_sink *sink, const struct trace_queue *queue, int weight);
};

struct decoding_options {
	enum walk_depth depth;
	const struct time_windows *windows; /* not NULL */
	bool thins_paths;		    /* see path.h */
	bool keeps_steps;		    /* a thinned path has its tags, but lacks no step */
	enum charge_detail charges;	    /* a whole path gets them placed: see charge_marks.h */
	bool has_large_cache;		    /* of transitions; a run decides that itself */
	bool only_walks; /* slow, but the reference that the engine is tested against */
	struct progress_hook progress; /* a run tells it the bytes taken or skipped */
};

struct chunk_decoder;

/* NULL if memory ran out. It borrows what it is given. With no sink, paths are kept whole. */
struct chunk_decoder *chunk_decoder_create(struct trace *trace,
					   const struct decoding_options *options,
					   struct path_sink *sink);
/* Accepts NULL. */
void chunk_decoder_destroy(struct chunk_decoder *decoder);

/* One chunk's way through a decoder. Zero it before its first use. */
struct chunk_task {
	struct chunk chunk;
	struct chunk_state entry; /* not read for the first chunk of a range */

	struct path path; /* stays empty if there is a sink */
	struct trace_quality quality;
	struct chunk_state exit; /* unless the chunk is the last of its range */
	struct walk *rest;	 /* of a long chunk that has been begun and not finished */
};

void chunk_task_deinit(struct chunk_task *task);

/* Some chunks of one queue. */
struct chunk_batch {
	const struct trace_queue *queue;
	struct chunk_task *tasks[MOST_CHUNKS_AT_ONCE];
	size_t count;
};

/*
 * Guesses the state at the start of each chunk by decoding the segment before it. Nearly all state
 * is forgotten within a segment; what is not is kept from `entry`, which is a true state from
 * before. False if memory ran out, here and below.
 */
bool chunk_decoder_guess(struct chunk_decoder *decoder, const struct chunk_batch *batch);

/* A chunk's results depend on nothing but the chunk and its entry state. */
bool chunk_decoder_run(struct chunk_decoder *decoder, const struct chunk_batch *batch, int weight);

/*
 * Where PSBs are far apart, a whole path would be too large. So with no sink, the function above
 * passes over a long chunk, and each call of the one below replaces the path by its next part. The
 * other results are valid once `rest` is NULL again. An interval of time that spans two parts is
 * charged within one.
 */
bool chunk_decoder_is_long(const struct chunk_decoder *decoder, const struct chunk *chunk);
bool chunk_decoder_run_part(struct chunk_decoder *decoder, const struct trace_queue *queue,
			    struct chunk_task *task);
