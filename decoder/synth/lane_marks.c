/* What each kind of mark means to a lane. */
#include "decoder/pt/packet.h"
#include "decoder/synth/lane.h"

static bool walks_code(const struct lane *lane)
{
	return !lane->recipe->itrace.quickness && lane->recipe->trace->settings.has_tnt;
}

static bool arrive_at_packet(struct lane *lane, uint64_t from, uint64_t to)
{
	lane_date(lane, true);
	return lane_arrive(lane, from, to, 0);
}

static void read_time(struct lane *lane, const struct mark *mark)
{
	lane_read_clock(lane, mark->time.ticks);
	lane->clock.has_news = true;
	if (lane->outlet->options.wants_cycles)
		cycles_on_time(&lane->cycles, lane->recipe, mark, lane->is_tracing);
}

/* perf walks up to a PSB before it reads the time in it. */
static void on_time(struct lane *lane, const struct mark *mark)
{
	if (!(mark->flags & MARK_FROM_PSB))
		read_time(lane, mark);
	else if (mark->time.packet == PACKET_CYC)
		cycles_on_time(&lane->cycles, lane->recipe, mark, lane->is_tracing);
	if (mark->flags & MARK_FROM_PSB && mark->time.ticks)
		lane->held.psb_time = *mark;
}

static void on_task(struct lane *lane, const struct mark *mark)
{
	lane->task.pid = mark->task.pid;
	lane->task.tid = mark->task.tid;
	lane->task.comm = mark->task.comm;
	lane->task.tid_generation = mark->task.tid_generation;
	lane->task.pid_generation = mark->task.pid_generation;
	lane->task.until = 0;
	lane->history = NULL;
}

static void emit_event(struct lane *lane, enum traced_kind kind, const struct mark *mark)
{
	struct traced_sample traced;

	if (!lane->recipe->events[kind])
		return;
	bool is_off = !mark->ip && kind != TRACED_PSB && !(mark->flags & MARK_FROM_PSB);

	lane_init_sample(lane, &traced, is_off ? lane->held.stop_ip : mark->ip);
	traced.sample.exact_ip = mark->flags & MARK_EXACT_IP;
	traced.trace.has_own_ip =
		traced.sample.exact_ip && !(mark->flags & (MARK_IP_FROM_CODE | MARK_EMULATED));
	traced.trace.payload = mark->item.value;
	if (kind == TRACED_PSB)
		traced.trace.flags = 0;
	if (kind == TRACED_EVENT) {
		traced.trace.event_type = mark->item.id;
		traced.trace.data = lane->held.data;
		traced.trace.data_count = lane->held.data_count;
	}
	lane_emit(lane, &traced, kind);
}

/* Where the code is not walked, each address in the trace stands for an instruction. */
static void emit_hop(struct lane *lane, uint64_t ip)
{
	struct traced_sample traced;

	if (walks_code(lane) || !ip)
		return;
	lane_init_sample(lane, &traced, ip);
	lane_emit(lane, &traced, TRACED_INSTRUCTION);
}

static void emit_transfer(struct lane *lane, uint64_t from, uint64_t to, unsigned flags)
{
	struct traced_sample traced;

	lane_init_sample(lane, &traced, from);
	traced.trace.to = lane_place(lane, to);
	traced.trace.flags =
		(uint16_t)(FLAG_BRANCH | flags | (lane->state_flags & FLAG_INTERRUPTS_OFF));
	lane_toggle_interrupts(lane, &traced);
	if (flags & FLAG_ABORT)
		lane_emit(lane, &traced, TRACED_TRANSACTION);
	if (from && !walks_code(lane))
		lane_emit(lane, &traced, TRACED_INSTRUCTION);
	lane_emit_branch(lane, &traced);
}

static void set_ratio(struct lane *lane, const struct mark *mark)
{
	lane->clock.ratio = (uint8_t)mark->value;
	cycles_rebase(&lane->cycles, lane->recipe, lane->clock.packet.ticks, lane->clock.ratio);
}

static bool on_ratio(struct lane *lane, const struct mark *mark)
{
	if (mark->flags & MARK_FROM_PSB) {
		/* The walker tells it anew in each stretch. */
		if ((uint8_t)mark->value != lane->clock.ratio)
			lane->held.psb_ratio = *mark;
		return true;
	}
	set_ratio(lane, mark);
	if (!arrive_at_packet(lane, mark->ip, 0))
		return false;
	emit_event(lane, TRACED_CBR, mark);
	return true;
}

static bool on_psb(struct lane *lane, const struct mark *mark)
{
	struct held_marks *held = &lane->held;

	if (held->psb_time.kind == MARK_TIME) {
		held->psb_time.time.cycles = 0;
		read_time(lane, &held->psb_time);
		held->psb_time = (struct mark){ 0 };
	}
	lane_date(lane, true);
	if (mark->psb.ticks)
		lane->clock.dated.ticks = mark->psb.ticks;
	if (!lane_arrive(lane, mark->psb.ip, 0, 0))
		return false;
	emit_event(lane, TRACED_PSB,
		   &(struct mark){ .ip = mark->psb.ip, .value = mark->psb.offset });
	if (held->psb_ratio.kind == MARK_CBR) {
		held->psb_ratio.ip = mark->psb.ip;
		set_ratio(lane, &held->psb_ratio);
		emit_event(lane, TRACED_CBR, &held->psb_ratio);
		held->psb_ratio = (struct mark){ 0 };
	}
	emit_hop(lane, mark->flags & MARK_STOPS ? 0 : mark->psb.ip);
	lane->clock.has_news = true;
	return true;
}

static bool on_begin(struct lane *lane, const struct mark *mark)
{
	/* If a trace starts in the midst of things, nothing began there. */
	bool is_branch = !(mark->flags & MARK_FROM_PSB) || lane->is_lost;

	if (is_branch && !arrive_at_packet(lane, 0, mark->ip))
		return false;
	lane->is_tracing = true;
	lane->is_lost = false;
	cycles_rebase(&lane->cycles, lane->recipe, lane->clock.packet.ticks, lane->clock.ratio);
	if (is_branch)
		emit_transfer(lane, 0, mark->ip, FLAG_TRACE_BEGIN);
	if (!(mark->flags & MARK_FROM_PSB))
		emit_hop(lane, mark->ip);
	return true;
}

/* A change of the interrupt flag that goes with an interruption is marked just after it. */
static void look_for_toggle(struct lane *lane, const struct mark *mark)
{
	const struct mark *next = mark + 1;

	if (next <= vector_last(&lane->chunk.path->marks) && next->kind == MARK_INTERRUPTS &&
	    next->step == mark->step && lane->recipe->trace->settings.has_event_trace)
		lane->held.toggles_interrupts =
			!next->value == !(lane->state_flags & FLAG_INTERRUPTS_OFF);
}

static bool interrupt(struct lane *lane, uint64_t from, uint64_t to, unsigned mark_flags)
{
	unsigned flags = mark_flags & MARK_STOPS ? FLAG_TRACE_END : 0;

	lane_plan_period(lane);
	if (!arrive_at_packet(lane, from, to))
		return false;
	if (mark_flags & MARK_ABORT)
		flags |= FLAG_ABORT;
	else
		flags |= FLAG_ASYNC | (to ? FLAG_CALL | FLAG_INTERRUPT : 0);
	emit_transfer(lane, from, to, flags);
	if (mark_flags & MARK_STOPS)
		lane->is_tracing = lane->period.is_running = false;
	lane->held.hop_source = 0;
	return true;
}

/* One that came by a branch has had its sample with that step. */
static bool on_end(struct lane *lane, const struct mark *mark)
{
	if (lane->held.hop_source)
		return interrupt(lane, lane->held.hop_source, mark->ip, MARK_STOPS);
	if (!(mark->flags & MARK_BY_BRANCH) && mark->ip) {
		if (!arrive_at_packet(lane, 0, mark->ip))
			return false;
		emit_transfer(lane, 0, mark->ip, FLAG_TRACE_BEGIN | FLAG_TRACE_END);
	}
	lane->is_tracing = lane->period.is_running = false;
	return true;
}

static bool on_hop(struct lane *lane, const struct mark *mark)
{
	if (mark->flags & MARK_FROM_FUP) {
		lane->held.hop_source = mark->ip;
		return true;
	}
	if (!(lane->held.hop_source ? interrupt(lane, lane->held.hop_source, mark->ip, 0)
				    : arrive_at_packet(lane, mark->ip, 0)))
		return false;
	emit_hop(lane, mark->ip);
	return true;
}

/* As in perf, an error does not wait for its turn among the queues. */
static void on_gap(struct lane *lane, const struct mark *mark)
{
	bool ends_stretch =
		mark->gap.cause == GAP_LOST_DATA || mark->gap.cause == GAP_SNAPSHOT_HOLE;

	if (!(mark->flags & MARK_FLOW_INTACT) && !ends_stretch) {
		if (mark->gap.cause == GAP_OVERFLOW)
			lane_read_clock(lane, lane->clock.packet.ticks);
		lane_date(lane, true);
		lane_set_time(lane, lane_estimate(lane, 0));
		lane->held.stop_ip = 0;
		lane->is_lost = true;
		lane->is_tracing = false;
	}
	lane_emit_gap(lane, mark);
}

static bool on_interrupt_flag(struct lane *lane, const struct mark *mark)
{
	struct traced_sample traced;

	if (!lane->recipe->trace->settings.has_event_trace)
		return true;
	lane->held.toggles_interrupts = !mark->value == !(lane->state_flags & FLAG_INTERRUPTS_OFF);
	if (mark->flags & MARK_FROM_PSB && lane->held.toggles_interrupts) {
		lane->state_flags ^= FLAG_INTERRUPTS_OFF;
		lane->held.toggles_interrupts = false;
	}
	if (!(mark->flags & MARK_EXACT_IP))
		return true;
	if (!arrive_at_packet(lane, mark->ip, 0))
		return false;
	lane_init_sample(lane, &traced, mark->ip);
	lane_toggle_interrupts(lane, &traced);
	return true;
}

static void on_pebs_item(struct lane *lane, const struct mark *mark)
{
	struct outlet *outlet = lane->outlet;

	if (!outlet->pebs)
		return;
	if (lane->held.pebs || (lane->held.pebs = calloc(1, sizeof(*lane->held.pebs))))
		pebs_items_add(lane->held.pebs, mark->item.block, mark->item.id, mark->item.value);
	else
		outlet->failed = !error_no_memory(outlet->err);
}

static bool on_event(struct lane *lane, const struct mark *mark)
{
	static const uint8_t kinds[] = {
		[MARK_MWAIT] = TRACED_MWAIT,	 [MARK_PWRE] = TRACED_PWRE,
		[MARK_EXSTOP] = TRACED_EXSTOP,	 [MARK_PWRX] = TRACED_PWRX,
		[MARK_PTWRITE] = TRACED_PTWRITE, [MARK_TSX] = TRACED_TRANSACTION,
		[MARK_EVENT] = TRACED_EVENT,
	};

	if (!arrive_at_packet(lane, mark->ip, 0))
		return false;
	if (mark->flags & MARK_BROKEN) {
		lane_emit_gap(lane, mark);
	} else if (mark->kind != MARK_PEBS_END) {
		emit_event(lane, kinds[mark->kind], mark);
	} else if (lane->held.pebs) {
		lane_emit_pebs(lane, mark->ip);
		pebs_items_clear(lane->held.pebs);
	}
	if (mark->kind == MARK_EVENT)
		lane->held.data_count = 0;
	return true;
}

static bool act_on(struct lane *lane, const struct mark *mark)
{
	struct held_marks *held = &lane->held;

	switch ((enum mark_kind)mark->kind) {
	case MARK_TIME:
		on_time(lane, mark);
		return true;
	case MARK_RESUMED:
		lane_set_time(lane, mark->time.ticks);
		return true;
	case MARK_BEGIN:
		return on_begin(lane, mark);
	case MARK_END:
		return on_end(lane, mark);
	case MARK_ASYNC:
		look_for_toggle(lane, mark);
		return interrupt(lane, mark->ip, mark->target, mark->flags);
	case MARK_GAP:
		on_gap(lane, mark);
		return true;
	case MARK_PSB:
		return on_psb(lane, mark);
	case MARK_HOP:
		return on_hop(lane, mark);
	case MARK_CBR:
		return on_ratio(lane, mark);
	case MARK_INTERRUPTS:
		return on_interrupt_flag(lane, mark);
	case MARK_EVENT_DATA:
		if (held->data_count < ARRAY_SIZE(held->data))
			held->data[held->data_count++] =
				(struct event_datum){ mark->item.value, mark->item.id };
		return true;
	case MARK_PEBS_ITEM:
		on_pebs_item(lane, mark);
		return true;
	case MARK_MWAIT ... MARK_TSX:
	case MARK_EVENT:
	case MARK_PEBS_END:
		return on_event(lane, mark);
	default:
		return true;
	}
}

bool lane_take_mark(struct lane *lane, const struct mark *mark)
{
	lane->state_flags &= (uint16_t)~FLAG_IN_TRANSACTION;
	if (mark->flags & MARK_IN_TRANSACTION)
		lane->state_flags |= FLAG_IN_TRANSACTION;
	if (mark->kind == MARK_BIAS) {
		lane->bias = mark->bias;
	} else if (mark->kind == MARK_TASK) {
		on_task(lane, mark);
	} else if (mark->kind == MARK_LAST) {
		return true;
	} else if (act_on(lane, mark)) {
		lane->period.is_planned = lane->cycles.is_reportable = false;
	} else {
		return false;
	}
	return true;
}
