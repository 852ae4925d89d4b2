#include "decoder/pt/clock.h"

/* A core can run somewhat slower than its CBR says. Beyond this it was stopped. */
static const double slowest_plausible = 1.25;

uint64_t clock_widen_tsc(uint64_t payload, uint64_t near)
{
	uint64_t tsc = (near & ~(BIT(56) - 1)) | payload;

	if (tsc > near && tsc - near > BIT(55) && tsc >= BIT(56))
		return tsc - BIT(56);
	if (tsc < near && near - tsc > BIT(55))
		return tsc + BIT(56);
	return tsc;
}

static void advance(struct trace_clock *clock, uint64_t time)
{
	if (unlikely(clock->limit && time > clock->limit))
		clock->refused = MAX(clock->refused, time);
	else
		clock->now = MAX(clock->now, time);
}

static uint64_t ticks_of_ctc(const struct clock_rates *rates, uint64_t ctc)
{
	uint64_t product;

	if (likely(!__builtin_mul_overflow(ctc, rates->tsc_numerator, &product)))
		return product / rates->ctc_denominator;
	return (uint64_t)((unsigned __int128)ctc * rates->tsc_numerator / rates->ctc_denominator);
}

void clock_on_tsc(struct trace_clock *clock, uint64_t tsc)
{
	clock->tsc = tsc;
	clock->ctc_source = CTC_UNKNOWN;
	clock->now = MAX(clock->now, tsc);
	if (!clock->has_cycles)
		clock_restart_cycles(clock);
}

void clock_on_tma(struct trace_clock *clock, const struct clock_rates *rates, uint16_t ctc,
		  unsigned fast_counter)
{
	if (!rates->ctc_denominator || !clock->tsc)
		return;

	uint64_t since_mtc = ctc & (BIT(rates->mtc_period) - 1);

	clock->ctc_base = clock->tsc - fast_counter - ticks_of_ctc(rates, since_mtc);
	clock->ctc_elapsed = 0;
	clock->tma_ctc = ctc;
	clock->mtc = (uint8_t)(ctc >> rates->mtc_period);
	clock->ctc_source = CTC_FROM_TMA;
}

bool clock_on_mtc(struct trace_clock *clock, const struct clock_rates *rates, uint8_t mtc)
{
	if (clock->ctc_source == CTC_UNKNOWN)
		return false;

	/* A TMA has 16 bits of the crystal clock, which may be only the low bits of an MTC. */
	unsigned known_bits =
		clock->ctc_source == CTC_FROM_TMA ? MIN(8u, 16u - rates->mtc_period) : 8;
	uint64_t periods = ((uint64_t)(mtc - clock->mtc - 1) & (BIT(known_bits) - 1)) + 1;

	clock->ctc_elapsed += periods << rates->mtc_period;
	clock->mtc = mtc;
	clock->ctc_source = CTC_FROM_MTC;
	advance(clock, clock_time_of_last_mtc(clock, rates));
	return true;
}

uint64_t clock_time_of_last_mtc(const struct trace_clock *clock, const struct clock_rates *rates)
{
	return clock->ctc_base + ticks_of_ctc(rates, clock->ctc_elapsed);
}

void clock_on_cbr(struct trace_clock *clock, uint8_t ratio)
{
	if (ratio == clock->cbr)
		return;
	clock->cbr = ratio;
	clock->cycle_base = clock->now;
	clock->cycles = 0;
}

static double nominal_ticks_per_cycle(const struct trace_clock *clock,
				      const struct clock_rates *rates)
{
	return clock->cbr ? (double)rates->max_nonturbo_ratio / clock->cbr : 0;
}

static double ticks_per_cycle(const struct trace_clock *clock, const struct clock_rates *rates)
{
	double measured = clock->measured_ticks_per_cycle;

	return measured != 0 ? measured : nominal_ticks_per_cycle(clock, rates);
}

bool clock_on_cyc(struct trace_clock *clock, const struct clock_rates *rates, uint64_t cycles)
{
	double rate = ticks_per_cycle(clock, rates);

	clock->has_cycles = true;
	clock->cycles += cycles;
	if (!clock->cycle_base || rate == 0)
		return false;

	double time = (double)clock->cycle_base + (double)clock->cycles * rate;

	if (time < 0x1p64)
		advance(clock, (uint64_t)time);
	return true;
}

uint64_t clock_latest_after_cyc(const struct trace_clock *clock, const struct clock_rates *rates,
				uint32_t cycles)
{
	double nominal = nominal_ticks_per_cycle(clock, rates);
	double slowest = MAX(nominal * slowest_plausible, clock->measured_ticks_per_cycle);
	/* A double has only 53 bits for the time. */
	uint64_t rounding = 2 + (clock->now >> 50);

	if (nominal == 0 || !(slowest < 0x1p32))
		return UINT64_MAX;
	return add_saturating(clock->now, (uint64_t)(cycles * slowest) + rounding);
}

bool clock_start_cycle_run(const struct trace_clock *clock, const struct clock_rates *rates,
			   struct cycle_run *run)
{
	/* Below this, numbers convert to and from doubles as signed ones, which is quicker. */
	const uint64_t small = BIT(62);

	*run = (struct cycle_run){ clock->now, clock->cycles, (double)clock->cycle_base,
				   ticks_per_cycle(clock, rates),
				   (double)(clock->limit ? MIN(clock->limit, small) : small) };
	return clock->has_cycles && clock->cycle_base && clock->cycles < small &&
	       run->ticks_per_cycle != 0;
}

void clock_end_cycle_run(struct trace_clock *clock, const struct cycle_run *run)
{
	clock->now = run->now;
	clock->cycles = run->cycles;
}

void clock_restart_cycles(struct trace_clock *clock)
{
	clock->cycle_base = clock->now;
	clock->cycles = 0;
	clock->measured_ticks_per_cycle = 0;
}

void clock_measure_cycles(struct trace_clock *clock, const struct clock_rates *rates,
			  uint64_t cycles, uint64_t end)
{
	if (!cycles || end < clock->now)
		return;

	double rate = (double)(end - clock->now) / (double)cycles;
	double nominal = nominal_ticks_per_cycle(clock, rates);

	if (nominal == 0 || rate / nominal <= slowest_plausible)
		clock->measured_ticks_per_cycle = rate;
}

uint64_t clock_mtc_interval(const struct clock_rates *rates)
{
	return rates->ctc_denominator ? ticks_of_ctc(rates, BIT(rates->mtc_period)) : 0;
}

uint64_t clock_estimate(const struct clock_rates *rates, unsigned cbr, uint64_t from,
			uint64_t instructions)
{
	uint64_t cycles = 2 * instructions;

	if (!cbr || !rates->max_nonturbo_ratio)
		return add_saturating(from, cycles);
	return add_saturating(from, cycles * rates->max_nonturbo_ratio / cbr);
}
