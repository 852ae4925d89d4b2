/* What a reader of a table must know of its event: an offcore mask, a threshold, an IBS mode. */
#pragma once

#include "cmd/output/output.h"
#include "perfdata/file.h"

/* Indented lines, if there is anything to say. Accepts a NULL event. */
void event_print_selection(struct output *out, const struct perf_file *file,
			   const struct perf_event *event);
