#include "decoder/format/spelling.h"

#include "base/format/human.h"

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

static void spell_time(struct text *text, uint64_t value, enum time_form form)
{
	if (form == TIME_AS_SHARE) {
		text_printf(text, "%.12g%%", (double)value / 1e9);
		return;
	}
	text_add(text, form == TIME_FROM_START ? "+" : "");
	human_add_time(text, value);
}

static void spell_times(struct text *text, const struct time_filter *filter)
{
	vector_for_each(request, filter) {
		bool is_share =
			request->start_form == TIME_AS_SHARE && request->stop_form == TIME_AS_SHARE;

		begin_item(text, "time", true);
		spell_time(text, request->start, request->start_form);
		text_add_char(text, is_share ? '-' : ',');
		if (request->stop != UINT64_MAX)
			spell_time(text, request->stop, request->stop_form);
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
