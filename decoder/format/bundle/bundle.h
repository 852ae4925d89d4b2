/* Packs a recording with its binaries into one file, which is as private as what it holds. */
#pragma once

#include "decoder/format/writer.h"
#include "decoder/query/query.h"

struct bundle_summary {
	uint64_t size;		 /* in bytes */
	uint64_t files, lacking; /* besides the recording: packed, and not found */
	bool has_command_line;
};

/* Of the query it uses only the session and the progress hook. The session must have a file. */
bool bundle_write(const struct query *query, struct writer *out, struct bundle_summary *summary,
		  struct error *err);
