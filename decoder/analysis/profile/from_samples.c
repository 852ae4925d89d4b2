#include "decoder/analysis/profile/from_samples.h"

#include "base/cleanup.h"
#include "decoder/query/samples.h"

struct event_sums {
	struct row_table table;
	bool lacks_periods;
};

struct sample_sums {
	struct profile *profile;
	bool needs_names; /* else no binary has to be read */
	bool needs_source;
	VECTOR(struct event_sums) events;
};

static void sample_sums_deinit(struct sample_sums *sums)
{
	vector_for_each(event, &sums->events)
		row_table_deinit(&event->table);
	vector_deinit(&sums->events);
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct sample_sums *sums = context;
	struct event_sums *event = &sums->events.items[sample->event->index];
	struct row_table *table = &event->table;
	uint64_t samples = 1 + sample->details->repeats;
	struct row_key key = row_key_of_sample(table->order, sample);
	struct image *image = sums->needs_names ? sample->ip.image : NULL;
	const struct function *function =
		image ? image_function_at(image, sample->ip.offset) : NULL;
	struct row_counts *counts =
		function && sums->needs_source
			? row_table_counts_at(table, key, function, sample->ip.offset, false)
			: row_table_counts(table, key, function);

	row_counts_add(counts, &(struct row_counts){ sample->period, samples });
	event->lacks_periods |= !sample->has_period;
	if (image &&
	    (counts != &table->discarded || filter_passes_dso(table->filter, image_name(image))))
		binary_uses_note_samples(&sums->profile->quality.binaries, sample->ip, samples);
	return !table->failed || error_no_memory(err);
}

static bool add_event(struct profile *profile, const struct perf_event *recorded,
		      const struct event_sums *sums)
{
	struct profile_event *event = vector_append(&profile->events);

	if (!event)
		return false;
	event->name = recorded->name;
	event->recorded = recorded;
	event->lacks_periods = sums->lacks_periods;
	return profile_rows_add(&event->rows, &sums->table);
}

bool profile_add_samples(struct profile *profile, struct query *query, struct error *err)
{
	const struct perf_file *file = session_file(query->session);
	const struct filter *filter = query->filter;
	const struct sampler_options options = { .stacks = STACKS_NONE,
						 .any_order = true,
						 .in_sums = true };
	AUTO(sample_sums_deinit) struct sample_sums sums = { profile };

	if (!file)
		return true;
	sums.needs_source = sort_order_uses_source(&profile->order);
	sums.needs_names = sums.needs_source || sort_order_has(&profile->order, SORT_DSO) ||
			   sort_order_has(&profile->order, SORT_SYMBOL) ||
			   !name_set_is_empty(&filter->dsos) ||
			   !name_set_is_empty(&filter->symbols);
	if (!vector_extend_to(&sums.events, file->events.count))
		return error_no_memory(err);
	vector_for_each(event, &sums.events)
		event->table = (struct row_table){ &profile->order, filter };
	if (!query_samples(query, &(struct sample_request){ options, { { take, &sums } } },
			   &profile->quality, err))
		return false;
	vector_for_each(event, &file->events)
		if (query_wants_event(query, event) &&
		    !add_event(profile, event, &sums.events.items[event->index]))
			return error_no_memory(err);
	return true;
}
