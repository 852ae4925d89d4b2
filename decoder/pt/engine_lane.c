#include "decoder/pt/engine_lane.h"

#include "decoder/pt/engine_time.h"
#include "decoder/pt/walker_parts.h"

_Static_assert(sizeof(((struct engine_lane *)0)->milestones) <= UINT16_MAX, "offsets have 16 bits");

void engine_lane_init(struct engine_lane *lane, struct walker *walker, size_t number)
{
	lane->walker = walker;
	lane->number = number;
	lane->stop = walker_input_end(walker);
	lane->is_counted = lane->is_begun = false;
	lane->token = lane->tokens.count = lane->timing = lane->tokens.timing_count = 0;
}

/* A loop of its own, because no lookup then waits for the one before. */
static void locate_targets(struct engine_lane *lane)
{
	const struct locator locator = *lane->walker->flow.locator;

	for (size_t i = lane->tip; i < lane->tokens.tip_count; i++) {
		const struct scanned_tip *tip = &lane->tokens.tips[i];
		const struct locator_slot *slot = locator_peek(&locator, tip->ip);
		struct milestone *milestone = &lane->milestones[1 + i];

		milestone->target_bias = slot ? slot->bias : 0;
		milestone->target_place = slot ? place_of_block(slot->block) : PLACE_UNLOCATED;
	}
	lane->targets_view = locator.view_id;
}

/* The TIPs have the first milestones, after the shared one, and keep them if they are timed too. */
static void assign_milestones(struct engine_lane *lane)
{
	const struct tokens *tokens = &lane->tokens;
	uint16_t *offsets = lane->milestone_offsets;
	size_t milestone = tokens->tip_count, last_timed = 0;

	memset(offsets, 0, tokens->count * sizeof(*offsets));
	for (size_t i = 0; i < tokens->timing_count; i++) {
		size_t next_token = tokens->timings[i].next_token;

		milestone += next_token != last_timed;
		last_timed = next_token;
		if (likely(next_token))
			offsets[next_token - 1] = (uint16_t)(milestone * sizeof(struct milestone));
	}
	for (size_t i = 0; i < tokens->tip_count; i++)
		offsets[tokens->tips[i].token] = (uint16_t)((1 + i) * sizeof(struct milestone));
}

static void scan(struct engine_lane *lane)
{
	tokens_scan(&lane->tokens, &lane->walker->packets, lane->stop);
	assign_milestones(lane);
	lane->token = lane->tip = lane->timing = 0;
	lane->targets_view = lane->deadline = 0;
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

/* The token at which a cruise must end. */
static uint8_t *last_stop(struct engine_lane *lane)
{
	struct tokens *tokens = &lane->tokens;
	bool is_urgent = lane->urgent_timing < tokens->timing_count;

	return &tokens->items[is_urgent ? tokens->timings[lane->urgent_timing].next_token
					: tokens->count];
}

static void set_last_stop(struct engine_lane *lane)
{
	if (lane->deadline != lane->walker->deadline || lane->timing > lane->urgent_timing) {
		lane->deadline = lane->walker->deadline;
		lane->urgent_timing = engine_time_first_urgent(lane);
	}
	lane->hidden_token = *last_stop(lane);
	*last_stop(lane) = 0;
}

bool engine_lane_start_cruise(struct engine_lane *lane, bool writes_path, struct counts *counts)
{
	/* From here on a transition might have filled the return stack on its way. */
	enum { TOO_DEEP = RETURN_STACK_SIZE - TRANSITION_MAX_STEPS };
	struct flow *flow = &lane->walker->flow;
	struct return_stack *stack = &flow->returns;

	if (!can_cruise(lane->walker) || stack->depth >= TOO_DEEP)
		return false;
	if (lane->token == lane->tokens.count && lane->timing == lane->tokens.timing_count)
		scan(lane);
	if (lane->token == lane->tokens.count || engine_lane_has_timing_before(lane, lane->token))
		return false;
	if (lane->targets_view != flow->locator->view_id)
		locate_targets(lane);
	set_last_stop(lane);
	lane->writes_path = writes_path;
	lane->writes_steps = writes_path || lane->walker->config->looks_back;
	lane->counts = lane->is_counted ? counts : NULL;
	lane->instructions_before_cruise = flow->instructions;
	lane->cruise = (struct cruise){
		.key = transition_key(place_of_block(flow->at.block),
				      lane->tokens.items[lane->token]),
		.bias = flow->at.bias,
		.token = lane->token,
		.depth = stack->depth - stack->foreign,
		.calls = &stack->steps[stack->foreign + 1],
		.call_biases = &stack->biases[stack->foreign + 1],
		.depth_limit = TOO_DEEP - stack->foreign,
		.weight = lane->is_counted,
	};
	return true;
}

/* How many of the tokens a cruise that has moved has spent, or begun to. */
static size_t tokens_begun(const struct engine_lane *lane)
{
	return lane->cruise.token +
	       ((uint8_t)lane->cruise.key != lane->tokens.items[lane->cruise.token]);
}

bool engine_lane_tell_position(struct engine_lane *lane)
{
	struct flow *flow = &lane->walker->flow;
	uint32_t block = transition_key_block(flow->locator->graph->blocks, lane->cruise.key);

	/* Block 0 has no links, so this takes care of PLACE_UNLOCATED too. */
	if (!block)
		return false;
	engine_time_catch_up(lane, tokens_begun(lane) - 1);
	flow_land_on(flow, (struct spot){ lane->cruise.bias, block });
	return true;
}

/* Steps over so many short TNTs, and the padding before each. */
static const uint8_t *skip_tnts(const uint8_t *at, size_t count)
{
	if (count > 8 && !memchr(at, OPCODE_PAD, count))
		return at + count;
	for (; count; at++)
		count -= *at != OPCODE_PAD;
	return at;
}

/* How many of the TIPs have been taken by the end of a cruise. */
static size_t tips_taken(const struct engine_lane *lane)
{
	const struct tokens *tokens = &lane->tokens;
	size_t count = lane->cruise.token == tokens->count ? tokens->tip_count : lane->tip;

	while (count < tokens->tip_count && tokens->tips[count].token < lane->cruise.token)
		count++;
	return count;
}

/* Counts the indirect calls and jumps among the TIPs that a cruise has taken. */
static void count_edges(struct engine_lane *lane, size_t tips)
{
	for (size_t i = lane->tip; i < tips; i++) {
		const struct milestone *tip = &lane->milestones[1 + i];

		/* For a target that has to be located, the walker tells of the edge. */
		if (tip->last_step & STEP_MAKES_EDGE && tip->target_place != PLACE_UNLOCATED &&
		    !counts_add_edge(lane->counts, step_block(step_itself(tip->last_step)),
				     step_block(tip->target_place), 1))
			lane->walker->flow.path->failed = true;
	}
}

/* Tokens do not say where they came from, but since the last other packet each has been one TNT. */
static void catch_up_on_packets(struct engine_lane *lane, size_t begun, size_t tips)
{
	struct packet_stream *packets = &lane->walker->packets;
	size_t first_unread = lane->token + lane->is_begun;

	if (tips > lane->tip) {
		const struct scanned_tip *tip = &lane->tokens.tips[tips - 1];
		const uint8_t *start = lane->tokens.bytes + tip->start;

		packets->last_ip = tip->ip;
		packets->at = MAX(packets->at, start + 1 + ip_form_size(*start >> 5));
		first_unread = MAX(first_unread, tip->token + 1);
	}
	packets->at = skip_tnts(packets->at, begun - first_unread);
	packets->packet_start = packets->at - 1;
	lane->tip = tips;
	lane->token = lane->cruise.token;
	lane->is_begun = begun > lane->token;
	lane->tokens.items[lane->token] = (uint8_t)lane->cruise.key;
}

static void catch_up(struct engine_lane *lane)
{
	const struct cruise *cruise = &lane->cruise;
	struct walker *walker = lane->walker;
	struct flow *flow = &walker->flow;
	uint32_t place = cruise->key >> KEY_TOKEN_BITS;
	size_t begun = tokens_begun(lane), tips = tips_taken(lane);

	engine_time_catch_up(lane, begun - 1);
	walker->charged_block =
		step_block(step_itself(engine_lane_milestone(lane, begun - 1)->last_step));
	walker->status.after_cyc = false;
	if (lane->writes_steps && !lane->writes_path)
		flow->path->counted = flow->path->steps.count;
	if (lane->counts)
		count_edges(lane, tips);
	catch_up_on_packets(lane, begun, tips);
	flow->instructions = lane->instructions_before_cruise + cruise->instructions;
	flow->returns.depth = flow->returns.foreign + (unsigned)cruise->depth;
	if (place == PLACE_UNLOCATED)
		flow_land_at_target(flow, walker->charged_block, walker->packets.last_ip);
	else if (place_is_after_call(place))
		flow_land_after_call(flow, (struct return_site){ cruise->bias, step_block(place) });
	else
		flow_land_on(flow, (struct spot){ cruise->bias, step_block(place) });
}

void engine_lane_end_cruise(struct engine_lane *lane)
{
	if (lane->cruise.instructions)
		catch_up(lane);
	*last_stop(lane) = lane->hidden_token;
}

void engine_lane_walk(struct engine_lane *lane)
{
	if (engine_lane_has_timing_before(lane, lane->token)) {
		do
			walker_on_scanned_timing(lane->walker, &lane->tokens, lane->timing++, true);
		while (engine_lane_has_timing_before(lane, lane->token));
		return;
	}
	if (lane->token == lane->tokens.count) {
		walker_step(lane->walker);
		return;
	}

	uint8_t tnt = lane->tokens.items[lane->token] & (uint8_t)~TOKEN_HAS_TIP;
	bool has_tip = lane->tokens.items[lane->token] & TOKEN_HAS_TIP;

	if (tnt && lane->is_begun)
		walker_spend_bits(lane->walker, tnt_of_short_packet(tnt));
	else
		walker_step(lane->walker);
	lane->is_begun = tnt && has_tip;
	if (lane->is_begun) {
		lane->tokens.items[lane->token] = TOKEN_HAS_TIP;
	} else {
		lane->token++;
		lane->tip += has_tip;
	}
}
