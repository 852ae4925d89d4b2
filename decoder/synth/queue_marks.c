/* What each kind of mark means to a queue. */
#include "decoder/pt/packet.h"
#include "decoder/synth/queue.h"

static bool walks_code(const struct synth_queue *queue)
{
	return !queue->config->itrace.quickness && queue->config->trace->settings.has_tnt;
}

static bool arrive_at_packet(struct synth_queue *queue, uint64_t from, uint64_t to)
{
	queue_date(queue, true);
	return queue_arrive(queue, from, to, 0);
}

static void read_time(struct synth_queue *queue, const struct mark *mark)
{
	queue_read_clock(queue, mark->time.ticks);
	queue->clock.has_news = true;
	if (queue->output->options.wants_cycles)
		cycles_on_time(&queue->cycles, queue->config, mark, queue->is_tracing);
}

/* perf walks up to a PSB before it reads the time in it. */
static void on_time(struct synth_queue *queue, const struct mark *mark)
{
	if (!(mark->flags & MARK_FROM_PSB))
		read_time(queue, mark);
	else if (mark->time.packet == PACKET_CYC)
		cycles_on_time(&queue->cycles, queue->config, mark, queue->is_tracing);
	if (mark->flags & MARK_FROM_PSB && mark->time.ticks)
		queue->held.psb_time = *mark;
}

static void on_task(struct synth_queue *queue, const struct mark *mark)
{
	queue->task.pid = mark->task.pid;
	queue->task.tid = mark->task.tid;
	queue->task.comm = mark->task.comm;
	queue->task.tid_generation = mark->task.tid_generation;
	queue->task.pid_generation = mark->task.pid_generation;
	queue->task.until = 0;
	queue->thread_stack = NULL;
}

static void emit_event(struct synth_queue *queue, enum traced_kind kind, const struct mark *mark)
{
	struct traced_sample traced;

	if (!queue->config->events[kind])
		return;
	bool is_off = !mark->ip && kind != TRACED_PSB && !(mark->flags & MARK_FROM_PSB);

	queue_init_sample(queue, &traced, is_off ? queue->held.stop_ip : mark->ip);
	traced.sample.exact_ip = mark->flags & MARK_EXACT_IP;
	traced.trace.has_own_ip =
		traced.sample.exact_ip && !(mark->flags & (MARK_IP_FROM_CODE | MARK_EMULATED));
	traced.trace.payload = mark->item.value;
	if (kind == TRACED_PSB)
		traced.trace.flags = 0;
	if (kind == TRACED_EVENT) {
		traced.trace.event_type = mark->item.id;
		traced.trace.data = queue->held.data;
		traced.trace.data_count = queue->held.data_count;
	}
	queue_emit(queue, &traced, kind);
}

/* Where the code is not walked, each address in the trace stands for an instruction. */
static void emit_hop(struct synth_queue *queue, uint64_t ip)
{
	struct traced_sample traced;

	if (walks_code(queue) || !ip)
		return;
	queue_init_sample(queue, &traced, ip);
	queue_emit(queue, &traced, TRACED_INSTRUCTION);
}

static void emit_transfer(struct synth_queue *queue, uint64_t from, uint64_t to, unsigned flags)
{
	struct traced_sample traced;

	queue_init_sample(queue, &traced, from);
	traced.trace.to = queue_place(queue, to);
	traced.trace.flags =
		(uint16_t)(FLAG_BRANCH | flags | (queue->state_flags & FLAG_INTERRUPTS_OFF));
	queue_toggle_interrupts(queue, &traced);
	if (flags & FLAG_ABORT)
		queue_emit(queue, &traced, TRACED_TRANSACTION);
	if (from && !walks_code(queue))
		queue_emit(queue, &traced, TRACED_INSTRUCTION);
	queue_emit_branch(queue, &traced);
}

static void set_ratio(struct synth_queue *queue, const struct mark *mark)
{
	queue->clock.ratio = (uint8_t)mark->value;
	cycles_rebase(&queue->cycles, queue->config, queue->clock.packet.ticks, queue->clock.ratio);
}

static bool on_ratio(struct synth_queue *queue, const struct mark *mark)
{
	if (mark->flags & MARK_FROM_PSB) {
		/* The walker tells it anew in each range. */
		if ((uint8_t)mark->value != queue->clock.ratio)
			queue->held.psb_ratio = *mark;
		return true;
	}
	set_ratio(queue, mark);
	if (!arrive_at_packet(queue, mark->ip, 0))
		return false;
	emit_event(queue, TRACED_CBR, mark);
	return true;
}

static bool on_psb(struct synth_queue *queue, const struct mark *mark)
{
	struct held_marks *held = &queue->held;

	if (held->psb_time.kind == MARK_TIME) {
		held->psb_time.time.cycles = 0;
		read_time(queue, &held->psb_time);
		held->psb_time = (struct mark){ 0 };
	}
	queue_date(queue, true);
	if (mark->psb.ticks)
		queue->clock.dated.ticks = mark->psb.ticks;
	if (!queue_arrive(queue, mark->psb.ip, 0, 0))
		return false;
	emit_event(queue, TRACED_PSB,
		   &(struct mark){ .ip = mark->psb.ip, .value = mark->psb.offset });
	if (held->psb_ratio.kind == MARK_CBR) {
		held->psb_ratio.ip = mark->psb.ip;
		set_ratio(queue, &held->psb_ratio);
		emit_event(queue, TRACED_CBR, &held->psb_ratio);
		held->psb_ratio = (struct mark){ 0 };
	}
	emit_hop(queue, mark->flags & MARK_STOPS ? 0 : mark->psb.ip);
	queue->clock.has_news = true;
	return true;
}

static bool on_begin(struct synth_queue *queue, const struct mark *mark)
{
	/* If a trace starts in the midst of things, nothing began there. */
	bool is_branch = !(mark->flags & MARK_FROM_PSB) || queue->is_lost;

	if (is_branch && !arrive_at_packet(queue, 0, mark->ip))
		return false;
	queue->is_tracing = true;
	queue->is_lost = false;
	cycles_rebase(&queue->cycles, queue->config, queue->clock.packet.ticks, queue->clock.ratio);
	if (is_branch)
		emit_transfer(queue, 0, mark->ip, FLAG_TRACE_BEGIN);
	if (!(mark->flags & MARK_FROM_PSB))
		emit_hop(queue, mark->ip);
	return true;
}

/* A change of the interrupt flag that goes with an interruption is marked just after it. */
static void look_for_toggle(struct synth_queue *queue, const struct mark *mark)
{
	const struct mark *next = mark + 1;

	if (next <= vector_last(&queue->chunk.path->marks) && next->kind == MARK_INTERRUPTS &&
	    next->step == mark->step && queue->config->trace->settings.has_event_trace)
		queue->held.toggles_interrupts =
			!next->value == !(queue->state_flags & FLAG_INTERRUPTS_OFF);
}

static void emit_interrupted(struct synth_queue *queue, uint64_t ip)
{
	struct traced_sample traced;

	queue_init_sample(queue, &traced, ip);
	traced.trace.flags |= FLAG_ASYNC;
	queue_emit(queue, &traced, TRACED_INSTRUCTION);
}

static bool interrupt(struct synth_queue *queue, uint64_t from, uint64_t to, unsigned mark_flags)
{
	unsigned flags = mark_flags & MARK_STOPS ? FLAG_TRACE_END : 0;

	queue_plan_period(queue);
	if (!arrive_at_packet(queue, from, to))
		return false;
	if (queue->config->wants_interrupted && walks_code(queue))
		emit_interrupted(queue, from);
	if (mark_flags & MARK_ABORT)
		flags |= FLAG_ABORT;
	else
		flags |= FLAG_ASYNC | (to ? FLAG_CALL | FLAG_INTERRUPT : 0);
	emit_transfer(queue, from, to, flags);
	if (mark_flags & MARK_STOPS)
		queue->is_tracing = queue->period.is_running = false;
	queue->held.hop_source = 0;
	return true;
}

/* One that came by a branch has had its sample with that step. */
static bool on_end(struct synth_queue *queue, const struct mark *mark)
{
	if (queue->held.hop_source)
		return interrupt(queue, queue->held.hop_source, mark->ip, MARK_STOPS);
	if (!(mark->flags & MARK_BY_BRANCH) && mark->ip) {
		if (!arrive_at_packet(queue, 0, mark->ip))
			return false;
		emit_transfer(queue, 0, mark->ip, FLAG_TRACE_BEGIN | FLAG_TRACE_END);
	}
	queue->is_tracing = queue->period.is_running = false;
	return true;
}

static bool on_hop(struct synth_queue *queue, const struct mark *mark)
{
	if (mark->flags & MARK_FROM_FUP) {
		queue->held.hop_source = mark->ip;
		return true;
	}
	if (!(queue->held.hop_source ? interrupt(queue, queue->held.hop_source, mark->ip, 0)
				     : arrive_at_packet(queue, mark->ip, 0)))
		return false;
	emit_hop(queue, mark->ip);
	return true;
}

/* As in perf, an error does not wait for its turn among the queues. */
static void on_gap(struct synth_queue *queue, const struct mark *mark)
{
	bool ends_range = mark->gap.cause == GAP_LOST_DATA || mark->gap.cause == GAP_SNAPSHOT_HOLE;

	if (!(mark->flags & MARK_FLOW_INTACT) && !ends_range) {
		if (mark->gap.cause == GAP_OVERFLOW)
			queue_read_clock(queue, queue->clock.packet.ticks);
		queue_date(queue, true);
		queue_set_time(queue, queue_estimate(queue, 0));
		queue->held.stop_ip = 0;
		queue->is_lost = true;
		queue->is_tracing = false;
	}
	queue_emit_gap(queue, mark);
}

/* perf looks for code at address 0, fails, and starts again in the kernel's handler. */
static bool lose_at_null(struct synth_queue *queue, const struct mark *mark)
{
	/* This is called again if the handler has to wait for its turn. */
	if (queue->is_tracing)
		on_gap(queue, &(struct mark){ .kind = MARK_GAP, .gap.cause = GAP_MISSING_CODE });
	return mark->flags & MARK_STOPS ||
	       on_begin(queue, &(struct mark){ .kind = MARK_BEGIN, .ip = mark->target });
}

static bool on_interrupt_flag(struct synth_queue *queue, const struct mark *mark)
{
	struct traced_sample traced;

	if (!queue->config->trace->settings.has_event_trace)
		return true;
	queue->held.toggles_interrupts =
		!mark->value == !(queue->state_flags & FLAG_INTERRUPTS_OFF);
	if (mark->flags & MARK_FROM_PSB && queue->held.toggles_interrupts) {
		queue->state_flags ^= FLAG_INTERRUPTS_OFF;
		queue->held.toggles_interrupts = false;
	}
	if (!(mark->flags & MARK_EXACT_IP))
		return true;
	if (!arrive_at_packet(queue, mark->ip, 0))
		return false;
	queue_init_sample(queue, &traced, mark->ip);
	queue_toggle_interrupts(queue, &traced);
	return true;
}

static void on_pebs_item(struct synth_queue *queue, const struct mark *mark)
{
	struct synth_output *output = queue->output;

	if (!output->pebs)
		return;
	if (queue->held.pebs || (queue->held.pebs = calloc(1, sizeof(*queue->held.pebs))))
		pebs_items_add(queue->held.pebs, mark->item.block, mark->item.id, mark->item.value);
	else
		output->failed = !error_no_memory(output->err);
}

static bool on_event(struct synth_queue *queue, const struct mark *mark)
{
	static const uint8_t kinds[] = {
		[MARK_MWAIT] = TRACED_MWAIT,	 [MARK_PWRE] = TRACED_PWRE,
		[MARK_EXSTOP] = TRACED_EXSTOP,	 [MARK_PWRX] = TRACED_PWRX,
		[MARK_PTWRITE] = TRACED_PTWRITE, [MARK_TSX] = TRACED_TRANSACTION,
		[MARK_EVENT] = TRACED_EVENT,
	};

	if (!arrive_at_packet(queue, mark->ip, 0))
		return false;
	if (mark->flags & MARK_BROKEN) {
		queue_emit_gap(queue, mark);
	} else if (mark->kind != MARK_PEBS_END) {
		emit_event(queue, kinds[mark->kind], mark);
	} else if (queue->held.pebs) {
		queue_emit_pebs(queue, mark->ip);
		pebs_items_clear(queue->held.pebs);
	}
	if (mark->kind == MARK_EVENT)
		queue->held.data_count = 0;
	return true;
}

static bool act_on(struct synth_queue *queue, const struct mark *mark)
{
	struct held_marks *held = &queue->held;

	switch ((enum mark_kind)mark->kind) {
	case MARK_TIME:
		on_time(queue, mark);
		return true;
	case MARK_RESUMED:
		queue_set_time(queue, mark->time.ticks);
		return true;
	case MARK_BEGIN:
		return on_begin(queue, mark);
	case MARK_END:
		return on_end(queue, mark);
	case MARK_ASYNC:
		if (!mark->ip && queue->config->takes_null_for_gap)
			return lose_at_null(queue, mark);
		look_for_toggle(queue, mark);
		return interrupt(queue, mark->ip, mark->target, mark->flags);
	case MARK_GAP:
		on_gap(queue, mark);
		return true;
	case MARK_PSB:
		return on_psb(queue, mark);
	case MARK_HOP:
		return on_hop(queue, mark);
	case MARK_CBR:
		return on_ratio(queue, mark);
	case MARK_INTERRUPTS:
		return on_interrupt_flag(queue, mark);
	case MARK_EVENT_DATA:
		if (held->data_count < ARRAY_SIZE(held->data))
			held->data[held->data_count++] =
				(struct event_datum){ mark->item.value, mark->item.id };
		return true;
	case MARK_PEBS_ITEM:
		on_pebs_item(queue, mark);
		return true;
	case MARK_MWAIT ... MARK_TSX:
	case MARK_EVENT:
	case MARK_PEBS_END:
		return on_event(queue, mark);
	default:
		return true;
	}
}

bool queue_take_mark(struct synth_queue *queue, const struct mark *mark)
{
	queue->state_flags &= (uint16_t)~FLAG_IN_TRANSACTION;
	if (mark->flags & MARK_IN_TRANSACTION)
		queue->state_flags |= FLAG_IN_TRANSACTION;
	if (mark->kind == MARK_BIAS) {
		queue->bias = mark->bias;
	} else if (mark->kind == MARK_TASK) {
		on_task(queue, mark);
	} else if (mark->kind == MARK_LAST) {
		return true;
	} else if (act_on(queue, mark)) {
		queue->period.is_planned = queue->cycles.is_reportable = false;
	} else {
		return false;
	}
	return true;
}
