#include "decoder/pt/engine_time.h"

#include "decoder/pt/cyc_charge.h"
#include "decoder/pt/walker_parts.h"

size_t engine_time_first_urgent(const struct engine_lane *lane)
{
	const struct walker *walker = lane->walker;
	const struct clock_rates *rates = &walker->config->rates;
	const struct tokens *tokens = &lane->tokens;
	struct trace_clock latest = walker->clock;
	size_t i = lane->timing;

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

static const struct milestone *milestone_before(struct engine_lane *lane,
						const struct scanned_timing *timing)
{
	return engine_lane_milestone(lane, timing->next_token - 1u);
}

/* Puts the walker where it would have been at a timing packet, with the tokens before it spent. */
static void move_walker_to(struct engine_lane *lane, const struct scanned_timing *timing)
{
	const struct milestone *then = milestone_before(lane, timing);
	struct walker *walker = lane->walker;
	struct flow *flow = &walker->flow;

	flow->at.block = transition_key_block(flow->locator->graph->blocks, then->key);
	flow->instructions = lane->instructions_before_cruise + then->instructions;
	if (lane->writes_path)
		flow->path->steps.count = then->path_length;
	walker->charged_block = step_block(step_itself(then->last_step));
	/* A CYC dates this packet only if no token came between them. */
	walker->status.after_cyc &= timing->next_token == lane->token;
	lane->token = timing->next_token;
	lane->is_begun = false;
}

static ALWAYS_INLINE void tell(struct engine_lane *lane, const struct milestone *then,
			       struct mark_time time, uint32_t block, bool writes_path)
{
	struct flow *flow = &lane->walker->flow;

	if (writes_path) {
		flow->at.block = block;

		struct mark *mark = flow_add_mark(flow, MARK_TIME);

		mark->step = then->path_length;
		mark->time = time;
	} else if (lane->counts) {
		counts_add_ticks(lane->counts, time.block, time.charged);
	}
}

/*
 * There can be a CYC for every token. So where a row of them does nothing but move the clock, this
 * takes all but the last, which leaves the rest of the walker's state as they all would have.
 */
static ALWAYS_INLINE void replay_row_of_cycs(struct engine_lane *lane, size_t next,
					     bool writes_path)
{
	struct walker *walker = lane->walker;
	const struct block *blocks = walker->flow.locator->graph->blocks;
	const struct scanned_timing *cyc = &lane->tokens.timings[lane->timing];
	const struct scanned_timing *last = &lane->tokens.timings[lane->tokens.timing_count - 1];
	struct cycle_run run;
	struct cyc_interval interval = { .last = walker->timed_block };

	if (scanned_timing_is_mtc(cyc) || walker->status.interval != INTERVAL_TRACED ||
	    !clock_start_cycle_run(&walker->clock, &walker->config->rates, &run))
		return;
	for (; cyc < last && cyc[1].next_token <= next && !scanned_timing_is_mtc(cyc + 1); cyc++) {
		const struct milestone *then = milestone_before(lane, cyc);
		uint64_t before = run.now;

		if (!cycle_run_add(&run, cyc->cycles))
			break;
		interval = (struct cyc_interval){ interval.last,
						  step_block(step_itself(then->last_step)),
						  transition_key_block(blocks, then->key) };
		tell(lane, then,
		     (struct mark_time){ run.now, run.now - before,
					 cyc_block_to_charge(blocks, interval, run.now),
					 cyc->cycles, PACKET_CYC },
		     interval.last, writes_path);
	}
	clock_end_cycle_run(&walker->clock, &run);
	walker->timed_block = interval.last;
	lane->timing = (size_t)(cyc - lane->tokens.timings);
}

void engine_time_catch_up(struct engine_lane *lane, size_t next)
{
	struct walker *walker = lane->walker;
	struct path *path = walker->flow.path;
	const size_t path_length = path->steps.count;

	for (; engine_lane_has_timing_before(lane, next); lane->timing++) {
		if (lane->writes_path)
			replay_row_of_cycs(lane, next, true);
		else
			replay_row_of_cycs(lane, next, false);
		move_walker_to(lane, &lane->tokens.timings[lane->timing]);

		struct mark_time time = walker_on_scanned_timing(walker, &lane->tokens,
								 lane->timing, lane->writes_path);

		if (lane->counts)
			counts_add_ticks(lane->counts, time.block, time.charged);
	}
	path->steps.count = path_length;
}
