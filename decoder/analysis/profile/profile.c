#include "decoder/analysis/profile/profile.h"

#include "decoder/analysis/profile/from_samples.h"
#include "decoder/analysis/profile/from_trace.h"

static bool add_trace(struct profile *profile, struct query *query, struct error *err)
{
	const char *name = query_wanted_trace(query);

	if (!name)
		return true;

	struct profile_event *event = vector_append(&profile->events);

	if (!event)
		return error_no_memory(err);
	event->name = name;
	event->is_traced = true;
	event->conversion = trace_settings_clock(&session_trace(query->session)->settings);
	event->weight = event->conversion ? profile->order.weight : WEIGHT_DEFAULT;
	event->keeps_ticks = event->conversion && query->shard.count;
	return profile_trace(query, &profile->order, &event->rows, &profile->quality, err);
}

static void finish_event(struct profile_event *event, const struct sort_order *order)
{
	profile_rows_finish(&event->rows, order);
	vector_for_each(row, &event->rows)
		row_counts_add(&event->total, &row->counts);
}

bool profile_init(struct profile *profile, struct query *query, const struct sort_order *order,
		  struct error *err)
{
	*profile = (struct profile){ .order = *order,
				     .quality = { query, .wants_inlined = order->inlines } };
	if (!add_trace(profile, query, err) || !profile_add_samples(profile, query, err))
		return false;
	vector_for_each(event, &profile->events)
		finish_event(event, order);
	return true;
}

void profile_deinit(struct profile *profile)
{
	vector_for_each(event, &profile->events)
		vector_deinit(&event->rows);
	vector_deinit(&profile->events);
	quality_deinit(&profile->quality);
}

bool profile_has_rows(const struct profile *profile)
{
	vector_for_each(event, &profile->events)
		if (event->rows.count)
			return true;
	return false;
}
