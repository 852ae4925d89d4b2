/* The packets that report something other than flow or time, and the FUPs that they claim. */
#include "decoder/pt/walker_parts.h"

void walker_set_transaction(struct walker *walker, bool inside)
{
	walker->status.in_transaction = inside;
	walker->flow.mark_flags = inside ? MARK_IN_TRANSACTION : 0;
}

/* A PTWRITE has run by the time of its packet, so the next one is another instruction's. */
static void retire_ptwrite(struct walker *walker)
{
	struct flow *flow = &walker->flow;

	if (walker->status.tracing == TRACING_ON && walker->config->depth == WALK_INSTRUCTIONS &&
	    flow_locate(flow) == FLOW_OK && flow_block(flow)->insn_count == 1 &&
	    flow_block(flow)->last_kind == X86_INSN_PTWRITE)
		walker_check(walker, flow_fall_through(flow));
}

void walker_release_events(struct walker *walker, uint64_t ip)
{
	struct binding *binding = &walker->binding;
	bool wrote = false;

	if (binding->held_count)
		walker_reach_time(walker, walker->clock.now);
	for (unsigned i = 0; i < binding->held_count; i++) {
		struct mark event = binding->held[i];

		if (event.kind == MARK_TSX)
			walker_set_transaction(walker, event.value & MODE_IN_TRANSACTION);

		struct mark *mark = flow_add_mark(&walker->flow, event.kind);

		mark->item = event.item;
		mark->flags |= ip ? MARK_EXACT_IP | event.flags : 0;
		mark->ip = ip ? ip : mark->ip;
		wrote |= event.kind == MARK_PTWRITE;
	}
	binding->held_count = 0;
	if (wrote && ip)
		retire_ptwrite(walker);
}

static struct mark *hold(struct walker *walker, enum mark_kind kind, uint64_t value)
{
	struct binding *binding = &walker->binding;

	if (binding->held_count == ARRAY_SIZE(binding->held))
		walker_release_events(walker, 0);

	struct mark *mark = &binding->held[binding->held_count++];

	*mark = (struct mark){ .kind = (uint16_t)kind, .item.value = value };
	return mark;
}

/* Ends a group of events, at once or at the FUP that `packet` promises. */
static void bind(struct walker *walker, const struct packet *packet)
{
	if (packet->fup_follows)
		walker->binding.fups_owed++;
	else if (!walker->binding.fups_owed)
		walker_release_events(walker, 0);
}

static void on_ptwrite(struct walker *walker, const struct packet *packet)
{
	struct flow *flow = &walker->flow;
	uint64_t ip = 0;

	/* With no FUP, the packet is that of the next PTWRITE instruction. */
	if (!packet->fup_follows && walker->status.tracing == TRACING_ON &&
	    walker->config->depth == WALK_INSTRUCTIONS && flow->tnt == TNT_EMPTY)
		ip = flow_find_insn(flow, X86_INSN_PTWRITE);
	if (ip && !walker_check(walker, flow_to_address(flow, ip)))
		ip = 0;

	struct mark *held = hold(walker, MARK_PTWRITE, packet->payload);

	held->item.id = (uint8_t)packet->value_size;
	held->flags = ip ? MARK_IP_FROM_CODE : 0;
	if (ip)
		walker_release_events(walker, ip);
	else
		bind(walker, packet);
}

static void on_mode_tsx(struct walker *walker, uint64_t payload)
{
	if (walker->status.tracing == TRACING_OFF) {
		walker_set_transaction(walker, payload & MODE_IN_TRANSACTION);
	} else if (payload & MODE_ABORTED) {
		walker->binding.aborts = true;
	} else {
		hold(walker, MARK_TSX, payload);
		walker->binding.fups_owed++;
	}
}

static void on_mode_exec(struct walker *walker, uint64_t payload)
{
	bool interrupts_on = payload & MODE_INTERRUPTS_ON;

	walker->status.next_mode = (uint8_t)mode_of_payload(payload);
	if (interrupts_on != walker->status.interrupts_on)
		hold(walker, MARK_INTERRUPTS, interrupts_on);
	walker->status.interrupts_on = interrupts_on;
	walker->binding.may_take_fup = !walker->binding.interrupted;
}

static void on_control_flow_event(struct walker *walker, const struct packet *packet)
{
	hold(walker, MARK_EVENT, packet->payload)->item.id = (uint8_t)packet->id;
	/* Without a FUP of its own it shares that of the interruption, if there is to be one. */
	if (packet->fup_follows || walker->status.tracing == TRACING_OFF)
		bind(walker, packet);
}

static void mark_item(struct walker *walker, enum mark_kind kind, const struct packet *packet)
{
	struct mark *mark = flow_add_mark(&walker->flow, kind);

	mark->item.value = packet->payload;
	mark->item.id = (uint8_t)packet->id;
	mark->item.block = walker->binding.pebs_block;
}

void walker_on_event(struct walker *walker, const struct packet *packet)
{
	walker->binding.may_take_fup = false;
	switch (packet->type) {
	case PACKET_MODE_EXEC:
		on_mode_exec(walker, packet->payload);
		break;
	case PACKET_MODE_TSX:
		on_mode_tsx(walker, packet->payload);
		break;
	case PACKET_PIP:
		walker->status.next_non_root = packet->payload & PIP_NON_ROOT;
		walker->binding.cr3_writes++;
		break;
	case PACKET_PTW:
		on_ptwrite(walker, packet);
		break;
	case PACKET_MWAIT:
	case PACKET_PWRE:
		hold(walker, packet->type == PACKET_MWAIT ? MARK_MWAIT : MARK_PWRE,
		     packet->payload);
		break;
	case PACKET_EXSTOP:
	case PACKET_PWRX:
		hold(walker, packet->type == PACKET_PWRX ? MARK_PWRX : MARK_EXSTOP,
		     packet->payload);
		bind(walker, packet);
		break;
	case PACKET_CFE:
		on_control_flow_event(walker, packet);
		break;
	case PACKET_EVD:
		mark_item(walker, MARK_EVENT_DATA, packet);
		break;
	case PACKET_BBP:
		walker->binding.pebs_block = (uint8_t)packet->payload;
		break;
	case PACKET_BIP:
		mark_item(walker, MARK_PEBS_ITEM, packet);
		break;
	case PACKET_BEP:
		hold(walker, MARK_PEBS_END, 0);
		bind(walker, packet);
		break;
	case PACKET_TRIG:
		walker->binding.fups_owed += packet->fup_follows;
		break;
	case PACKET_STOP:
		walker_stop(walker);
		break;
	default: /* VMCS, MNT */
		break;
	}
}

/* Without a bound, a run of values whose bits never come would each search the whole segment. */
enum { MOST_PACKETS_BETWEEN_BITS = 1024 };

/* The next TNT ahead, beyond interruptions and a PSB. False at anything that spoils the bits. */
static bool next_bits(const struct walker *walker, struct packet_stream *ahead, uint64_t *tnt)
{
	const uint8_t *end = walker_input_end(walker);
	bool interrupted = false;
	struct packet packet;

	for (unsigned i = 0; i < MOST_PACKETS_BETWEEN_BITS; i++) {
		if (packet_stream_next(ahead, &packet) != PACKET_OK) {
			if (ahead->packet_start != walker->packets.end || ahead->end == end)
				return false;
			*ahead = packet_stream_after_psb(ahead->end, end, ahead->errata);
		} else if (packet.type == PACKET_TNT) {
			*tnt = tnt_make(packet.payload, packet.bit_count);
			return true;
		} else if (packet.type == PACKET_TIP || packet.type == PACKET_OVF ||
			   (packet.type == PACKET_TIP_PGD && !interrupted)) {
			return false;
		} else if (packet.type == PACKET_FUP) {
			interrupted = true;
		}
	}
	return false;
}

/* The value is spelt out by the next 64 conditional branches, its highest bit first. */
void walker_read_emulated_ptwrite(struct walker *walker)
{
	struct path *path = walker->flow.path;
	struct mark *mark = &path->marks.items[walker->flow.unread_ptwrite - 1];
	struct packet_stream ahead = walker->packets;

	walker->flow.unread_ptwrite = 0;
	if (path->failed)
		return;

	uint64_t tnt = mark->item.value;

	mark->item.id = sizeof(uint64_t);
	mark->item.value = 0;
	for (unsigned bits = 0; bits < 64; bits++, tnt <<= 1) {
		while (tnt == TNT_EMPTY)
			if (!next_bits(walker, &ahead, &tnt)) {
				mark->flags |= MARK_BROKEN;
				return;
			}
		mark->item.value = mark->item.value << 1 | tnt >> 63;
	}
}
