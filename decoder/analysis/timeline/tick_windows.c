#include "decoder/analysis/timeline/tick_windows.h"

/* The first tick that is later than `ns`. */
static uint64_t tick_after(const struct tsc_conversion *clock, uint64_t ns)
{
	uint64_t ticks = tsc_from_ns(clock, ns + 1);

	return add_saturating(ticks, tsc_to_ns(clock, ticks) <= ns);
}

bool tick_windows_init(struct tick_windows *windows, const struct query *query)
{
	const struct tsc_conversion *clock = &session_trace(query->session)->settings.conversion;
	/* Times outside the recording may have no ticks. */
	struct time_window span = session_span_with_sideband(query->session);
	uint64_t before = 0;

	*windows = (struct tick_windows){ 0 };
	vector_for_each(window, &query->windows) {
		if (window->last < span.first || window->first > span.last)
			continue;

		struct tick_window ticks = {
			window->first > span.first ? tick_after(clock, window->first - 1) : 0,
			window->last < span.last ? tick_after(clock, window->last) : UINT64_MAX,
			before,
		};

		before += ticks.end - ticks.first;
		if (!vector_push(windows, ticks))
			return false;
	}
	return query->windows.count || vector_push(windows, (struct tick_window){ 0, UINT64_MAX });
}
