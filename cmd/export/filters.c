#include "cmd/export/filters.h"

#include <inttypes.h>

#include "cmd/output/display.h"
#include "cmd/output/human.h"

enum { MOST_LISTED = 8 };

/* Leads in the item with this index. False if the list has become too long. */
static bool begin_item(struct text *text, const char *title, size_t index)
{
	text_add(text, !index ? title : index < MOST_LISTED ? "," : ",...");
	return index < MOST_LISTED;
}

static void add_ids(struct text *text, const char *option, const struct id_set *set)
{
	for (size_t i = 0; i < set->count && begin_item(text, option, i); i++) {
		text_printf(text, "%" PRIu32, set->items[i].first);
		if (set->items[i].last != set->items[i].first)
			text_printf(text, "-%" PRIu32, set->items[i].last);
	}
}

static void add_names(struct text *text, const char *option, const struct name_set *set)
{
	for (size_t i = 0; i < set->names.entries.count && begin_item(text, option, i); i++)
		display_add(text, set->names.entries.items[i].key);
}

static void add_window(struct text *text, struct time_window window)
{
	if (window.first)
		human_add_time(text, window.first);
	text_add_char(text, ',');
	if (window.last != UINT64_MAX)
		human_add_time(text, window.last);
}

void filters_describe(struct text *text, const struct session *session)
{
	const struct filter *filter = session_filter(session);
	const struct time_windows *windows = session_windows(session);

	add_ids(text, " --pid ", &filter->pids);
	add_ids(text, " --tid ", &filter->tids);
	add_ids(text, " --cpu ", &filter->cpus);
	add_names(text, " --comms ", &filter->comms);
	add_names(text, " --dsos ", &filter->dsos);
	add_names(text, " --symbols ", &filter->symbols);
	add_names(text, " --event ", &filter->events);
	vector_for_each(window, windows) {
		text_add(text, " --time ");
		add_window(text, *window);
	}
}

void filters_add_hints(struct text *text, const struct session *session)
{
	const struct filter *filter = session_filter(session);
	const struct perf_file *file = session_file(session);
	const struct trace *trace = session_trace(session);
	size_t listed = 0;

	if (filter->time.count && session_time_span(session).last) {
		text_add(text, "; the recording spans ");
		add_window(text, session_time_span(session));
	}
	if (filter->cpus.count && trace && !trace->settings.per_cpu)
		text_add(text, "; its trace is by thread and names no CPUs");
	if (!file || name_set_is_empty(&filter->events))
		return;
	vector_for_each(event, &file->events) {
		if (perf_event_is_dummy(event))
			continue;
		if (!begin_item(text, "; its events are ", listed++))
			break;
		display_add(text, event->name);
	}
}
