/*
 * A progress bar on stderr. It appears only on a terminal, only once the work has lasted a moment,
 * and not while results are flowing to a terminal or a pipe. One thread at a time.
 */
#pragma once

#include "cmd/output/output.h"

struct progress {
	struct output *out;
	const char *label;
	unsigned columns; /* 0 if it is never shown */
	uint64_t started_ms, next_draw_ms;
};

/* `label` is a word such as "decoding". */
void progress_init(struct progress *progress, struct output *out, const char *label);
/* Cheap enough to call thousands of times a second. */
void progress_update(struct progress *progress, uint64_t done, uint64_t total);
/* Erases the bar. */
void progress_deinit(struct progress *progress);
