#include "decoder/format/rows.h"

size_t rows_within_top(size_t above_limit, const struct format_options *format, uint64_t top)
{
	if (format->top)
		return MIN(above_limit, format->top);
	return format->percent_limit > 0 ? above_limit : MIN(above_limit, top);
}

size_t report_rows_shown(const struct profile_event *event, const struct format_options *format,
			 uint64_t top)
{
	if (event->total.inclusive)
		return ROWS_SHOWN(&event->rows, counts.inclusive, event->total.inclusive, format,
				  top);
	return ROWS_SHOWN(&event->rows, counts.self, event->total.self, format, top);
}

size_t latency_rows_shown(const struct latency *latency, const struct format_options *format,
			  uint64_t top)
{
	if (!latency->functions.count || latency_is_detailed(latency->quality.query->filter))
		return latency->functions.count;
	return ROWS_SHOWN(&latency->functions, total, latency->functions.items[0].total, format,
			  top);
}
