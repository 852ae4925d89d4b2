#include "decoder/synth/cycles.h"

#include "decoder/pt/packet.h"

static bool has_cycle_threshold(const struct synth_config *config)
{
	const struct perf_event *event = config->trace->settings.event;

	return event && bits_of(event->attr.config, 22, 19);
}

void cycles_on_time(struct cycle_counter *counter, const struct synth_config *config,
		    const struct mark *mark, bool is_tracing)
{
	if (mark->time.packet == PACKET_CYC) {
		counter->has_cyc = counter->is_fresh = true;
		counter->total += is_tracing ? mark->time.cycles : 0;
		return;
	}
	/* With a threshold, the packet after this one may have had no CYC of its own. */
	if (counter->has_cyc) {
		counter->is_fresh &= !has_cycle_threshold(config);
		return;
	}
	counter->is_fresh = true;
	if (!is_tracing || mark->time.ticks <= counter->base_ticks)
		return;

	double cycles =
		(double)(mark->time.ticks - counter->base_ticks) * counter->cycles_per_tick +
		(double)counter->base_cycles;

	if (cycles < 0x1p63)
		counter->total = MAX(counter->total, (uint64_t)cycles);
}

void cycles_rebase(struct cycle_counter *counter, const struct synth_config *config, uint64_t ticks,
		   unsigned ratio)
{
	unsigned nominal = config->trace->settings.rates.max_nonturbo_ratio;

	counter->base_ticks = ticks;
	counter->base_cycles = counter->total;
	counter->cycles_per_tick = nominal ? (double)ratio / nominal : 0;
}

void cycles_report(struct cycle_counter *counter, const struct synth_config *config,
		   uint64_t instructions, struct sample_trace *trace)
{
	bool approximates = config->itrace.approximate_ipc;
	uint64_t cycles = approximates ? counter->dated : counter->exact;
	__auto_type last = &counter->reported[trace->kind == TRACED_INSTRUCTION];

	trace->instructions = trace->cycles = 0;
	if (cycles == last->cycles ||
	    (counter->has_cyc && !counter->is_reportable && !approximates))
		return;
	trace->instructions = instructions - last->instructions;
	trace->cycles = cycles - last->cycles;
	last->instructions = instructions;
	last->cycles = cycles;
}
