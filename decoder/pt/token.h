/*
 * Turns the common packets into tokens of one byte each. Short TNTs and padding, which are most
 * packets, are taken a run at a time by vector instructions.
 */
#pragma once

#include "decoder/pt/packet_stream.h"

enum {
	SCAN_MAX_BYTES = 2048,
	SCAN_WINDOW = 64,
	MOST_TOKENS = SCAN_MAX_BYTES + SCAN_WINDOW + 1,
	MOST_TIPS = MOST_TOKENS / 3 + 1,
};

/* A token is a short TNT packet, or 0 for none, with the low bit set if a TIP follows. */
enum { TOKEN_HAS_TIP = 1, TOKEN_TIMING = 0 /* an MTC or a CYC */ };

struct scanned_tip {
	uint64_t ip;
	const uint8_t *end; /* of the packet */
	const uint8_t *next_token;
};

struct tokens {
	uint8_t items[MOST_TOKENS + SCAN_WINDOW];
	const uint8_t *end; /* of the items; a 0 stands there */
	struct scanned_tip tips[MOST_TIPS];
	size_t tip_count;
	const uint8_t *timings[MOST_TOKENS]; /* where those packets start */
};

/*
 * Scans the packets ahead in a stream, which must not be in a BBP block; memory may be read up to
 * `readable_end`. It stops at the first packet of any other kind, at a TIP to address 0, after
 * about SCAN_MAX_BYTES, or some way before `readable_end`.
 */
void tokens_scan(struct tokens *tokens, const struct packet_stream *packets,
		 const uint8_t *readable_end);
/* The same without vector instructions, which is what other architectures get. */
void tokens_scan_portably(struct tokens *tokens, const struct packet_stream *packets,
			  const uint8_t *readable_end);
