/* Lists the records of a recording and the packets of its trace, as they are stored. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/samples/filter.h"

struct dump_options {
	bool is_bare;		     /* the file is a PT stream, and no recording */
	const struct filter *filter; /* only its CPUs count */
	bool json, hex, no_packets, no_pad, no_timing;
};

/* Nothing is decoded, so it needs no session. "-" is standard input. */
bool dump_write(const char *path, const struct dump_options *options, struct writer *out,
		struct error *err);
