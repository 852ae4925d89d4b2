#include "decoder/format/spelling.h"

#include "decoder/format/human.h"

static void begin_item(struct text *text, const char *option, bool is_first)
{
	if (is_first)
		text_printf(text, "%s--%s ", text->length ? " " : "", option);
	else
		text_add_char(text, ',');
}

static void spell_ids(struct text *text, const char *option, const struct id_set *set)
{
	vector_for_each(range, set) {
		begin_item(text, option, range == set->items);
		text_printf(text, "%u", range->first);
		if (range->last != range->first)
			text_printf(text, "-%u", range->last);
	}
}

static void spell_names(struct text *text, const char *option, const struct name_set *set)
{
	map_for_each(name, &set->names) {
		begin_item(text, option, name == set->names.entries.items);
		text_add(text, name->key);
	}
}

static void spell_times(struct text *text, const struct time_filter *filter)
{
	vector_for_each(request, filter) {
		begin_item(text, "time", true);
		if (request->is_share) {
			text_printf(text, "%.12g%%-%.12g%%", (double)request->start / 1e9,
				    (double)request->stop / 1e9);
			continue;
		}
		human_add_time(text, request->start);
		text_add_char(text, ',');
		if (request->stop != UINT64_MAX)
			human_add_time(text, request->stop);
	}
}

void filter_spell(const struct filter *filter, struct text *text)
{
	spell_ids(text, "pid", &filter->pids);
	spell_ids(text, "tid", &filter->tids);
	spell_ids(text, "cpu", &filter->cpus);
	spell_names(text, "comms", &filter->comms);
	spell_names(text, "dsos", &filter->dsos);
	spell_names(text, "symbols", &filter->symbols);
	spell_names(text, "event", &filter->events);
	spell_times(text, &filter->time);
}

struct spelled_filter filter_read_spelling(const char *spelling)
{
	const char *code = strstr(spelling, "--dsos ") ?: strstr(spelling, "--symbols ");
	const char *after_tasks = code ?: strstr(spelling, "--event ") ?: strchr(spelling, '\0');

	return (struct spelled_filter){ code,
					after_tasks != spelling || strstr(spelling, "--time ") };
}
