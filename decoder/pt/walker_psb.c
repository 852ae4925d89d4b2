/* PSB+: the packets between a PSB and its PSBEND, which give status and not events. */
#include "decoder/pt/walker_parts.h"

struct psb_status {
	uint64_t ip; /* 0 if tracing is off */
	uint64_t mode_exec, mode_tsx;
	bool has_mode_exec, has_pip, non_root;
	bool overflows; /* an OVF stands in place of the PSBEND */
};

/* False if something is there that cannot be. */
static bool read_status(struct packet_stream *packets, struct psb_status *status)
{
	struct packet packet;

	*status = (struct psb_status){ 0 };
	while (packet_stream_next(packets, &packet) == PACKET_OK) {
		switch (packet.type) {
		case PACKET_FUP:
			status->ip = packet.payload;
			break;
		case PACKET_MODE_EXEC:
			status->mode_exec = packet.payload;
			status->has_mode_exec = true;
			break;
		case PACKET_MODE_TSX:
			status->mode_tsx = packet.payload;
			break;
		case PACKET_PIP:
			status->non_root = packet.payload & PIP_NON_ROOT;
			status->has_pip = true;
			break;
		case PACKET_TSC ... PACKET_CBR:
		case PACKET_VMCS:
		case PACKET_MNT:
			break;
		case PACKET_OVF:
		case PACKET_PSBEND:
			status->overflows = packet.type == PACKET_OVF;
			return true;
		default:
			return false;
		}
	}
	return false;
}

/* Reads the PSB+ again for its timing, now that it is known to be whole, and whose it is. */
static void read_timing(struct walker *walker, struct packet_stream start)
{
	const uint8_t *end = walker->packets.at;
	struct packet packet;

	walker->packets = start;
	while (walker->packets.at < end &&
	       packet_stream_next(&walker->packets, &packet) == PACKET_OK) {
		if (packet.type >= PACKET_TSC && packet.type <= PACKET_CBR)
			walker_on_timing(walker, &packet, MARK_FROM_PSB);
		walker->status.after_cyc = packet.type == PACKET_CYC;
	}
}

/* Follows the code up to the PSB, with the return stack and the mode of the segment before. */
static void finish_segment(struct walker *walker, const struct psb_status *status)
{
	struct flow *flow = &walker->flow;
	bool is_midway = flow->tnt != TNT_EMPTY || walker->binding.interrupted;

	if (walker->status.tracing != TRACING_ON || (!status->ip && status->overflows))
		return;
	if (walker->config->depth != WALK_INSTRUCTIONS)
		flow_move(flow, status->ip);
	else
		walker_check(walker, status->ip && !is_midway ? flow_to_address(flow, status->ip)
							      : FLOW_MISMATCH);
}

static void apply_status(struct walker *walker, const struct psb_status *status)
{
	bool interrupts_on = status->mode_exec & MODE_INTERRUPTS_ON;

	walker_set_transaction(walker, status->mode_tsx & MODE_IN_TRANSACTION);
	if (!status->has_mode_exec)
		return;
	walker->status.next_mode = (uint8_t)mode_of_payload(status->mode_exec);
	if (interrupts_on != walker->status.interrupts_on) {
		struct mark *mark = flow_add_mark(&walker->flow, MARK_INTERRUPTS);

		mark->flags |= MARK_FROM_PSB;
		mark->value = interrupts_on;
	}
	walker->status.interrupts_on = interrupts_on;
}

static void start_segment(struct walker *walker, uint64_t ip)
{
	if (walker->status.tracing == TRACING_ON && ip)
		walker_land(walker);
	else if (!ip && walker->status.tracing != TRACING_OFF)
		walker_stop(walker);
	else if (ip && walker->status.tracing == TRACING_OFF)
		walker_begin(walker, ip, MARK_FROM_PSB);
	else if (ip)
		walker_try_to_resume(walker, ip, MARK_FROM_PSB);
	walker->timed_block = 0;
	return_stack_clear(&walker->flow.returns);
	walker->status.lacks_calls = walker->status.tracing == TRACING_BLIND;
	/* A gap that damage opened ends at a clean PSB, even if tracing is off there. */
	if (!ip && walker->status.gap_cause == GAP_BAD_PACKET) {
		walker_count_gap_bytes(walker, walker->packets.packet_start);
		walker->status.in_gap = false;
	}
}

bool walker_on_psb(struct walker *walker)
{
	struct packet_stream start = walker->packets;
	const uint8_t *psb = start.at - PSB_SIZE;
	struct psb_status status;

	walker->status.after_cyc = false;
	walker_release_events(walker, 0);
	if (!read_status(&walker->packets, &status))
		return false;
	if (status.has_pip)
		walker->status.next_non_root = status.non_root;
	read_timing(walker, start);
	walker->packets.packet_start = psb;

	finish_segment(walker, &status);
	walker->binding = (struct binding){ 0 };
	apply_status(walker, &status);

	uint64_t stated_ip = status.ip;

	/* BDM70: a PSB+ just before tracing starts has a FUP, as if it had started already. */
	if (status.ip && walker->status.tracing != TRACING_ON && !status.overflows &&
	    walker_foresees_tracing_off(walker)) {
		walker->losses.erratum_repairs++;
		status.ip = 0;
	}
	walker_reach_time(walker, walker->clock.now);

	struct mark *mark = flow_add_mark(&walker->flow, MARK_PSB);

	mark->psb.offset = walker_offset_of(walker, psb);
	mark->psb.ticks = walker->clock.tsc;
	mark->psb.ip = stated_ip;
	mark->flags |= status.ip ? 0 : MARK_STOPS;
	if (status.overflows) {
		walker_on_overflow(walker);
		return true;
	}
	start_segment(walker, status.ip);
	if (walker->status.tracing != TRACING_BLIND)
		walker->host->on_event(walker->host, WALK_SYNC_POINT, status.ip);
	return true;
}
