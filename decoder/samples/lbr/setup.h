/* What a recording tells of the LBR behind an event's call stacks. */
#pragma once

#include "perfdata/file.h"

struct lbr_setup {
	unsigned depth; /* 0 if it is not known */
	bool is_wiped;	/* at each context switch, as Linux before 6.15 does for CPU-wide events */
};

struct lbr_setup lbr_setup_of(const struct perf_file *file, const struct perf_event *event);
