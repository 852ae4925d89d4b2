#include "decoder/pt/packet_stream.h"

#include "decoder/pt/errata.h"

struct packet_stream packet_stream_after_psb(const uint8_t *psb, const uint8_t *limit,
					     unsigned errata)
{
	const uint8_t *start = psb + PSB_SIZE;
	size_t size = packet_find_psb((struct bytes){ start, (size_t)(limit - start) });

	return (struct packet_stream){ .at = start, .end = start + size, .errata = errata };
}

/* The bytes that an erratum has made meaningless at the stream's position, if any. */
static size_t spoilt_bytes(const struct packet_stream *stream)
{
	const uint8_t *at = stream->at;
	size_t left = (size_t)(stream->end - at);

	/* The first byte of a longer CYC, and then an OVF in place of the rest. */
	if (stream->errata & ERRATUM_SKD007 && left >= 3 && (at[0] & 7) == 7 && at[1] == 0x02 &&
	    at[2] == 0xf3)
		return 1;
	/* A TMA with reserved bits set, and the byte after it. */
	if (stream->errata & ERRATUM_SKZ84 && left >= 8 && at[0] == 0x02 && at[1] == 0x73 &&
	    (at[4] || at[6] > 1))
		return 8;
	return 0;
}

enum packet_result packet_stream_next(struct packet_stream *stream, struct packet *packet)
{
	size_t spoilt = 0;

	do
		stream->at = skip_padding(stream->at + spoilt, stream->end);
	while ((spoilt = spoilt_bytes(stream)));
	stream->packet_start = stream->at;

	struct bytes rest = { stream->at, (size_t)(stream->end - stream->at) };
	enum packet_result result = packet_decode(rest, &stream->context, packet);

	if (result != PACKET_OK)
		return result;
	stream->at += packet->size;
	if (packet->type >= PACKET_TIP && packet->type <= PACKET_FUP &&
	    packet->ip_form != IP_SUPPRESSED) {
		stream->last_ip =
			packet_expand_ip(packet->ip_form, packet->payload, stream->last_ip);
		packet->payload = stream->last_ip;
	}
	return PACKET_OK;
}

/* The first packet of this type in a PSB+, or else the one that ends it, or else a PAD. */
static struct packet find_in_psb(const uint8_t *psb, const uint8_t *limit, enum packet_type type)
{
	size_t size = MIN((size_t)(limit - psb), PSB_PLUS_MAX_SIZE);
	struct packet_stream stream = { .at = psb + PSB_SIZE, .end = psb + size };
	struct packet packet;

	while (size >= PSB_SIZE && packet_stream_next(&stream, &packet) == PACKET_OK)
		if (packet.type == type || packet.type == PACKET_PSBEND ||
		    packet.type == PACKET_OVF)
			return packet;
	return (struct packet){ .type = PACKET_PAD };
}

bool psb_find_tsc(const uint8_t *psb, const uint8_t *limit, uint64_t *payload)
{
	struct packet packet = find_in_psb(psb, limit, PACKET_TSC);

	*payload = packet.payload;
	return packet.type == PACKET_TSC;
}

bool psb_is_in_guest(const uint8_t *psb, const uint8_t *limit)
{
	struct packet packet = find_in_psb(psb, limit, PACKET_PIP);

	return packet.type == PACKET_PIP && packet.payload & PIP_NON_ROOT;
}

bool psb_shows_tracing_off(const uint8_t *psb, const uint8_t *limit)
{
	return find_in_psb(psb, limit, PACKET_FUP).type == PACKET_PSBEND;
}

bool packets_begin_afresh(struct bytes bytes, uint64_t *tsc)
{
	struct packet_stream stream = { .at = bytes.data, .end = bytes.data + bytes.size };
	struct packet packet;
	bool has_mode = false;

	*tsc = 0;
	while (packet_stream_next(&stream, &packet) == PACKET_OK) {
		if (packet.type == PACKET_TIP_PGE)
			return has_mode &&
			       (packet.ip_form == IP_SIGNED_48 || packet.ip_form == IP_FULL);
		if (packet.type < PACKET_MODE_EXEC || packet.type > PACKET_CBR)
			break;
		if (packet.type == PACKET_TSC && !*tsc)
			*tsc = packet.payload;
		has_mode |= packet.type == PACKET_MODE_EXEC;
	}
	return false;
}
