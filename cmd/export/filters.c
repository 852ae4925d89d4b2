#include "cmd/export/filters.h"

#include "base/cleanup.h"
#include "decoder/format/display.h"
#include "decoder/format/human.h"
#include "decoder/format/spelling.h"

enum { MOST_LISTED = 8, MOST_COLUMNS = 400 };

void filters_describe(struct text *text, const struct query *query)
{
	AUTO(text_deinit) struct text options = { 0 }, harmless = { 0 };

	filter_spell(query->filter, &options);
	display_add(&harmless, text_string(&options));
	text_add_char(text, ' ');
	display_add_fitted(text, text_string(&harmless), MOST_COLUMNS, SHORTEN_END);
	text->failed |= options.failed || harmless.failed;
}

void filters_add_hints(struct text *text, const struct query *query)
{
	const struct filter *filter = query->filter;
	const struct perf_file *file = session_file(query->session);
	const struct trace *trace = session_trace(query->session);
	size_t listed = 0;

	if (filter->time.count && session_time_span(query->session).last) {
		text_add(text, "; the recording spans ");
		human_add_time(text, session_time_span(query->session).first);
		text_add_char(text, ',');
		human_add_time(text, session_time_span(query->session).last);
	}
	if (filter->cpus.count && trace && !trace->settings.per_cpu)
		text_add(text, "; its trace is by thread and names no CPUs");
	if (!file || name_set_is_empty(&filter->events))
		return;
	vector_for_each(event, &file->events) {
		if (perf_event_is_dummy(event))
			continue;
		text_add(text, !listed ? "; its events are " : listed < MOST_LISTED ? "," : ",...");
		if (listed++ == MOST_LISTED)
			break;
		display_add(text, event->name);
	}
}
