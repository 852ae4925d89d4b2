/* The filters in words: for the head of a file, and for the error when nothing passes them. */
#pragma once

#include "base/text.h"
#include "decoder/query/query.h"

/* As options, each led by a space: " --comms perl --time 12.5,13.0". */
void filters_describe(struct text *text, const struct query *query);
/* What the recording has to offer to the filters on time, events and CPUs, each led by "; ". */
void filters_add_hints(struct text *text, const struct query *query);
