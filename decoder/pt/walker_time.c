/* The timing packets: they move the clock, and charge the interval that they end. */
#include "decoder/flow/lookahead.h"
#include "decoder/pt/walker_parts.h"

void walker_reach_time(struct walker *walker, uint64_t ticks)
{
	if (ticks >= walker->deadline && walker->deadline != UINT64_MAX)
		walker->host->on_deadline(walker->host, ticks);
}

/* The time by which another timing packet would have come, or UINT64_MAX. */
static uint64_t next_timing_due(const struct walker *walker)
{
	const struct trace_clock *clock = &walker->clock;

	if (clock->ctc_source != CTC_UNKNOWN && !walker->status.may_lag)
		return add_saturating(clock->now, clock_mtc_interval(&walker->config->rates));
	return clock->limit ? MAX(clock->limit, clock->now) : UINT64_MAX;
}

uint64_t walker_arrival_time(struct walker *walker, uint64_t from, uint64_t to, unsigned more)
{
	const struct walker_config *config = walker->config;
	bool enters_user_space =
		(!from || from >= config->kernel_start) && to && to < config->kernel_start;

	if (!enters_user_space || !walker->clock.now)
		return walker->clock.now;

	/* Late on purpose: the records that the kernel has just written must apply to this code. */
	uint64_t estimate = walker_estimated_time(walker, more);
	uint64_t latest = walker->clock.has_cycles ? estimate : next_timing_due(walker);

	if (latest < walker->deadline || walker->deadline == UINT64_MAX)
		return walker->clock.now;
	latest = MIN(latest, walker_next_tsc(walker));
	return walker->host->date_arrival(walker->host, to, MIN(estimate, latest), latest);
}

uint64_t walker_estimated_time(const struct walker *walker, uint64_t more)
{
	if (!walker->clock.now)
		return 0;
	return clock_estimate(&walker->config->rates, walker->clock.cbr, walker->clock.now,
			      walker->flow.instructions + more - walker->timed_instructions);
}

/* The timing packets that come next, as far as a scan has found them. Zeroed, there are none. */
struct timings_ahead {
	const uint8_t *bytes;
	const struct scanned_timing *next, *end;
};

/* Finds out how long the cycles up to the next MTC take, if a CYC dates that one too. */
static NO_INLINE void measure_cycles(struct walker *walker, struct timings_ahead scanned)
{
	const struct clock_rates *rates = &walker->config->rates;
	struct packet_stream ahead = walker->packets;
	struct trace_clock then = walker->clock;
	struct packet packet;
	uint64_t cycles = 0;

	/* What has been scanned need not be read again, up to the last CYC of a row. */
	for (; scanned.end - scanned.next > 1 && !scanned_timing_is_mtc(scanned.next) &&
	       !scanned_timing_is_mtc(scanned.next + 1);
	     scanned.next++) {
		cycles += scanned.next[0].cycles;
		ahead.at = scanned.bytes + scanned.next[1].start;
	}
	for (bool after_cyc = false;; after_cyc = packet.type == PACKET_CYC) {
		if (packet_stream_next(&ahead, &packet) != PACKET_OK)
			return;
		switch (packet.type) {
		case PACKET_CYC:
			cycles += packet.payload;
			break;
		case PACKET_MTC:
			if (!clock_on_mtc(&then, rates, (uint8_t)packet.payload) || !after_cyc)
				break;
			clock_measure_cycles(&walker->clock, rates, cycles,
					     clock_time_of_last_mtc(&then, rates));
			return;
		case PACKET_CBR:
			if ((uint8_t)packet.payload == then.cbr)
				break;
			return;
		/* After these the core may have stood still, or its cycles gone uncounted. */
		case PACKET_TSC:
		case PACKET_TMA:
		case PACKET_TIP_PGD:
		case PACKET_OVF:
		case PACKET_STOP:
		case PACKET_MWAIT ... PACKET_PWRX:
			return;
		default:
			break;
		}
	}
}

/* True if the packet has told the time. */
static ALWAYS_INLINE bool move_clock(struct walker *walker, const struct packet *packet,
				     struct timings_ahead ahead)
{
	const struct clock_rates *rates = &walker->config->rates;
	struct trace_clock *clock = &walker->clock;

	if (packet->type == PACKET_CYC)
		return clock_on_cyc(clock, rates, packet->payload);
	if (packet->type == PACKET_MTC && !clock_on_mtc(clock, rates, (uint8_t)packet->payload))
		return false;
	if (packet->type == PACKET_TSC)
		clock_on_tsc(clock, packet->payload);
	if (walker->status.after_cyc) {
		clock_restart_cycles(clock);
		if (packet->type == PACKET_MTC)
			measure_cycles(walker, ahead);
	}
	return true;
}

/* How much of an interval that has just ended was spent in traced code. */
static ALWAYS_INLINE uint64_t traced_part(const struct walker *walker, uint64_t ticks)
{
	if (walker->status.tracing != TRACING_ON)
		return 0;
	if (walker->status.interval == INTERVAL_TRACED)
		return ticks;
	/* MTCs may be dropped while tracing is off, but not since it came back on. */
	if (walker->clock.ctc_source == CTC_FROM_MTC)
		return MIN(ticks, clock_mtc_interval(&walker->config->rates));
	return walker->status.interval == INTERVAL_BEGAN_OFF ? ticks : 0;
}

static ALWAYS_INLINE void charge(struct walker *walker, uint64_t before, struct mark_time *time)
{
	const struct walker_config *config = walker->config;
	const struct flow *flow = &walker->flow;
	struct charge_interval interval = { time->ticks,
					    flow->at.block,
					    time->packet == PACKET_CYC && config->looks_back
						    ? walker->timed_block
						    : 0,
					    flow->instructions - walker->timed_instructions,
					    time->ticks - before,
					    walker->uncharged.ticks,
					    config->has_filters ? flow->block_cache->view : NULL,
					    flow->at.bias };

	time->block = flow->at.block ? flow->at.block : walker->charged_block;
	if (before && walker->charged_block)
		time->charged = traced_part(walker, walker_chargeable(config, before, time->ticks));
	if (!charge_needs_draw(config->charges, time->charged))
		return;

	uint64_t left =
		charge_draw(flow->block_cache->graph, flow->path, config->charges, &interval, time);

	walker->uncharged = (struct uncharged){
		left, left ? walker->uncharged.instructions + interval.instructions : 0
	};
}

void walker_drop_uncharged(struct walker *walker)
{
	walker->losses.untimed_ticks += walker->uncharged.ticks;
	walker->losses.untimed_instructions += walker->uncharged.instructions;
	walker->uncharged = (struct uncharged){ 0 };
}

/* False if the packet is not worth a mark. */
static ALWAYS_INLINE bool read_time(struct walker *walker, const struct packet *packet,
				    struct timings_ahead ahead, struct mark_time *time)
{
	struct flow *flow = &walker->flow;
	uint64_t before = walker->clock.now;
	bool told = move_clock(walker, packet, ahead);

	*time = (struct mark_time){
		.ticks = walker->clock.now,
		.cycles = (packet->type == PACKET_CYC ? MIN(packet->payload, BIT(24) - 1) : 0) &
			  (BIT(24) - 1),
		.packet = packet->type & (BIT(6) - 1),
	};
	if (!told && packet->type != PACKET_CYC)
		return false;
	/* A walker that has just resumed must charge the same block as one that never stopped. */
	if (!flow->at.block && walker->charged_block)
		flow_locate(flow);
	if (!told)
		return true;
	charge(walker, before, time);
	walker->timed_instructions = flow->instructions;
	walker->timed_block = flow->at.block;
	walker->status.interval =
		walker->status.tracing == TRACING_ON ? INTERVAL_TRACED : INTERVAL_BEGAN_OFF;
	return true;
}

static ALWAYS_INLINE void mark_time(struct walker *walker, struct mark_time time, unsigned flags)
{
	struct mark *mark = flow_add_mark(&walker->flow, MARK_TIME);

	mark->flags |= (uint16_t)flags;
	mark->time = time;
}

static void reject(struct walker *walker, const struct packet *packet)
{
	walker_mark_gap(walker, GAP_BAD_PACKET, GAP_BAD_PACKET, MARK_FLOW_INTACT);
	walker->losses.undecoded_bytes += walker->status.in_gap ? 0 : packet->size;
}

static void take_tsc(struct walker *walker, uint64_t tsc, unsigned flags)
{
	uint64_t before = walker->clock.now, uncharged = walker->uncharged.ticks;
	uint64_t instructions = walker->flow.instructions - walker->timed_instructions;
	struct mark_time time;

	read_time(walker, &(struct packet){ PACKET_TSC, .payload = tsc },
		  (struct timings_ahead){ 0 }, &time);
	if (before && instructions && time.ticks > before && !time.charged &&
	    walker->uncharged.ticks == uncharged) {
		walker->losses.untimed_ticks += time.ticks - before;
		walker->losses.untimed_instructions += instructions;
	}
	mark_time(walker, time, flags);
}

/* Whether the next packet that tells of the flow shows that a block of the run ahead has run. */
static bool is_shown_to_run(struct walker *walker, struct block_address block)
{
	struct packet_stream ahead = walker->packets;
	struct packet packet;

	if (walker->flow.tnt != TNT_EMPTY || walker->binding.interrupted)
		return false;
	while (packet_stream_next(&ahead, &packet) == PACKET_OK && packet.type != PACKET_OVF) {
		if (packet.type == PACKET_FUP)
			return lookahead_reaches(walker->flow.block_cache, block, packet.payload);
		if (packet.type >= PACKET_TNT && packet.type <= PACKET_TIP_PGD)
			return packet.type <= PACKET_TIP;
	}
	return false;
}

/*
 * The host otherwise hears of the time at the next branch, and one window would get all the sleep.
 * This goes on to the block that sleeps, so that both sides of the edge have its stack.
 * False if `ticks` lies before the edge, or the run ahead does not sleep.
 */
static bool advance_to_sleep_at_edge(struct walker *walker, uint64_t ticks)
{
	struct flow *flow = &walker->flow;
	struct block_graph *graph = flow->block_cache->graph;

	if (!walker->window_edge || ticks < walker->window_edge ||
	    walker->config->charges == CHARGE_ROUGHLY || !walker->charged_block ||
	    flow_locate(flow) != FLOW_OK)
		return false;

	struct block_address sleep = { flow->at.bias, charge_find_sleep(graph, flow->at.block) };

	if (sleep.block && sleep.block != flow->at.block && is_shown_to_run(walker, sleep)) {
		walker_check(walker,
			     flow_to_address(flow, sleep.bias + graph->infos[sleep.block].offset));
		walker->timed_instructions = flow->instructions;
	}
	return sleep.block;
}

void walker_check_window_edge(struct walker *walker)
{
	if (advance_to_sleep_at_edge(walker, walker->clock.now))
		walker_reach_time(walker, walker->clock.now);
}

static void on_tsc(struct walker *walker, struct packet tsc, unsigned flags)
{
	uint64_t near = walker->clock.tsc ? walker->clock.tsc : walker->input.reference;

	tsc.payload = clock_widen_tsc(tsc.payload, near);
	/* A guest's TSC carries the guest's offset. */
	walker->status.doubts_tsc = walker->status.next_non_root && walker->config->skips_guests;
	if (walker->status.doubts_tsc)
		return;
	if (walker_believes_tsc(walker, tsc.payload)) {
		for (uint64_t edge = 0;
		     edge < walker->window_edge && advance_to_sleep_at_edge(walker, tsc.payload);) {
			edge = walker->window_edge;
			take_tsc(walker, MAX(edge, walker->clock.now), flags);
			walker_reach_time(walker, walker->clock.now);
		}
		take_tsc(walker, tsc.payload, flags);
		return;
	}
	walker->status.doubts_tsc = true;
	reject(walker, &tsc);
}

/* One gap stands for all the packets that one jump has put out of step. */
static ALWAYS_INLINE struct mark_time on_mtc_or_cyc(struct walker *walker,
						    const struct packet *packet, unsigned flags,
						    struct timings_ahead ahead, bool marks)
{
	uint64_t refused = walker->clock.refused;
	bool is_reported = unlikely(refused) && walker_has_refused_jump(walker);
	struct mark_time time;

	if (read_time(walker, packet, ahead, &time) && marks)
		mark_time(walker, time, flags);
	if (unlikely(walker->clock.refused != refused) && !is_reported &&
	    walker_has_refused_jump(walker))
		reject(walker, packet);
	return time;
}

struct mark_time walker_on_scanned_timing(struct walker *walker, const struct tokens *tokens,
					  size_t index, bool marks)
{
	const struct scanned_timing *timing = &tokens->timings[index];
	struct timings_ahead ahead = { tokens->bytes, timing + 1,
				       tokens->timings + tokens->timing_count };
	const uint8_t *start = tokens->bytes + timing->start;
	struct packet packet = scanned_timing_is_mtc(timing)
				       ? (struct packet){ PACKET_MTC, 2, .payload = start[1] }
				       : (struct packet){ PACKET_CYC, cyc_is_long(*start) ? 2 : 1,
							  .payload = timing->cycles };

	walker->packets.packet_start = start;
	walker->packets.at = start + packet.size;

	struct mark_time time = on_mtc_or_cyc(walker, &packet, 0, ahead, marks);

	walker->status.after_cyc = packet.type == PACKET_CYC;
	return time;
}

void walker_on_timing(struct walker *walker, const struct packet *packet, unsigned flags)
{
	switch (packet->type) {
	case PACKET_TSC:
		on_tsc(walker, *packet, flags);
		walker_limit_clock(walker);
		break;
	case PACKET_TMA:
		if (!walker->status.doubts_tsc)
			clock_on_tma(&walker->clock, &walker->config->rates,
				     (uint16_t)packet->payload, packet->fast_counter);
		break;
	case PACKET_CBR:
		if ((uint8_t)packet->payload != walker->clock.cbr) {
			struct mark *mark = flow_add_mark(&walker->flow, MARK_CBR);

			mark->flags |= (uint16_t)flags;
			mark->value = packet->payload;
		}
		clock_on_cbr(&walker->clock, (uint8_t)packet->payload);
		break;
	default:
		on_mtc_or_cyc(walker, packet, flags, (struct timings_ahead){ 0 }, true);
		walker_check_window_edge(walker);
	}
}
