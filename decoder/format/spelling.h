/* Options written back as a command line, so that a saved result can say how it was made. */
#pragma once

#include "base/text.h"
#include "decoder/samples/filter.h"

/* Adds "--pid 7 --dsos a,b", or nothing for a filter that lets everything pass. */
void filter_spell(const struct filter *filter, struct text *text);

/* What such a spelling leaves out. */
struct spelled_filter {
	bool selects_code;	     /* by binary or function */
	bool selects_tasks_or_times; /* CPUs count as tasks */
};

struct spelled_filter filter_read_spelling(const char *spelling);
