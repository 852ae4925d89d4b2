#include "decoder/queue/trace.h"

#include "base/cleanup.h"
#include "decoder/pt/errata.h"
#include "decoder/pt/packet_stream.h"

static const struct {
	const char *name, *explanation;
} verdicts[] = {
	[SYNC_IS_POSSIBLE] = { "none", "nothing prevents it" },
	[SYNC_NEEDS_NO_SWITCHES] = { "per_thread", "each thread has its own buffer" },
	[SYNC_LACKS_TIME] = { "timeless", "the trace or its sideband has no times" },
	[SYNC_LACKS_KERNEL_TRACE] = { "no_kernel_trace", "the kernel is not traced" },
	[SYNC_LACKS_RECORDS] = { "no_switch_records", "there are no switch records" },
	[SYNC_LACKS_WHOLE_TRACE] = { "aux_samples", "the trace comes in samples" },
	[SYNC_LACKS_SYMBOL] = { "no_switch_symbol", "the kernel's __switch_to is not known" },
	[SYNC_WAS_LOST] = { "lost_switch", "switches were lost, in gaps or with their records" },
	[SYNC_MET_GUEST] = { "guest_switches", "a guest's switch records turned it off" },
};

const char *sync_verdict_name(enum sync_verdict verdict)
{
	return verdicts[verdict].name;
}

const char *sync_verdict_explanation(enum sync_verdict verdict)
{
	return verdicts[verdict].explanation;
}

enum sync_verdict trace_queue_verdict(const struct trace *trace, const struct trace_counts *counts)
{
	if (trace->sync != SYNC_IS_POSSIBLE || !counts->instructions_by_time)
		return trace->sync;
	if (counts->sync_losses ||
	    switches_first_in_guest(machine_switches(trace->machine)) == UINT64_MAX)
		return SYNC_WAS_LOST;
	return SYNC_MET_GUEST;
}

static enum sync_verdict plan_sync(struct trace *trace)
{
	const struct trace_settings *settings = &trace->settings;
	bool by_tracepoint = settings->switches == SWITCHES_BY_TRACEPOINT;

	if (!settings->per_cpu)
		return SYNC_NEEDS_NO_SWITCHES;
	if (!settings->timed)
		return SYNC_LACKS_TIME;
	if (!settings->traces_kernel)
		return SYNC_LACKS_KERNEL_TRACE;
	if (settings->switches == SWITCHES_NONE)
		return SYNC_LACKS_RECORDS;
	if (settings->in_samples)
		return SYNC_LACKS_WHOLE_TRACE;
	trace->switch_point = machine_kernel_function(trace->machine, "__switch_to");
	if (!trace->switch_point)
		return SYNC_LACKS_SYMBOL;
	trace->switch_marker = machine_kernel_function(
		trace->machine,
		by_tracepoint ? "perf_trace_sched_switch" : "__perf_event_task_sched_out");
	return SYNC_IS_POSSIBLE;
}

/* The upper half, unless the kernel is a 32-bit one. */
static uint64_t find_kernel_start(const struct machine *machine)
{
	for (uint64_t split = BIT(30); split < BIT(32); split += BIT(28))
		if (machine_is_kernel_address(machine, split))
			return split;
	return BIT(63);
}

/* The last PSB of a range, or its end. */
static uint64_t find_last_psb(const struct trace_queue *queue, const struct trace_range *range,
			      struct text *scratch)
{
	uint64_t size = range->end - range->start, last = range->end;

	for (uint64_t back = 1 << 16; last == range->end && back / 4 < MAX(size, 1 << 16);
	     back *= 4)
		for (uint64_t at = range->end - MIN(back, size);
		     (at = trace_queue_find_psb(queue, at, range->end, scratch)) < range->end;
		     at += PSB_SIZE)
			last = at;
	return last;
}

static uint64_t first_ticks(const struct trace_queue *queue, struct text *scratch)
{
	vector_for_each(range, &queue->ranges) {
		uint64_t psb = trace_queue_find_psb(queue, range->start, range->end, scratch);
		uint64_t tsc = trace_queue_psb_time(queue, psb, range->end, scratch);

		if (tsc)
			return tsc;
	}
	return 0;
}

/* Where the timing packets after the last PSB lead, or 0. */
static uint64_t last_ticks(const struct trace *trace, const struct trace_queue *queue,
			   struct text *scratch)
{
	enum { MOST_BYTES = 1 << 18 };
	const struct trace_range *tail = vector_last(&queue->ranges);
	const struct clock_rates *rates = &trace->settings.rates;
	uint64_t psb = find_last_psb(queue, tail, scratch);
	uint64_t start = trace_queue_psb_time(queue, psb, tail->end, scratch);
	uint64_t latest = MAX(start, vector_last(&queue->buffers)->reference);

	/* After so long a run of trace, or one with no PSB, the recorder's clock has to do. */
	if (tail->end - psb > MOST_BYTES || !start)
		return latest;

	struct bytes bytes = trace_queue_read(queue, psb, tail->end, scratch);

	if (!bytes.size)
		return 0;

	struct packet_stream packets = packet_stream_after_psb(bytes.data, bytes.data + bytes.size,
							       errata_of(&trace->settings.cpu));
	struct trace_clock clock = { 0 };
	struct packet packet;

	while (packet_stream_next(&packets, &packet) == PACKET_OK) {
		if (packet.type == PACKET_TSC)
			clock_on_tsc(&clock, clock_widen_tsc(packet.payload, start));
		else if (packet.type == PACKET_TMA)
			clock_on_tma(&clock, rates, (uint16_t)packet.payload, packet.fast_counter);
		else if (packet.type == PACKET_MTC)
			clock_on_mtc(&clock, rates, (uint8_t)packet.payload);
		else if (packet.type == PACKET_CBR)
			clock_on_cbr(&clock, (uint8_t)packet.payload);
		else if (packet.type == PACKET_CYC)
			clock_on_cyc(&clock, rates, packet.payload);
		packet_stream_skip_tnts(&packets);
	}
	return MIN(clock.now, latest);
}

/* It reads only the ends of the queues. False if memory ran out. */
static bool find_time_span(struct trace *trace)
{
	AUTO(text_deinit) struct text scratch = { 0 };

	vector_for_each(queue, &trace->queues) {
		if (!trace->settings.timed || !queue->ranges.count)
			continue;

		uint64_t start = first_ticks(queue, &scratch),
			 end = last_ticks(trace, queue, &scratch);

		if (start)
			time_window_widen(&trace->time_span,
					  tsc_to_ns(&trace->settings.conversion, start));
		if (end)
			time_window_widen(&trace->time_span,
					  tsc_to_ns(&trace->settings.conversion, end));
	}
	return !scratch.failed;
}

static void destroy_trace(struct trace **trace)
{
	trace_destroy(*trace);
}

static struct trace *create_empty(const struct trace_settings *settings,
				  const struct machine *machine)
{
	AUTO(destroy_trace) struct trace *trace = calloc(1, sizeof(*trace));

	if (!trace || !block_graph_init(&trace->graph) || !(trace->regions = regions_create()) ||
	    !address_filters_parse(&trace->filters, settings->address_filters))
		return NULL;
	trace->settings = *settings;
	trace->machine = machine;
	trace->time_span = NO_TIME_SPAN;
	trace->kernel_start = find_kernel_start(machine);
	trace->sync = plan_sync(trace);
	return TAKE(trace);
}

struct trace *trace_create(const struct perf_file *file, const struct trace_settings *settings,
			   struct aux_buffers *buffers, const struct machine *machine,
			   struct error *err)
{
	AUTO(destroy_trace) struct trace *trace = create_empty(settings, machine);

	if (!trace || !aux_buffers_assemble(buffers, settings, &trace->queues) ||
	    !find_time_span(trace)) {
		error_format_no_memory(err);
		return NULL;
	}
	trace->file = file;
	trace->partial_buffers = buffers->partial_count;
	vector_for_each(queue, &trace->queues)
		trace->size += trace_queue_size(queue);
	return TAKE(trace);
}

static bool add_bare_queue(struct trace *trace, struct bytes bytes)
{
	struct trace_range whole = {
		.end = bytes.size,
		.lead_in = LEAD_IN_OF_RING,
		.pid = -1,
		.tid = -1,
		.when = END_OF_TIME,
	};

	if (!vector_push(&trace->queues, (struct trace_queue){ .cpu = -1, .tid = -1 }))
		return false;

	struct trace_queue *queue = vector_last(&trace->queues);

	trace->size = bytes.size;
	return !bytes.size || (vector_push(&queue->buffers, (struct queue_buffer){ bytes }) &&
			       vector_push(&queue->ranges, whole));
}

struct trace *trace_create_bare(struct bytes bytes, const struct x86_cpu *cpu,
				const struct machine *machine, struct error *err)
{
	struct trace_settings settings = { .cpu = *cpu, .has_branches = true, .has_tnt = true };
	AUTO(destroy_trace) struct trace *trace = create_empty(&settings, machine);

	if (!trace || !add_bare_queue(trace, bytes)) {
		error_format_no_memory(err);
		return NULL;
	}
	return TAKE(trace);
}

void trace_destroy(struct trace *trace)
{
	if (!trace)
		return;
	vector_for_each(queue, &trace->queues)
		trace_queue_deinit(queue);
	vector_deinit(&trace->queues);
	vector_deinit(&trace->filters);
	block_graph_deinit(&trace->graph);
	regions_destroy(trace->regions);
	free(trace);
}

/* A draw for every CYC would double the work. This leaves tens of thousands, or all. */
uint8_t trace_charge_shift(const struct trace *trace)
{
	enum { BYTES_PER_DOUBLING = 32 << 10, MOST_SHIFT = 8 };
	uint64_t doublings = trace->settings.has_cyc ? trace->size / BYTES_PER_DOUBLING : 0;

	return (uint8_t)MIN(63 - __builtin_clzll(doublings | 1), MOST_SHIFT);
}
