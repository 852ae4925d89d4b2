/* What a reader of the JSON must know of an event: an offcore mask, a threshold, an IBS mode. */
#pragma once

#include "decoder/format/json/json.h"
#include "perfdata/file.h"

/* The members "source" and, if there is anything to say, "explanation". */
void event_print_notes_json(struct json *json, const struct perf_file *file,
			    const struct perf_event *event);
