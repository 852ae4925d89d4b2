/* What the timing packets ahead say about the present. */
#include "decoder/pt/walker_parts.h"

/* How long after the trace was copied a TSC must claim to be, to be disbelieved: over a second. */
#define REFERENCE_SLACK BIT(32)
/* A step back of less than this is no damage, and time only stands still. */
#define MOST_SLIP BIT(16)
/* A step forward of some milliseconds is checked against two PSBs, and not just one. */
#define LONG_STEP BIT(24)
/* How far MTCs and CYCs may carry the clock past the TSC that follows them. */
#define MOST_OVERSHOOT BIT(10)

enum { MOST_PACKETS_AHEAD = 4096 };

static struct tsc_lookahead *lookahead_of(struct walker *walker)
{
	if (walker->lookahead.from != walker->packets.end)
		walker->lookahead = (struct tsc_lookahead){ .from = walker->packets.end,
							    .scanned_to = walker->packets.at };
	return &walker->lookahead;
}

/* The TSC of the next PSB or of the one after it, by `index`; 0 if there is none. */
static uint64_t psb_time(struct walker *walker, unsigned index, uint64_t near)
{
	struct tsc_lookahead *lookahead = lookahead_of(walker);
	const uint8_t *end = walker_input_end(walker);

	for (; lookahead->count <= index; lookahead->count++) {
		const uint8_t *psb = lookahead->from;
		uint64_t payload;

		if (lookahead->count && psb < end)
			psb = packet_stream_after_psb(psb, end, 0).end;
		if (psb_find_tsc(psb, end, &payload) &&
		    !(walker->config->skips_guests && psb_is_in_guest(psb, end)))
			lookahead->payloads[lookahead->count] = payload;
	}
	return lookahead->payloads[index] ? clock_widen_tsc(lookahead->payloads[index], near) : 0;
}

bool walker_believes_tsc(struct walker *walker, uint64_t tsc)
{
	uint64_t last = walker->clock.tsc, reference = walker->input.reference;

	if (tsc < last)
		return last - tsc < MOST_SLIP;
	if (last && reference >= last && tsc > add_saturating(reference, REFERENCE_SLACK))
		return false;

	uint64_t next = psb_time(walker, 0, last ? last : tsc);
	/* A witness that is before the last good TSC is wrong itself. */
	bool next_objects = next && next >= last && next < tsc;

	if (!next_objects && (!last || tsc - last < LONG_STEP))
		return true;

	uint64_t after_next = psb_time(walker, 1, last ? last : tsc);

	if (after_next && after_next >= last)
		return tsc <= after_next;
	return !next_objects || !last;
}

void walker_limit_clock(struct walker *walker)
{
	struct trace_clock *clock = &walker->clock;
	uint64_t next = psb_time(walker, 0, clock->tsc), reference = walker->input.reference;

	walker->status.may_lag = clock->refused != 0;
	clock->limit = clock->refused = 0;
	if (clock->tsc && next >= clock->tsc)
		clock->limit = add_saturating(next, MOST_OVERSHOOT);
	else if (clock->tsc && reference >= clock->tsc)
		clock->limit = add_saturating(reference, REFERENCE_SLACK);
}

bool walker_has_refused_jump(const struct walker *walker)
{
	return walker->clock.refused > add_saturating(walker->clock.limit, MOST_SLIP);
}

uint64_t walker_next_tsc(struct walker *walker)
{
	struct tsc_lookahead *lookahead = lookahead_of(walker);

	if (lookahead->scanned_to <= walker->packets.at) {
		struct packet_stream ahead = walker->packets;
		struct packet packet;

		lookahead->tsc = 0;
		while (!lookahead->tsc && packet_stream_next(&ahead, &packet) == PACKET_OK &&
		       packet.type != PACKET_MTC)
			if (packet.type == PACKET_TSC)
				lookahead->tsc = clock_widen_tsc(packet.payload, walker->clock.tsc);
		lookahead->scanned_to = ahead.at;
	}
	return lookahead->tsc >= walker->clock.now ? lookahead->tsc : UINT64_MAX;
}

uint64_t walker_latest_time(struct walker *walker)
{
	struct packet_stream ahead = walker->packets;
	struct trace_clock then = walker->clock;
	struct packet packet;
	bool trusts_mtcs = then.ctc_source != CTC_UNKNOWN && !walker->status.may_lag;

	then.limit = 0;
	for (unsigned i = 0; trusts_mtcs && i < MOST_PACKETS_AHEAD; i++) {
		if (packet_stream_next(&ahead, &packet) != PACKET_OK || packet.type == PACKET_TSC ||
		    packet.type == PACKET_TIP_PGD || packet.type == PACKET_OVF)
			break;
		if (packet.type == PACKET_MTC &&
		    clock_on_mtc(&then, &walker->config->rates, (uint8_t)packet.payload))
			return then.now;
	}

	uint64_t next = psb_time(walker, 0, then.now);

	return next && next >= then.now ? next : UINT64_MAX;
}
