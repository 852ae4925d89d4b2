/*
 * The packets of one PSB segment in turn, with padding skipped and addresses made whole. To look
 * ahead, read from a copy.
 */
#pragma once

#include "decoder/pt/packet.h"

struct packet_stream {
	const uint8_t *at, *end;
	const uint8_t *packet_start; /* of the one last read or refused */
	uint64_t last_ip;
	struct packet_context context;
	unsigned errata;
};

/* The segment that follows the PSB at `psb`, up to the next PSB or to `limit`. */
struct packet_stream packet_stream_after_psb(const uint8_t *psb, const uint8_t *limit,
					     unsigned errata);

/*
 * The payload of an IP packet becomes its address, or 0 if that is suppressed. At the end of the
 * segment the result is PACKET_CUT_SHORT, and `packet_start` is the end too.
 */
enum packet_result packet_stream_next(struct packet_stream *stream, struct packet *packet);

/* For a reader that wants no branches: passes over PADs and short TNTs, which are most packets. */
static inline void packet_stream_skip_tnts(struct packet_stream *stream)
{
	enum { EXTENDED = 0x02 };

	while (!stream->context.item_size && stream->at < stream->end && !(*stream->at & 1) &&
	       *stream->at != EXTENDED)
		stream->at++;
}

/* Skips a run of PAD a word at a time: hardware traces can be half padding. */
static inline const uint8_t *skip_padding(const uint8_t *at, const uint8_t *end)
{
	for (; end - at >= 8; at += 8) {
		uint64_t word = load_little_endian(at);

		if (word)
			return at + __builtin_ctzll(word) / 8;
	}
	while (at < end && *at == OPCODE_PAD)
		at++;
	return at;
}

/* The payload of the first TSC in the PSB+ at `psb`. False if there is none. */
bool psb_find_tsc(const uint8_t *psb, const uint8_t *limit, uint64_t *payload);
/* Whether the PSB+ at `psb` is whole and has no FUP, which means that tracing is off. */
bool psb_shows_tracing_off(const uint8_t *psb, const uint8_t *limit);
/* If so, its TSC carries the guest's offset. */
bool psb_is_in_guest(const uint8_t *psb, const uint8_t *limit);

/*
 * Whether bytes that start with a packet need no PSB before them: tracing is off until they have
 * given the mode and a whole address. `tsc` is the payload of the first TSC before that, or 0.
 */
bool packets_begin_afresh(struct bytes bytes, uint64_t *tsc);
