#include "decoder/pt/decode_slot.h"

#include "decoder/pt/engine_time.h"
#include "decoder/pt/walker_parts.h"

_Static_assert(sizeof(((struct decode_slot *)0)->snapshots) <= UINT16_MAX, "offsets have 16 bits");

void decode_slot_init(struct decode_slot *slot, struct walker *walker, size_t number)
{
	slot->walker = walker;
	slot->number = number;
	slot->stop = walker_input_end(walker);
	slot->is_counted = slot->is_begun = false;
	slot->token = slot->tokens.count = slot->timing = slot->tokens.timing_count = 0;
}

/* A loop of its own, because no lookup then waits for the one before. */
static void locate_targets(struct decode_slot *slot)
{
	const struct block_cache block_cache = *slot->walker->flow.block_cache;

	for (size_t i = slot->tip; i < slot->tokens.tip_count; i++) {
		const struct scanned_tip *tip = &slot->tokens.tips[i];
		const struct block_cache_entry *cached = block_cache_peek(&block_cache, tip->ip);
		struct token_snapshot *snapshot = &slot->snapshots[1 + i];

		snapshot->target_bias = cached ? cached->bias : 0;
		snapshot->target_place = cached ? place_of_block(cached->block) : PLACE_UNLOCATED;
	}
	slot->targets_view = block_cache.view_id;
}

/* The TIPs have the first snapshots, after the shared one, and keep them if they are timed too. */
static void assign_snapshots(struct decode_slot *slot)
{
	const struct tokens *tokens = &slot->tokens;
	uint16_t *offsets = slot->snapshot_offsets;
	size_t snapshot = tokens->tip_count, last_timed = 0;

	memset(offsets, 0, tokens->count * sizeof(*offsets));
	for (size_t i = 0; i < tokens->timing_count; i++) {
		size_t next_token = tokens->timings[i].next_token;

		snapshot += next_token != last_timed;
		last_timed = next_token;
		if (likely(next_token))
			offsets[next_token - 1] =
				(uint16_t)(snapshot * sizeof(struct token_snapshot));
	}
	for (size_t i = 0; i < tokens->tip_count; i++)
		offsets[tokens->tips[i].token] =
			(uint16_t)((1 + i) * sizeof(struct token_snapshot));
}

static void scan(struct decode_slot *slot)
{
	tokens_scan(&slot->tokens, &slot->walker->packets, slot->stop);
	assign_snapshots(slot);
	slot->token = slot->tip = slot->timing = 0;
	slot->targets_view = slot->deadline = 0;
}

/* Whether the next TNT or TIP would do nothing but move the position. */
static bool can_take_fast_path(const struct walker *walker)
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

/* The token at which the fast path must end. */
static uint8_t *last_stop(struct decode_slot *slot)
{
	struct tokens *tokens = &slot->tokens;
	bool is_urgent = slot->urgent_timing < tokens->timing_count;

	return &tokens->items[is_urgent ? tokens->timings[slot->urgent_timing].next_token
					: tokens->count];
}

static void set_last_stop(struct decode_slot *slot)
{
	if (slot->deadline != slot->walker->deadline || slot->timing > slot->urgent_timing) {
		slot->deadline = slot->walker->deadline;
		slot->urgent_timing = engine_time_first_urgent(slot);
	}
	slot->hidden_token = *last_stop(slot);
	*last_stop(slot) = 0;
}

bool decode_slot_enter_fast_path(struct decode_slot *slot, bool writes_path, struct counts *counts)
{
	/* From here on a transition might have filled the return stack on its way. */
	enum { TOO_DEEP = RETURN_STACK_SIZE - TRANSITION_MAX_STEPS };
	struct flow *flow = &slot->walker->flow;
	struct return_stack *stack = &flow->returns;

	if (!can_take_fast_path(slot->walker) || stack->depth >= TOO_DEEP)
		return false;
	if (slot->token == slot->tokens.count && slot->timing == slot->tokens.timing_count)
		scan(slot);
	if (slot->token == slot->tokens.count || decode_slot_has_timing_before(slot, slot->token))
		return false;
	if (slot->targets_view != flow->block_cache->view_id)
		locate_targets(slot);
	set_last_stop(slot);
	slot->writes_path = writes_path;
	slot->writes_steps = writes_path || slot->walker->config->looks_back;
	slot->counts = slot->is_counted ? counts : NULL;
	slot->instructions_before_fast_path = flow->instructions;
	slot->fast = (struct fast_path){
		.key = transition_key(place_of_block(flow->at.block),
				      slot->tokens.items[slot->token]),
		.bias = flow->at.bias,
		.token = slot->token,
		.depth = stack->depth - stack->foreign,
		.calls = &stack->steps[stack->foreign + 1],
		.call_biases = &stack->biases[stack->foreign + 1],
		.depth_limit = TOO_DEEP - stack->foreign,
		.weight = slot->is_counted,
	};
	return true;
}

/* How many of the tokens have been spent or begun, once the fast path has taken a step. */
static size_t tokens_begun(const struct decode_slot *slot)
{
	return slot->fast.token + ((uint8_t)slot->fast.key != slot->tokens.items[slot->fast.token]);
}

bool decode_slot_tell_position(struct decode_slot *slot)
{
	struct flow *flow = &slot->walker->flow;
	uint32_t block = transition_key_block(flow->block_cache->graph->blocks, slot->fast.key);

	/* Block 0 has no links, so this takes care of PLACE_UNLOCATED too. */
	if (!block)
		return false;
	engine_time_catch_up(slot, tokens_begun(slot) - 1);
	flow_land_on(flow, (struct block_address){ slot->fast.bias, block });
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

/* How many of the TIPs have been taken by the end of the fast path. */
static size_t tips_taken(const struct decode_slot *slot)
{
	const struct tokens *tokens = &slot->tokens;
	size_t count = slot->fast.token == tokens->count ? tokens->tip_count : slot->tip;

	while (count < tokens->tip_count && tokens->tips[count].token < slot->fast.token)
		count++;
	return count;
}

/* Counts the indirect calls and jumps among the TIPs that the fast path has taken. */
static void count_edges(struct decode_slot *slot, size_t tips)
{
	for (size_t i = slot->tip; i < tips; i++) {
		const struct token_snapshot *tip = &slot->snapshots[1 + i];

		/* For a target that has to be located, the walker tells of the edge. */
		if (tip->last_step & STEP_MAKES_EDGE && tip->target_place != PLACE_UNLOCATED &&
		    !counts_add_edge(slot->counts, step_block(step_itself(tip->last_step)),
				     step_block(tip->target_place), 1))
			slot->walker->flow.path->failed = true;
	}
}

/* Tokens do not say where they came from, but since the last other packet each has been one TNT. */
static void catch_up_on_packets(struct decode_slot *slot, size_t begun, size_t tips)
{
	struct packet_stream *packets = &slot->walker->packets;
	size_t first_unread = slot->token + slot->is_begun;

	if (tips > slot->tip) {
		const struct scanned_tip *tip = &slot->tokens.tips[tips - 1];
		const uint8_t *start = slot->tokens.bytes + tip->start;

		packets->last_ip = tip->ip;
		packets->at = MAX(packets->at, start + 1 + ip_form_size(*start >> 5));
		first_unread = MAX(first_unread, tip->token + 1);
	}
	packets->at = skip_tnts(packets->at, begun - first_unread);
	packets->packet_start = packets->at - 1;
	slot->tip = tips;
	slot->token = slot->fast.token;
	slot->is_begun = begun > slot->token;
	slot->tokens.items[slot->token] = (uint8_t)slot->fast.key;
}

static void catch_up(struct decode_slot *slot)
{
	const struct fast_path *fast = &slot->fast;
	struct walker *walker = slot->walker;
	struct flow *flow = &walker->flow;
	uint32_t place = fast->key >> KEY_TOKEN_BITS;
	size_t begun = tokens_begun(slot), tips = tips_taken(slot);

	engine_time_catch_up(slot, begun - 1);
	walker->charged_block =
		step_block(step_itself(decode_slot_snapshot(slot, begun - 1)->last_step));
	walker->status.after_cyc = false;
	if (slot->writes_steps && !slot->writes_path)
		flow->path->counted = flow->path->steps.count;
	if (slot->counts)
		count_edges(slot, tips);
	catch_up_on_packets(slot, begun, tips);
	flow->instructions = slot->instructions_before_fast_path + fast->instructions;
	flow->returns.depth = flow->returns.foreign + (unsigned)fast->depth;
	if (place == PLACE_UNLOCATED)
		flow_land_at_target(flow, walker->charged_block, walker->packets.last_ip);
	else if (place_is_after_call(place))
		flow_land_after_call(flow, (struct return_site){ fast->bias, step_block(place) });
	else
		flow_land_on(flow, (struct block_address){ fast->bias, step_block(place) });
}

void decode_slot_leave_fast_path(struct decode_slot *slot)
{
	if (slot->fast.instructions)
		catch_up(slot);
	*last_stop(slot) = slot->hidden_token;
}

void decode_slot_walk(struct decode_slot *slot)
{
	if (decode_slot_has_timing_before(slot, slot->token)) {
		do {
			walker_on_scanned_timing(slot->walker, &slot->tokens, slot->timing++, true);
			walker_check_window_edge(slot->walker);
		} while (decode_slot_has_timing_before(slot, slot->token));
		return;
	}
	if (slot->token == slot->tokens.count) {
		walker_step(slot->walker);
		return;
	}

	uint8_t tnt = slot->tokens.items[slot->token] & (uint8_t)~TOKEN_HAS_TIP;
	bool has_tip = slot->tokens.items[slot->token] & TOKEN_HAS_TIP;

	if (tnt && slot->is_begun)
		walker_spend_bits(slot->walker, tnt_of_short_packet(tnt));
	else
		walker_step(slot->walker);
	slot->is_begun = tnt && has_tip;
	if (slot->is_begun) {
		slot->tokens.items[slot->token] = TOKEN_HAS_TIP;
	} else {
		slot->token++;
		slot->tip += has_tip;
	}
}
