#include "decoder/pt/engine_time.h"

#include "decoder/pt/walker_parts.h"

size_t engine_time_first_urgent(const struct decode_slot *slot)
{
	const struct walker *walker = slot->walker;
	const struct clock_rates *rates = &walker->config->rates;
	const struct tokens *tokens = &slot->tokens;
	struct trace_clock latest = walker->clock;
	size_t i = slot->timing;

	/* No MTC or CYC takes the clock beyond its limit, which is about the next PSB. */
	if (walker->deadline == UINT64_MAX || (latest.limit && latest.limit < walker->deadline))
		return tokens->timing_count;
	/* Cycles that an earlier limit refused still count, and show with the next CYC. */
	latest.limit = 0;
	if (latest.has_cycles)
		clock_on_cyc(&latest, rates, 0);
	for (; i < tokens->timing_count; i++) {
		const struct scanned_timing *timing = &tokens->timings[i];

		if (scanned_timing_is_mtc(timing))
			clock_on_mtc(&latest, rates, tokens->bytes[timing->start + 1]);
		else
			latest.now = clock_latest_after_cyc(&latest, rates, timing->cycles);
		if (latest.now >= walker->deadline)
			break;
	}
	return i;
}

static const struct token_snapshot *snapshot_before(struct decode_slot *slot,
						    const struct scanned_timing *timing)
{
	return decode_slot_snapshot(slot, timing->next_token - 1u);
}

/* Puts the walker where it would have been at a timing packet, with the tokens before it spent. */
static void move_walker_to(struct decode_slot *slot, const struct scanned_timing *timing)
{
	const struct token_snapshot *then = snapshot_before(slot, timing);
	struct walker *walker = slot->walker;
	struct flow *flow = &walker->flow;

	flow->at.block = transition_key_block(flow->block_cache->graph->blocks, then->key);
	flow->instructions = slot->instructions_before_fast_path + then->instructions;
	if (slot->writes_steps)
		flow->path->steps.count = then->path_length;
	walker->charged_block = step_block(step_itself(then->last_step));
	/* A CYC dates this packet only if no token came between them. */
	walker->status.after_cyc &= timing->next_token == slot->token;
	slot->token = timing->next_token;
	slot->is_begun = false;
}

static void mark_cyc(struct decode_slot *slot, const struct scanned_timing *cyc, uint64_t now,
		     uint64_t charged)
{
	const struct token_snapshot *then = snapshot_before(slot, cyc);
	struct flow *flow = &slot->walker->flow;

	flow->at.block = transition_key_block(flow->block_cache->graph->blocks, then->key);

	struct mark *mark = flow_add_mark(flow, MARK_TIME);

	mark->step = then->path_length;
	mark->time = (struct mark_time){ now, charged, flow->at.block, cyc->cycles, PACKET_CYC };
}

/*
 * There can be a CYC for every token. So this takes a row of them that do nothing but move the
 * clock, up to the last or one that needs a draw, and leaves the walker as they would have.
 */
static ALWAYS_INLINE void replay_row_of_cycs(struct decode_slot *slot, size_t next,
					     bool writes_path)
{
	struct walker *walker = slot->walker;
	const struct walker_config *config = walker->config;
	const struct scanned_timing *first = &slot->tokens.timings[slot->timing], *cyc = first;
	const struct scanned_timing *last = &slot->tokens.timings[slot->tokens.timing_count - 1];
	struct cycle_run run;

	if (scanned_timing_is_mtc(cyc) || walker->status.interval != INTERVAL_TRACED ||
	    !clock_start_cycle_run(&walker->clock, &config->rates, &run))
		return;

	uint64_t next_draw = config->charges <= CHARGE_WAITS
				     ? UINT64_MAX
				     : (run.now | (BIT(config->charge_shift) - 1)) + 1;

	for (; cyc < last && cyc[1].next_token <= next && !scanned_timing_is_mtc(cyc + 1); cyc++) {
		struct cycle_run later = run;

		if (!cycle_run_add(&later, cyc->cycles) || later.now >= next_draw ||
		    (config->charges == CHARGE_WAITS &&
		     later.now - run.now >= CHARGE_LONG_INTERVAL))
			break;
		if (writes_path)
			mark_cyc(slot, cyc, later.now,
				 walker_chargeable(config, run.now, later.now));
		run = later;
	}
	if (cyc == first)
		return;

	const struct token_snapshot *then = snapshot_before(slot, cyc - 1);

	clock_end_cycle_run(&walker->clock, &run);
	walker->timed_block =
		transition_key_block(walker->flow.block_cache->graph->blocks, then->key);
	walker->timed_instructions = slot->instructions_before_fast_path + then->instructions;
	slot->timing = (size_t)(cyc - slot->tokens.timings);
}

static bool count_time(struct counts *counts, const struct mark_time *time)
{
	/* A draw may have decoded the block only now. */
	if (unlikely(time->block >= counts->blocks.count) &&
	    !counts_reserve(counts, time->block + 1))
		return false;
	counts_add_ticks(counts, time->block, time->charged);
	return true;
}

void engine_time_catch_up(struct decode_slot *slot, size_t next)
{
	struct walker *walker = slot->walker;
	struct path *path = walker->flow.path;
	const size_t path_length = path->steps.count;

	for (; decode_slot_has_timing_before(slot, next); slot->timing++) {
		if (slot->writes_path)
			replay_row_of_cycs(slot, next, true);
		else
			replay_row_of_cycs(slot, next, false);
		move_walker_to(slot, &slot->tokens.timings[slot->timing]);

		struct mark_time time = walker_on_scanned_timing(walker, &slot->tokens,
								 slot->timing, slot->writes_path);

		if (slot->counts && !count_time(slot->counts, &time))
			path->failed = true;
	}
	path->steps.count = path_length;
}
