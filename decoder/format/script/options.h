/* What the options that only ptdecode script has ask for. */
#pragma once

#include "base/options/parser.h"
#include "decoder/format/script/records.h"

struct script_options {
	struct style_options style;
	struct itrace itrace;
	const char
		*itrace_option; /* the last option that asked for samples from a trace, or NULL */
	bool no_itrace;
	bool stitch_lbr;
	enum stack_style stacks;
	uint64_t max_stack; /* 0 if not given */
	uint64_t last;	    /* how many samples to show of the end of each thread; 0 for all */
	struct shown_records records;
	bool header, header_only;
};

/* They fill the same struct script_options. The first, which the library has too, finishes it. */
extern const struct option_group itrace_group, script_trace_group, script_output_group;
