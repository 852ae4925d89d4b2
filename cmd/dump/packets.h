/* Prints PT packets, a line each. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/packet_list.h"

struct packet_printer {
	struct output *out;
	bool as_json, no_pad, no_timing;
	uint64_t packets, invalid; /* so far, printed or not */
};

/* Whose trace it is. Each is -1 if it is not known. */
struct trace_source {
	int32_t queue, cpu;
};

/* A failure of the output only ends it early. */
bool print_packets(struct packet_printer *printer, struct trace_source source,
		   struct packet_stream *stream, struct trace_piece piece, struct error *err);
