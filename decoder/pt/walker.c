/* The walker's main loop: segments, and the packets in them. */
#include "decoder/pt/walker_parts.h"

void walker_init(struct walker *walker, const struct walker_config *config,
		 struct walker_host *host, struct block_cache *block_cache, struct path *path)
{
	*walker = (struct walker){ .config = config, .host = host, .deadline = UINT64_MAX };
	flow_init(&walker->flow, block_cache, path);
	block_cache_set_view(block_cache, &host->view, walker->view_key, X86_MODE_64);
}

void walker_set_view(struct walker *walker, struct code_view_key key)
{
	struct block_cache *block_cache = walker->flow.block_cache;

	if (memcmp(&key, &walker->view_key, sizeof(key)) == 0 &&
	    block_cache->mode == walker->status.mode)
		return;
	walker->view_key = key;
	flow_move(&walker->flow, flow_ip(&walker->flow));
	return_stack_estrange(&walker->flow.returns);
	block_cache_set_view(block_cache, &walker->host->view, key, walker->status.mode);
}

void walker_assume(struct walker *walker, const struct walker_carry *earlier)
{
	walker->status.mode = walker->status.next_mode = earlier->status.mode;
	walker->status.interrupts_on = earlier->status.interrupts_on;
	walker->clock.cbr = earlier->clock.cbr;
	walker->clock.has_cycles = earlier->clock.has_cycles;
}

void walker_start(struct walker *walker, const struct walker_input *input)
{
	/* More zeros than this stand where trace once was, as in a hole in a file. */
	enum { MOST_LEADING_PADS = 512 };
	const uint8_t *start = input->bytes.data;
	const uint8_t *psb = start + packet_find_psb(input->bytes);

	walker->input = *input;
	walker->packets = (struct packet_stream){ .at = psb, .end = psb, .packet_start = start };
	if (input->restarts) {
		walker->packets.at = start;
		walker->packets.errata = walker->config->errata;
		walker->status.lacks_calls = true;
		walker->status.gap_cause = GAP_LOST_DATA;
	} else if (input->starts_anywhere) {
		walker->losses.bytes_before_sync = (uint64_t)(psb - start);
	} else if (psb - start > MOST_LEADING_PADS || skip_padding(start, psb) != psb) {
		walker_lose(walker, GAP_BAD_PACKET);
	}
}

void walker_resume(struct walker *walker, const struct walker_input *input,
		   const struct walker_carry *carry)
{
	walker->input = *input;
	walker->packets = packet_stream_after_psb(input->bytes.data, walker_input_end(walker),
						  walker->config->errata);
	walker->packets.at = MIN(input->bytes.data + carry->bytes_past_psb, walker->packets.end);
	walker->packets.last_ip = carry->last_ip;
	walker->gap_start = walker->packets.at;
	walker->status = carry->status;
	walker->clock = carry->clock;
	walker->timed_instructions = -carry->untimed_instructions;
	walker->uncharged = carry->uncharged;
	walker->charged_block = carry->charged_block;
	flow_move(&walker->flow, carry->ip);
	walker_set_transaction(walker, carry->status.in_transaction);
	walker_set_view(walker, walker->view_key);
}

struct walker_carry walker_carry(const struct walker *walker)
{
	const uint8_t *psb = walker->input.bytes.data + walker->input.stop;
	struct walker_status status = walker->status;

	/* The cause of a gap that is over must not make two carries differ. */
	if (!status.in_gap && !status.lacks_calls)
		status.gap_cause = 0;
	return (struct walker_carry){
		.status = status,
		.clock = walker->clock,
		.ip = flow_ip(&walker->flow),
		.last_ip = walker->packets.last_ip,
		.untimed_instructions = walker->flow.instructions - walker->timed_instructions,
		.uncharged = walker->uncharged,
		.charged_block = walker->charged_block,
		.bytes_past_psb = (size_t)(walker->packets.at - psb),
	};
}

/* After a bad packet, neither the packet boundaries nor the last IP can be trusted. */
static void skip_segment(struct walker *walker, enum packet_result result)
{
	bool input_ends = walker->packets.end == walker_input_end(walker);

	if (result == PACKET_CUT_SHORT && input_ends && walker->input.ends_anywhere) {
		if (!walker->status.in_gap)
			walker->losses.undecoded_bytes +=
				(uint64_t)(walker->packets.end - walker->packets.packet_start);
	} else {
		walker_lose(walker, GAP_BAD_PACKET);
	}
	walker->packets.at = walker->packets.end;
}

static void on_flow_packet(struct walker *walker, const struct packet *packet)
{
	if (walker->config->depth != WALK_INSTRUCTIONS) {
		walker_hop(walker, packet);
		return;
	}
	switch (packet->type) {
	case PACKET_TNT:
		walker_on_tnt(walker, tnt_make(packet->payload, packet->bit_count));
		break;
	case PACKET_TIP:
		walker_on_tip(walker, packet->payload);
		break;
	case PACKET_TIP_PGE:
		walker_on_pge(walker, packet);
		break;
	case PACKET_TIP_PGD:
		walker_on_pgd(walker, packet->payload);
		break;
	default:
		walker_on_fup(walker, packet->payload);
	}
}

static void read_packet(struct walker *walker)
{
	struct packet packet;
	enum packet_result result = packet_stream_next(&walker->packets, &packet);

	if (result != PACKET_OK) {
		if (walker->packets.packet_start < walker->packets.end)
			skip_segment(walker, result);
		return;
	}
	switch (packet.type) {
	case PACKET_TNT ... PACKET_FUP:
		on_flow_packet(walker, &packet);
		break;
	case PACKET_TSC ... PACKET_CBR:
		walker_on_timing(walker, &packet, 0);
		break;
	case PACKET_OVF:
		walker_on_overflow(walker);
		break;
	case PACKET_PSB:
	case PACKET_PSBEND:
		skip_segment(walker, PACKET_INVALID);
		break;
	default:
		walker_on_event(walker, &packet);
	}
	walker->status.after_cyc = packet.type == PACKET_CYC;
}

static void finish(struct walker *walker)
{
	walker_release_events(walker, 0);
	walker_count_gap_bytes(walker, walker->packets.at);
	flow_add_mark(&walker->flow, MARK_LAST);
	walker->done = true;
}

static void enter_next_segment(struct walker *walker)
{
	const uint8_t *psb = walker->packets.end;

	if (psb == walker_input_end(walker)) {
		finish(walker);
		return;
	}
	walker->packets =
		packet_stream_after_psb(psb, walker_input_end(walker), walker->config->errata);
	if (!walker_on_psb(walker))
		skip_segment(walker, walker->packets.packet_start + PSB_SIZE > walker->packets.end
					     ? PACKET_CUT_SHORT
					     : PACKET_INVALID);
	if (walker->config->depth == WALK_PSBS)
		walker->packets.at = walker->packets.end;
	if (psb >= walker->input.bytes.data + walker->input.stop)
		finish(walker);
}

bool walker_step(struct walker *walker)
{
	if (walker->packets.at < walker->packets.end)
		read_packet(walker);
	else
		enter_next_segment(walker);
	return !walker->done && !walker->flow.path->failed;
}

void walker_break_off(struct walker *walker, enum gap_cause cause)
{
	walker->packets.packet_start = walker_input_end(walker);
	walker_mark_gap(walker, cause, cause, 0);
}
