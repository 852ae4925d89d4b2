#include "decoder/samples/pebs/pebs.h"

#include "arch/x86/cpu.h"

enum { COUNTER_BITS = 48 };

static bool is_core_event(const struct perf_event *event)
{
	uint32_t type = event->attr.type;

	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW ||
	       (event->pmu && (!strcmp(event->pmu, "cpu") || !strncmp(event->pmu, "cpu_", 4)));
}

static bool is_intel(const struct perf_features *features)
{
	if (features->cpu.family)
		return features->cpu.vendor == X86_VENDOR_INTEL;
	return features->cpu_description && strstr(features->cpu_description, "Intel");
}

bool pebs_recognises(const struct perf_file *file, const struct perf_event *event)
{
	return event->attr.precise_ip && is_core_event(event) && is_intel(&file->features);
}

bool pebs_auto_reloads(const struct perf_attr *attr)
{
	return !attr->freq && attr->sample_period && (!attr->wakeup_events || attr->watermark);
}

static uint64_t multiply_saturating(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

uint64_t pebs_lower_bound(uint64_t raw, uint64_t period, uint64_t reloads)
{
	uint64_t backward_steps = raw >> COUNTER_BITS;

	return add_saturating(bits_of(raw, COUNTER_BITS - 1, 0),
			      multiply_saturating(MAX(reloads, backward_steps), period));
}

/*
 * A healthy value is about a period for each sample; half of that leaves room for the kernel's
 * rounding of periods. A corrupt one never gets past a single period in its low bits.
 */
static bool shows_corruption(const struct pebs_reloads *reloads, uint64_t raw)
{
	bool jumped = raw > reloads->last_raw && raw - reloads->last_raw >= BIT(COUNTER_BITS - 1);
	bool was_healthy = reloads->last_raw >= reloads->period;

	return jumped || (!was_healthy && raw < reloads->period &&
			  raw < multiply_saturating(reloads->count, reloads->period) / 2);
}

void pebs_count_reload(struct pebs_reloads *reloads, uint64_t period)
{
	if (reloads->count && period != reloads->period)
		reloads->count_is_floor = true;
	reloads->period = reloads->count ? MIN(period, reloads->period) : period;
	reloads->count++;
}

static void add_reloads(struct pebs_reloads *reloads, struct sample_counter *counter)
{
	/* There is a reload for each backward step, so more of those mean a missed beginning. */
	if (counter->raw >> COUNTER_BITS > reloads->count) {
		reloads->count = counter->raw >> COUNTER_BITS;
		reloads->count_is_floor = true;
	}
	counter->value = pebs_lower_bound(counter->raw, reloads->period, reloads->count);
	counter->repair = reloads->count_is_floor ? REPAIR_LOWER_BOUND : REPAIR_EXACT;
}

void pebs_repair(struct pebs_reloads *reloads, uint64_t period, struct sample_counter *counter)
{
	pebs_count_reload(reloads, period);
	reloads->is_corrupt = reloads->is_corrupt || shows_corruption(reloads, counter->raw);
	reloads->last_raw = counter->raw;
	if (reloads->is_corrupt)
		add_reloads(reloads, counter);
}

/* One sample proves nothing: a thread can take over a period that its sibling has begun. */
void pebs_repair_total(struct pebs_reloads reloads, struct sample_counter *counter)
{
	uint64_t implied = multiply_saturating(reloads.count, reloads.period);

	if (counter->raw >= add_saturating(implied, BIT(COUNTER_BITS - 1)) ||
	    (counter->raw < reloads.period && reloads.count > 1))
		add_reloads(&reloads, counter);
}
