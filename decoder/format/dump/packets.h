/* Prints PT packets, a line each. */
#pragma once

#include "decoder/analysis/info/packet_list.h"
#include "decoder/format/writer.h"

/* What follows the offset in a line of text. */
struct line_tail {
	char text[63];
	uint8_t length; /* 0 until it is known */
};

struct packet_printer {
	struct writer *out;
	bool as_json, no_pad, no_timing;
	uint64_t packets, invalid; /* so far, printed or not */
	/* By first byte, which in most packets decides all of the tail but an address. */
	struct line_tail tails[256];
};

/* Whose trace it is. Each is -1 if it is not known. */
struct trace_source {
	int32_t queue, cpu;
};

/* A failure of the writer only ends it early. */
bool dump_packets(struct packet_printer *printer, struct trace_source source,
		  struct packet_carry *carry, struct stream_part part, struct error *err);
