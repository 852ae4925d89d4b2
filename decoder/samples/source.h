/* What produced an event's samples, as far as its attr and the recording's features tell. */
#pragma once

#include "decoder/samples/sample.h"
#include "perfdata/file.h"

enum sample_source event_source(const struct perf_file *file, const struct perf_event *event);

enum stack_method { STACK_METHOD_NONE, STACK_METHOD_CHAIN, STACK_METHOD_LBR, STACK_METHOD_DWARF };

/* How the user half of its stacks was recorded: perf's --call-graph fp, lbr or dwarf. */
enum stack_method event_stack_method(const struct perf_event *event);
