/*
 * The tracks of a window at a resolution, in a time that goes by neither the recording nor the
 * window.
 *
 * A wide window is answered from the summary. A narrow one is decoded from the index's checkpoints,
 * and takes its long calls from the summary too, so that they have their true ends and depths.
 */
#pragma once

#include "decoder/analysis/tracks/activity.h"
#include "decoder/analysis/tracks/track_set.h"

/* It points into the session. A zeroed one is empty. */
struct summary {
	struct track_set set;
	bool is_begun;
};

/*
 * Fills one that is not begun, and builds the session's index in the same pass. Of the query it
 * uses only the progress hook, from which the summary may be read. A failure leaves it empty. With
 * `inlines`, which is only for a recording without calls, samples have their inlined frames.
 */
bool summary_fill(struct summary *summary, const struct query *query, bool inlines,
		  struct error *err);
void summary_deinit(struct summary *summary);

struct track_options {
	enum track_kind kind;
	uint64_t resolution;
	bool inlines, by_instructions;
	struct time_window instructions; /* those that are wanted, if they are the axis */
};

/* Set the first four members. It borrows them. */
struct tracks {
	struct query *query;
	const struct track_set *summary;
	const struct cpu_runs *runs;
	struct track_options options;

	struct time_window window;
	unsigned level;
	bool has_detail;
	struct track_set detail;
};

/* Decodes what it must. Call tracks_deinit() even after a failure. */
bool tracks_prepare(struct tracks *tracks, struct error *err);
void tracks_deinit(struct tracks *tracks);

/* Whether the boxes have inlined frames: a window can be too long for that. */
bool tracks_have_inlined(const struct tracks *tracks);

/* Both replace `boxes`, by depth from 0 and then by start. They are false if memory ran out. */
bool tracks_of_thread(const struct tracks *tracks, uint64_t thread, struct boxes *boxes);
bool tracks_of_cpu(const struct tracks *tracks, int32_t cpu, struct boxes *boxes);
