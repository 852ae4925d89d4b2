/* What a reader of a result must know of its event: an offcore mask, a threshold, an IBS mode. */
#pragma once

#include "base/format/json.h"
#include "decoder/format/writer.h"
#include "decoder/query/query.h"

/* Indented lines, if there is anything to say. Accepts a NULL event. */
void event_print_selection(struct writer *out, const struct query *query,
			   const struct perf_event *event);
/* The members "source" and, if there is anything to say, "explanation". */
void event_print_notes_json(struct json *json, const struct query *query,
			    const struct perf_event *event);
