/*
 * Feeds a trace to a tracker, up to the end of the last window, so that each thread's runs come in
 * their true order.
 *
 * The queues take turns by time, at the places where a thread can have come from another CPU.
 * Those places are in the trace itself, so the order does not depend on workers or chunks.
 */
#pragma once

#include "decoder/query/quality.h"
#include "decoder/stacks/partial_trees.h"

/* Embed it. */
struct replay_host {
	/* Called between chunks, and may be NULL. A failure ends the replay with its error. */
	bool (*between_chunks)(struct replay_host *host, struct error *err);
	/*
	 * If this is not NULL, the observers hear nothing of most partial trees, and `merge` must
	 * instead give the thread their frames. A thread's times are exact only with timed ones.
	 */
	struct path_summarizer *partial_tree_summarizer;
	/* May be NULL, to accept all that suit the stack. */
	bool (*accepts)(struct replay_host *host, const struct tracked_thread *thread,
			const struct partial_trees *found, const struct partial_tree *partial);
	void (*merge)(struct replay_host *host, struct tracked_thread *thread,
		      const struct partial_trees *found, const struct partial_tree *partial);
	/* May be NULL. A reader has opened a path, or has read it all. False if memory ran out. */
	bool (*pass_path)(struct replay_host *host, const struct path_reader *reader,
			  const struct decoded_chunk *chunk, bool has_ended);
	void *path_context; /* for that function */
	const struct checkpoint
		*checkpoint;  /* to go on from, or NULL for the one that any query may */
	bool draws_functions; /* times stay as they are without the observer's `run` */
	size_t chunk_size;    /* 0 to let the run choose */
};

/* A `merge` for a host that wants only the frames that stay open. */
void replay_merge_frames(struct replay_host *host, struct tracked_thread *thread,
			 const struct partial_trees *found, const struct partial_tree *partial);

/* Finishes the tracker, and fills in what `quality` says of the trace. */
bool replay_trace(struct query *query, struct stack_tracker *tracker, struct replay_host *host,
		  struct quality *quality, struct error *err);
