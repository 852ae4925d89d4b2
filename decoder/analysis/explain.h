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
