/* What the formats of timelines share: the size budget, and what each slice is called. */
#pragma once

#include "decoder/analysis/timeline/slices.h"
#include "decoder/format/export/job.h"
#include "decoder/format/export/labels.h"

/* A file in the making. */
struct timeline_file {
	struct text *text;
	struct labels labels;
	uint64_t first_time;
	uint32_t count; /* of whatever the format likes; 0 at first */
};

struct timeline_track {
	uint32_t number; /* counts from 1 */
	const char *name;
	int32_t pid, tid; /* made up where another track has the true one */
	bool is_task;	  /* else it is idle or unknown, and the ids are made up */
};

struct slice_look {
	struct label name; /* its number means something only for a call or a sampled frame */
	const char *category;
	const char *note; /* NULL if nothing about it is in doubt */
};

struct timeline_client {
	size_t least_slice_size; /* in bytes, which bounds how many slices are worth keeping */
	/* `notes` are lines on the recording and on what was left out. */
	void (*begin)(struct timeline_file *file, const char *notes);
	void (*add_track)(struct timeline_file *file, const struct timeline_track *track);
	void (*add_edge)(struct timeline_file *file, const struct timeline_track *track,
			 struct slice_edge edge);
	const char *footer;
};

bool timeline_export(const struct export_job *job, const struct timeline_client *client,
		     struct error *err);

/* Valid until the next call. */
struct slice_look slice_look(struct timeline_file *file, const struct slice *slice);
