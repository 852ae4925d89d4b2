#include "decoder/format/rows.h"

#include "decoder/analysis/latency/latency.h"

size_t rows_within_top(size_t above_limit, const struct format_options *format, uint64_t top)
{
	if (format->top)
		return MIN(above_limit, format->top);
	return format->percent_limit > 0 ? above_limit : MIN(above_limit, top);
}

size_t report_rows_shown(const struct profile_event *event, const struct format_options *format,
			 uint64_t top)
{
	bool is_inclusive = profile_event_has_inclusive(event);
	double least = format->percent_limit / 100 *
		       (double)profile_event_weigh(event, &event->total, is_inclusive);

	return rows_within_top(
		PARTITION_POINT(i, event->rows.count,
				(double)profile_event_weigh(event, &event->rows.items[i].counts,
							    is_inclusive) >= least),
		format, top);
}

size_t latency_rows_shown(const struct latency *latency, const struct format_options *format,
			  uint64_t top)
{
	if (!latency->functions.count || latency->options.most_slow_calls)
		return latency->functions.count;
	return ROWS_SHOWN(&latency->functions, total, latency->functions.items[0].total, format,
			  top);
}
