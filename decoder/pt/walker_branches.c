/* The packets that move the position: TNT, the TIPs, FUP and OVF. */
#include "decoder/flow/lookahead.h"
#include "decoder/pt/errata.h"
#include "decoder/pt/walker_parts.h"

static bool is_on(const struct walker *walker)
{
	return walker->status.tracing == TRACING_ON;
}

/* What waited for a FUP, and has now seen another packet, is not going to get one. */
static ALWAYS_INLINE void drop_binding(struct walker *walker)
{
	struct binding *binding = &walker->binding;

	if (unlikely(binding->held_count))
		walker_release_events(walker, 0);
	binding->fups_owed = binding->cr3_writes = 0;
	binding->may_take_fup = binding->aborts = binding->interrupted = false;
}

/*
 * A packet dates the branch that spends it. If that time is past the deadline, the host hears of it
 * just before the branch instruction, which ends the block at hand.
 */
static NO_INLINE enum flow_result date_branch(struct walker *walker, uint64_t ticks)
{
	struct flow *flow = &walker->flow;
	enum flow_result result =
		flow_to_address(flow, flow->at.bias + block_last_offset(flow_block_info(flow)));

	if (result)
		return result;
	walker_reach_time(walker, ticks);
	return flow_locate(flow);
}

/* Retires what precedes the branch that spends the next packet. */
static ALWAYS_INLINE enum flow_result reach_branch(struct walker *walker, uint64_t target)
{
	struct flow *flow = &walker->flow;
	enum flow_result result = flow_to_branch(flow);

	if (result)
		return result;

	uint64_t ticks = walker->clock.now;

	if (flow_block(flow)->exit == EXIT_FAR)
		ticks = walker_arrival_time(walker, flow_ip(flow), target,
					    flow_block(flow)->insn_count);
	if (likely(ticks < walker->deadline))
		return FLOW_OK;
	result = date_branch(walker, ticks);
	/* Under another view the branch may be gone. */
	return result ? result : flow_to_branch(flow);
}

static ALWAYS_INLINE void spend_bits(struct walker *walker)
{
	struct flow *flow = &walker->flow;
	size_t steps_before = flow->path->steps.count;
	enum flow_result result = flow_spend_bits(flow);

	if (flow->path->steps.count > steps_before)
		walker->charged_block = step_block(*vector_last(&flow->path->steps));
	if (unlikely(result || flow->unread_ptwrite))
		walker_check(walker, result == FLOW_WANTS_TARGET ? FLOW_OK : result);
}

void walker_spend_bits(struct walker *walker, uint64_t tnt)
{
	walker->flow.tnt = tnt;
	spend_bits(walker);
}

/* A packet that needs tracing to be on came while it was not. */
static void go_blind(struct walker *walker)
{
	if (walker->status.tracing == TRACING_OFF)
		walker_lose(walker, GAP_MISMATCH);
	/* SKD010 loses the FUP after an overflow, and with it the calls up to the next IP. */
	if (walker->status.tracing == TRACING_OVERFLOWED && !walker->status.lacks_calls) {
		walker->status.lacks_calls = true;
		walker->status.gap_cause = GAP_OVERFLOW;
	}
	walker->status.tracing = TRACING_BLIND;
}

void walker_on_tnt(struct walker *walker, uint64_t tnt)
{
	bool wants_tip = walker->flow.tnt != TNT_EMPTY || walker->binding.interrupted;

	drop_binding(walker);
	if (unlikely(!is_on(walker))) {
		go_blind(walker);
		return;
	}
	if (unlikely(wants_tip)) {
		walker_lose(walker, GAP_MISMATCH);
		return;
	}
	walker->flow.tnt = tnt;
	if (likely(walker->clock.now < walker->deadline) ||
	    walker_check(walker, reach_branch(walker, 0)))
		spend_bits(walker);
}

static void mark_interruption(struct walker *walker, uint64_t target, unsigned flags)
{
	struct flow *flow = &walker->flow;

	walker_reach_time(walker, walker_arrival_time(walker, flow_ip(flow), target, 0));
	if (walker->binding.aborts) {
		flags |= MARK_ABORT;
		walker_set_transaction(walker, false);
	}

	struct mark *mark = flow_add_mark(flow, MARK_ASYNC);

	mark->flags |= (uint16_t)flags;
	mark->target = target;
	drop_binding(walker);
	flow_move(flow, target);
}

static ALWAYS_INLINE bool take_target(struct walker *walker, uint64_t target)
{
	struct flow *flow = &walker->flow;
	enum flow_result result = reach_branch(walker, target);

	if (likely(!result)) {
		bool is_far = flow_block(flow)->exit == EXIT_FAR;

		walker->charged_block = flow->at.block;
		result = flow_take_target(flow, target);
		if (unlikely(is_far))
			walker->host->on_event(walker->host, WALK_GOES_FAR, target);
		if (unlikely(is_far || walker->status.mode != walker->status.next_mode) && !result)
			walker_land(walker);
	}
	return likely(!result && !flow->unread_ptwrite) || walker_check(walker, result);
}

void walker_on_tip(struct walker *walker, uint64_t target)
{
	if (unlikely(walker->binding.interrupted) && target) {
		mark_interruption(walker, target, 0);
		walker->host->on_event(walker->host, WALK_INTERRUPTED, target);
		walker_land(walker);
		return;
	}
	drop_binding(walker);
	if (likely(is_on(walker)) && take_target(walker, target)) {
		/* A deferred TIP leaves bits for the branches after its own. */
		if (unlikely(walker->flow.tnt != TNT_EMPTY))
			spend_bits(walker);
		return;
	}
	go_blind(walker);
	if (target)
		walker_try_to_resume(walker, target, 0);
}

/* The address is 0 when a handler returns to the fault of a branch through a null pointer. */
void walker_on_pge(struct walker *walker, const struct packet *packet)
{
	bool has_ip = packet->ip_form != IP_SUPPRESSED;

	drop_binding(walker);
	if (is_on(walker) || !has_ip)
		walker_lose(walker, GAP_MISMATCH);
	if (has_ip)
		walker_begin(walker, packet->payload, 0);
}

/*
 * SKL014, where the filters are not known: if no branch ahead could have stopped tracing, the last
 * direct one before the code runs out must have.
 */
static struct flow_stop infer_target(struct walker *walker, struct flow_stop stop)
{
	const struct walker_config *config = walker->config;
	struct flow *flow = &walker->flow;

	if (stop.target || !config->lacks_filters || !(config->errata & ERRATUM_SKL014) ||
	    flow_locate(flow) != FLOW_OK || flow_find_insn(flow, X86_INSN_MOV_CR3))
		return stop;
	stop.target = lookahead_last_target(flow->block_cache, flow->at);
	walker->losses.erratum_repairs += stop.target != 0;
	return stop;
}

static void stop_at_instruction(struct walker *walker, struct flow_stop stop)
{
	struct flow *flow = &walker->flow;
	enum flow_result result = flow->tnt == TNT_EMPTY ? flow_to_stop(flow, stop) : FLOW_MISMATCH;

	if (!result && walker->clock.now >= walker->deadline)
		result = date_branch(walker, walker->clock.now);
	if (walker_check(walker, result ? result : flow_take_stop(flow, stop.target)))
		flow_add_mark(flow, MARK_END)->flags |= MARK_BY_BRANCH;
}

static bool is_at_vm_entry(struct walker *walker)
{
	struct flow *flow = &walker->flow;

	return flow_locate(flow) == FLOW_OK && flow_block(flow)->insn_count == 1 &&
	       flow_block(flow)->last_kind == X86_INSN_VM_ENTRY;
}

void walker_on_pgd(struct walker *walker, uint64_t target)
{
	struct flow_stop stop = { target, walker->binding.cr3_writes };
	bool interrupted = walker->binding.interrupted;

	if (interrupted && walker->config->errata & ERRATUM_SKD022 && is_at_vm_entry(walker)) {
		walker->losses.erratum_repairs++;
		interrupted = false;
	}
	if (interrupted) {
		mark_interruption(walker, target, MARK_STOPS);
	} else {
		drop_binding(walker);
		if (is_on(walker))
			stop_at_instruction(walker, infer_target(walker, stop));
	}
	walker_stop(walker);
}

/* BDM64: the branch before an abort may have been sent astray, so believe the abort's address. */
static void repair_abort(struct walker *walker, uint64_t ip)
{
	if (!(walker->config->errata & ERRATUM_BDM64) || !walker->binding.aborts ||
	    flow_can_reach(&walker->flow, ip))
		return;
	flow_move(&walker->flow, ip);
	walker->losses.erratum_repairs++;
}

/* Whether the FUP points just past the next indirect branch, which is then to take the TIP. */
static bool is_late_fup(struct walker *walker, uint64_t ip)
{
	struct flow *flow = &walker->flow;
	bool is_late = walker->config->errata & ERRATUM_LATE_FUP && !flow_can_reach(flow, ip) &&
		       flow_to_branch(flow) == FLOW_OK &&
		       flow_block(flow)->exit != EXIT_CONDITIONAL &&
		       flow->at.bias + block_next_offset(flow_block_info(flow), false) == ip;

	walker->losses.erratum_repairs += is_late;
	return is_late;
}

static bool reach_address(struct walker *walker, uint64_t ip)
{
	struct flow *flow = &walker->flow;

	/* Only a branch through a null pointer leads to 0, where it faults. */
	bool can_fit = (ip || !flow_ip(flow)) && flow->tnt == TNT_EMPTY;

	return walker_check(walker, can_fit ? flow_to_address(flow, ip) : FLOW_MISMATCH);
}

/* Takes the FUP that a packet before it has asked for, if one has. */
static bool claim_fup(struct binding *binding)
{
	bool claimed = binding->fups_owed || binding->may_take_fup;

	binding->fups_owed -= binding->fups_owed > 0;
	binding->may_take_fup = false;
	return claimed;
}

void walker_on_fup(struct walker *walker, uint64_t ip)
{
	struct binding *binding = &walker->binding;
	bool for_event = claim_fup(binding);
	bool resumes = walker->status.tracing == TRACING_OVERFLOWED && !binding->aborts;

	if (is_on(walker) && !for_event) {
		if (is_late_fup(walker, ip))
			return;
		repair_abort(walker, ip);
	}
	if (is_on(walker) && reach_address(walker, ip)) {
		binding->interrupted |= !for_event;
	} else if (resumes && walker_foresees_tracing_off(walker)) {
		walker->losses.erratum_repairs++;
		walker_stop(walker);
	} else if (ip && (resumes || (for_event && walker->status.tracing == TRACING_BLIND))) {
		/* Nothing runs at the address of an interruption, so that is no place to resume. */
		walker_try_to_resume(walker, ip, 0);
	}
	walker_release_events(walker, ip);
}

void walker_on_overflow(struct walker *walker)
{
	walker_lose(walker, GAP_OVERFLOW);
	walker_set_transaction(walker, false);
	walker->status.tracing = TRACING_OVERFLOWED;
	walker->timed_instructions = walker->flow.instructions;
}

void walker_hop(struct walker *walker, const struct packet *packet)
{
	struct flow *flow = &walker->flow;
	uint64_t ip = packet->payload;

	if (packet->type != PACKET_FUP)
		drop_binding(walker);
	if (packet->type == PACKET_TNT || (!ip && packet->type != PACKET_TIP_PGD))
		return;
	if (packet->type == PACKET_TIP_PGE) {
		walker_begin(walker, ip, 0);
		return;
	}
	walker_reach_time(walker, walker_arrival_time(walker, flow_ip(flow), ip, 0));
	flow_move(flow, ip);
	if (packet->type == PACKET_TIP_PGD) {
		flow_add_mark(flow, MARK_END);
		walker_stop(walker);
	} else if (packet->type == PACKET_TIP) {
		flow_add_mark(flow, MARK_HOP);
	} else if (claim_fup(&walker->binding)) {
		walker_release_events(walker, ip);
	} else {
		flow_add_mark(flow, MARK_HOP)->flags |= MARK_FROM_FUP;
	}
}
