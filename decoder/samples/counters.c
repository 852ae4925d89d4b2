#include "decoder/samples/counters.h"

static const struct perf_event *identify(const struct perf_file *file,
					 const struct perf_record *record,
					 const struct perf_counters *counters, size_t index,
					 struct counter_key *key)
{
	const struct perf_event *sampled = record->event;
	bool is_per_thread = sampled->attr.inherit;

	if (counters->format & PERF_FORMAT_ID) {
		uint64_t id = perf_counter_at(counters, index).id;
		const struct perf_id *opened = perf_events_find_id(&file->events, id);

		if (!opened)
			return NULL;
		if (opened->tid == -1 && opened->cpu != -1)
			is_per_thread = false;
		*key = (struct counter_key){ id, is_per_thread ? record->id.tid : -1 };
		return &file->events.items[opened->event];
	}

	/* Without ids the position gives the event, and the sample's own id or CPU the opening. */
	size_t event =
		counters->format & PERF_FORMAT_GROUP ? sampled->leader + index : sampled->index;
	uint64_t opening = record->id.id ? record->id.id : (uint32_t)record->id.cpu;

	*key = (struct counter_key){ opening << 16 ^ event, is_per_thread ? record->id.tid : -1 };
	return event < file->events.count ? &file->events.items[event] : NULL;
}

const struct perf_event *counter_event(const struct perf_file *file,
				       const struct perf_record *record,
				       const struct perf_counters *counters, size_t index)
{
	return identify(file, record, counters, index, &(struct counter_key){ 0 });
}

bool counter_reader_read(struct counter_reader *reader, const struct perf_record *record,
			 const struct task *task, const struct perf_sample *fields,
			 bool auto_reloads, struct sample_counters *counters)
{
	reader->latest.count = 0;
	for (size_t i = 0; i < fields->counters.count; i++) {
		struct counter_key key = { 0 };
		struct sample_counter counter = {
			.event = identify(reader->file, record, &fields->counters, i, &key),
			.raw = perf_counter_at(&fields->counters, i).value,
		};

		if (!counter.event)
			continue;
		if (key.tid != -1)
			key.tid_generation = task->tid_generation;

		struct counter_history *history = counter_histories_insert(&reader->histories, key);

		if (!history)
			return false;
		counter.value = counter.raw;
		if (auto_reloads && counter.event == record->event) {
			if (reader->samples_were_missed || record->event->attr.write_backward)
				history->reloads.count_is_floor = true;
			pebs_repair(&history->reloads, fields->period, &counter);
		}
		/* A total that falls was reset. */
		counter.increase = counter.value >= history->last_value
					   ? counter.value - history->last_value
					   : counter.value;
		history->last_value = counter.value;
		if (!vector_push(&reader->latest, counter))
			return false;
	}
	*counters = (struct sample_counters){ reader->latest.items, reader->latest.count };
	return true;
}

void counter_reader_deinit(struct counter_reader *reader)
{
	counter_histories_deinit(&reader->histories);
	vector_deinit(&reader->latest);
}
