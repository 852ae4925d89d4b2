/* Finding and losing the position in the code. */
#include "decoder/pt/walker_parts.h"

static void close_gap(struct walker *walker)
{
	walker_count_gap_bytes(walker, walker->packets.packet_start);
	walker->status.in_gap = false;
}

void walker_count_gap_bytes(struct walker *walker, const uint8_t *end)
{
	if (!walker->status.in_gap || end < walker->gap_start)
		return;
	walker->losses.undecoded_bytes += (uint64_t)(end - walker->gap_start);
	walker->gap_start = end;
}

void walker_mark_gap(struct walker *walker, enum gap_cause cause, enum gap_cause symptom,
		     unsigned flags)
{
	struct mark *mark = flow_add_mark(&walker->flow, MARK_GAP);

	mark->flags |= (uint16_t)flags;
	mark->gap.offset = walker_offset_of(walker, walker->packets.packet_start);
	mark->gap.ticks = walker->clock.now;
	mark->gap.cause = (uint8_t)cause;
	mark->gap.symptom = (uint8_t)symptom;
	walker->host->on_gap(walker->host, mark);
}

static void forget_position(struct walker *walker, enum tracing tracing)
{
	flow_move(&walker->flow, 0);
	walker->status.tracing = (uint8_t)tracing;
	walker->charged_block = walker->timed_block = 0;
}

static void lose(struct walker *walker, enum gap_cause cause, enum gap_cause symptom)
{
	struct walker_status *status = &walker->status;

	walker_reach_time(walker, walker->clock.now);
	if (symptom != GAP_GUEST)
		walker->host->on_event(walker->host, WALK_IS_LOST, flow_ip(&walker->flow));
	flow_note_unfinished(&walker->flow);
	walker_mark_gap(walker, cause, symptom, 0);
	forget_position(walker, TRACING_BLIND);
	return_stack_clear(&walker->flow.returns);
	walker->flow.tnt = TNT_EMPTY;
	walker->binding = (struct binding){ 0 };
	status->interval = INTERVAL_BROKEN;
	if (cause == GAP_OVERFLOW)
		return; /* no byte is lost, and the processor empties its own return stack too */
	if (!status->in_gap)
		walker->gap_start = walker->packets.packet_start;
	status->in_gap = status->lacks_calls = true;
	status->gap_cause = (uint8_t)cause;
}

void walker_lose(struct walker *walker, enum gap_cause cause)
{
	lose(walker, cause, cause);
}

bool walker_check(struct walker *walker, enum flow_result result)
{
	if (unlikely(walker->flow.unread_ptwrite))
		walker_read_emulated_ptwrite(walker);
	switch (result) {
	case FLOW_OK:
		return true;
	case FLOW_NO_MEMORY:
		walker->flow.path->failed = true;
		break;
	case FLOW_NO_CODE:
		walker_lose(walker, GAP_MISSING_CODE);
		break;
	case FLOW_ENDLESS:
		walker_lose(walker, GAP_ENDLESS_LOOP);
		break;
	case FLOW_NO_CALL:
		lose(walker, walker->status.lacks_calls ? walker->status.gap_cause : GAP_MISMATCH,
		     GAP_MISMATCH);
		break;
	default:
		walker_lose(walker, GAP_MISMATCH);
	}
	return false;
}

/* False if that leads into a guest whose code we lack. */
static bool apply_announced_state(struct walker *walker)
{
	struct walker_status *status = &walker->status;

	status->mode = status->next_mode;
	status->non_root = status->next_non_root;
	walker_set_view(walker, walker->view_key);
	return !status->non_root || !walker->config->skips_guests;
}

static void locate_eagerly(struct walker *walker)
{
	if (walker->config->depth != WALK_INSTRUCTIONS || flow_locate(&walker->flow) == FLOW_OK)
		close_gap(walker);
	/* Until a branch spends a packet, time goes to the code where tracing began. */
	if (!walker->charged_block)
		walker->charged_block = walker->flow.at.block;
}

void walker_land(struct walker *walker)
{
	if (apply_announced_state(walker))
		locate_eagerly(walker);
	else
		walker_lose(walker, GAP_GUEST);
}

static void mark_begin(struct walker *walker, uint64_t ip, unsigned flags)
{
	flow_move(&walker->flow, ip);
	flow_add_mark(&walker->flow, MARK_BEGIN)->flags |= (uint16_t)flags;
	walker->status.tracing = TRACING_ON;
	walker->host->on_event(walker->host, WALK_BEGINS, ip);
}

void walker_begin(struct walker *walker, uint64_t ip, unsigned flags)
{
	if (!apply_announced_state(walker)) {
		walker_lose(walker, GAP_GUEST);
		return;
	}
	walker_reach_time(walker, walker_arrival_time(walker, 0, ip, 0));
	mark_begin(walker, ip, flags);
	locate_eagerly(walker);
}

void walker_try_to_resume(struct walker *walker, uint64_t ip, unsigned flags)
{
	struct walker_status *status = &walker->status;
	struct block_address where;

	/* With no gap open to cover it, a failure here is a gap of its own. */
	if (!status->in_gap || walker->config->depth != WALK_INSTRUCTIONS) {
		walker_begin(walker, ip, flags);
		return;
	}
	status->tracing = TRACING_BLIND;
	if (!apply_announced_state(walker))
		return;
	walker_reach_time(walker, walker_arrival_time(walker, 0, ip, 0));
	if (status->gap_cause == GAP_MISSING_CODE &&
	    block_cache_search(walker->flow.block_cache, ip, &where) == BLOCK_NO_BYTES)
		return;
	mark_begin(walker, ip, flags);
	locate_eagerly(walker);
}

void walker_stop(struct walker *walker)
{
	forget_position(walker, TRACING_OFF);
	walker->status.interval = INTERVAL_BROKEN;
	walker->host->on_event(walker->host, WALK_ENDS, 0);
}

bool walker_foresees_tracing_off(const struct walker *walker)
{
	struct packet_stream ahead = walker->packets;
	struct packet packet;

	while (packet_stream_next(&ahead, &packet) == PACKET_OK) {
		if (packet.type == PACKET_TIP_PGE || packet.type == PACKET_STOP)
			return true;
		if ((packet.type >= PACKET_TNT && packet.type <= PACKET_FUP) ||
		    packet.type == PACKET_OVF)
			return false;
	}
	return ahead.packet_start == ahead.end &&
	       psb_shows_tracing_off(ahead.end, walker_input_end(walker));
}
