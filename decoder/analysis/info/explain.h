/* Says in words what an event counts, when it takes a sample and what the sample holds. */
#pragma once

#include "base/text.h"
#include "perfdata/file.h"

/*
 * Adds a line, ended by '\n', for each thing there is to say. Lines begin in lower case and have
 * no full stop.
 */
void explain_event(struct text *lines, const struct perf_file *file,
		   const struct perf_event *event);

/* Of those lines, the ones on what the hardware was told to pick: offcore masks, IBS modes... */
void explain_selection(struct text *lines, const struct perf_file *file,
		       const struct perf_event *event);
/* Of those lines, the one on how a PEBS counter is restarted. */
void explain_pebs(struct text *lines, const struct perf_file *file, const struct perf_event *event);

/* Adds a warning, with no newline, if events had to take turns for registers. False if not. */
bool explain_shortage(struct text *sentence, const struct perf_file *file);

/* The next line of an explanation, which is changed to terminate it; NULL after the last. */
char *explain_next_line(struct text *lines, size_t *position);
