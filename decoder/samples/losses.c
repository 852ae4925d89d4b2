#include "decoder/samples/losses.h"

#include "perfdata/bodies.h"

/* The recorder asks each counter for its total, and has no time to give its record. */
static bool is_recorders_total(const struct perf_record *record)
{
	return record->event && (record->event->attr.read_format & PERF_FORMAT_LOST) &&
	       !record->id.time;
}

bool losses_note(struct losses *losses, const struct perf_record *record,
		 struct sample_quality *quality)
{
	struct perf_lost lost;
	uint64_t *total;

	if (record->type == PERF_RECORD_THROTTLE) {
		quality->throttles++;
		return true;
	}
	if ((record->type != PERF_RECORD_LOST && record->type != PERF_RECORD_LOST_SAMPLES) ||
	    !perf_lost_parse(record, &lost))
		return false;

	if (record->type == PERF_RECORD_LOST)
		total = &losses->by_kernel;
	else if (lost.filtered)
		total = &quality->filtered_samples;
	else if (is_recorders_total(record))
		total = &losses->by_recorder;
	else
		total = &quality->lost_samples;
	*total = add_saturating(*total, lost.count);
	quality->lost_records = MAX(losses->by_kernel, losses->by_recorder);
	return total == &losses->by_kernel || total == &quality->lost_samples;
}
