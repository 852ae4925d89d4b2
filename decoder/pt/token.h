/*
 * Turns the common packets into tokens of one byte each. Vector instructions are used if the
 * processor has them.
 */
#pragma once

#include "decoder/pt/packet_stream.h"

enum {
	SCAN_MAX_BYTES = 2048,
	SCAN_WINDOW = 64,
	MOST_TOKENS = SCAN_MAX_BYTES + SCAN_WINDOW + 1,
	MOST_TIPS = MOST_TOKENS / 3 + 1, /* the shortest has three bytes */
};

/* A token is a short TNT packet, or 0 for none, with the low bit set if a TIP follows. */
enum { TOKEN_HAS_TIP = 1 };

struct scanned_tip {
	uint64_t ip;
	uint32_t token; /* the index of its own */
	uint32_t start;
};

/* An MTC, or a CYC of up to two bytes. These stand between tokens. */
struct scanned_timing {
	uint16_t start;
	uint16_t next_token;
	uint16_t cycles; /* NO_CYCLES for an MTC */
};

enum { NO_CYCLES = UINT16_MAX };

static inline bool scanned_timing_is_mtc(const struct scanned_timing *timing)
{
	return timing->cycles == NO_CYCLES;
}

struct tokens {
	const uint8_t *bytes; /* which the positions of packets are offsets from */
	size_t count, tip_count, timing_count;
	uint8_t items[MOST_TOKENS +
		      SCAN_WINDOW]; /* a 0 follows the last, and packing writes beyond that */
	struct scanned_tip tips[MOST_TIPS];
	struct scanned_timing timings[MOST_TOKENS];
};

/*
 * Scans the packets ahead in a stream, which must not be in a BBP block, and must end at a PSB or
 * at `readable_end` or later. It stops at the first packet of any other kind, at a TIP to address
 * 0, after about SCAN_MAX_BYTES, or a window before `readable_end`.
 */
void tokens_scan(struct tokens *tokens, const struct packet_stream *packets,
		 const uint8_t *readable_end);
/* The same without vector instructions, which is what a processor without AVX2 gets. */
void tokens_scan_portably(struct tokens *tokens, const struct packet_stream *packets,
			  const uint8_t *readable_end);
