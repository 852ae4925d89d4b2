#include "decoder/pt/engine_lane.h"

#include "decoder/pt/walker_parts.h"

void engine_lane_init(struct engine_lane *lane, struct walker *walker, size_t number)
{
	lane->walker = walker;
	lane->number = number;
	lane->stop = walker_input_end(walker);
	lane->is_counted = lane->is_begun = false;
	lane->tokens.end = lane->token = lane->tokens.items;
}

static size_t tips_taken(const struct engine_lane *lane)
{
	return (size_t)(lane->target - lane->targets);
}

/* A loop of its own, because no lookup then waits for the one before. */
static void locate_targets(struct engine_lane *lane)
{
	const struct locator *locator = lane->walker->flow.locator;

	for (size_t i = tips_taken(lane); i < lane->tokens.tip_count; i++) {
		const struct locator_slot *slot = locator_peek(locator, lane->tokens.tips[i].ip);

		lane->targets[i] =
			slot ? (struct tip_target){ slot->bias, place_of_block(slot->block) }
			     : (struct tip_target){ .place = PLACE_UNLOCATED };
	}
	lane->targets_view = locator->view_id;
}

static void scan(struct engine_lane *lane)
{
	tokens_scan(&lane->tokens, &lane->walker->packets, lane->stop);
	lane->timing = lane->tokens.timings;
	lane->token = lane->tokens.items;
	lane->target = lane->targets;
	lane->targets_view = 0;
}

/* Whether the next TNT or TIP would do nothing but move the position. */
static bool can_cruise(const struct walker *walker)
{
	const struct binding *binding = &walker->binding;

	return walker->status.tracing == TRACING_ON && walker->flow.at.block &&
	       walker->flow.tnt == TNT_EMPTY && walker->clock.now < walker->deadline &&
	       walker->status.mode == walker->status.next_mode &&
	       !(binding->held_count | binding->fups_owed | binding->cr3_writes) &&
	       !(binding->may_take_fup | binding->aborts | binding->interrupted) &&
	       !walker->packets.context.item_size && walker->config->depth == WALK_INSTRUCTIONS &&
	       !walker->config->only_walks;
}

bool engine_lane_start_cruise(struct engine_lane *lane)
{
	const struct flow *flow = &lane->walker->flow;

	if (!can_cruise(lane->walker))
		return false;
	if (lane->token == lane->tokens.end)
		scan(lane);
	if (lane->token == lane->tokens.end)
		return false;
	if (lane->targets_view != flow->locator->view_id)
		locate_targets(lane);
	lane->key = transition_key(place_of_block(flow->at.block), *lane->token);
	lane->bias = flow->at.bias;
	lane->last = 0;
	lane->token_at_walker = lane->token + lane->is_begun;
	lane->target_at_walker = lane->first_edge = lane->target;
	return true;
}

/* Steps over so many short TNTs, and the padding before and after each. */
static const uint8_t *skip_tnts(const uint8_t *at, const uint8_t *end, size_t count)
{
	if (count > 8 && !memchr(at, OPCODE_PAD, count))
		return skip_padding(at + count, end);
	for (; count; at++)
		count -= *at != OPCODE_PAD;
	return skip_padding(at, end);
}

/* Tokens do not say where they came from, but since the last TIP each has been one TNT. */
static void catch_up_on_packets(struct engine_lane *lane)
{
	struct packet_stream *packets = &lane->walker->packets;
	const uint8_t *token = lane->token_at_walker;

	if (lane->target != lane->target_at_walker) {
		const struct scanned_tip *tip = &lane->tokens.tips[tips_taken(lane) - 1];

		packets->last_ip = tip->ip;
		packets->at = tip->end;
		token = tip->next_token;
	}
	if (token > lane->token)
		return;
	packets->at = skip_tnts(packets->at, packets->end, (size_t)(lane->token - token));
	packets->packet_start = packets->at;
	/* A token that has fewer bits than its packet has been partly spent. */
	lane->is_begun = *lane->token && opcode_is_short_tnt(*packets->at) &&
			 (*lane->token ^ *packets->at) > TOKEN_HAS_TIP;
	packets->at += lane->is_begun;
}

bool engine_lane_tell_position(struct engine_lane *lane)
{
	struct flow *flow = &lane->walker->flow;
	uint32_t place = lane->key >> KEY_TOKEN_BITS, block = step_block(place);

	/* Block 0 has no links, so this takes care of PLACE_UNLOCATED too. */
	if (place_is_after_call(place) &&
	    !(block = block_next(&flow->locator->graph->blocks[block], false)))
		return false;
	flow_land_on(flow, (struct spot){ lane->bias, block });
	return true;
}

bool engine_lane_pass_time(struct engine_lane *lane)
{
	struct walker *walker = lane->walker;

	if (*lane->token || lane->token == lane->tokens.end || !engine_lane_tell_position(lane))
		return false;
	if (lane->last) {
		walker->charged_block = step_block(step_itself(lane->last));
		walker->status.after_cyc = false;
	}
	if (lane->target != lane->targets)
		walker->packets.last_ip = lane->tokens.tips[tips_taken(lane) - 1].ip;
	do {
		walker->packets.at = *lane->timing++;
		walker_read_mtc_or_cyc(walker);
	} while (!*++lane->token && lane->token != lane->tokens.end);
	lane->key |= *lane->token;
	lane->last = 0;
	lane->is_begun = false;
	lane->token_at_walker = lane->token;
	lane->target_at_walker = lane->target;
	return walker->clock.now < walker->deadline;
}

void engine_lane_end_cruise(struct engine_lane *lane)
{
	struct walker *walker = lane->walker;
	uint32_t place = lane->key >> KEY_TOKEN_BITS;

	if (!lane->last)
		return;
	walker->charged_block = step_block(step_itself(lane->last));
	walker->status.after_cyc = false;
	catch_up_on_packets(lane);
	if (place == PLACE_UNLOCATED)
		flow_land_at_target(&walker->flow, walker->charged_block, walker->packets.last_ip);
	else if (place_is_after_call(place))
		flow_land_after_call(&walker->flow,
				     (struct return_site){ lane->bias, step_block(place) });
	else
		flow_land_on(&walker->flow, (struct spot){ lane->bias, step_block(place) });
}

void engine_lane_walk(struct engine_lane *lane)
{
	if (lane->token == lane->tokens.end) {
		walker_step(lane->walker);
		return;
	}

	uint8_t tnt = *lane->token & (uint8_t)~TOKEN_HAS_TIP;
	bool has_tip = *lane->token & TOKEN_HAS_TIP;

	if (tnt && lane->is_begun)
		walker_spend_bits(lane->walker, tnt_of_short_packet(tnt));
	else
		walker_step(lane->walker);
	lane->is_begun = tnt && has_tip;
	if (lane->is_begun) {
		*lane->token = TOKEN_HAS_TIP;
	} else {
		lane->token++;
		lane->target += has_tip;
		lane->timing += !tnt && !has_tip;
	}
}
