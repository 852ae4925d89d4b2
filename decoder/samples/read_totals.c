#include "decoder/samples/read_totals.h"

static bool is_reloaded(const struct perf_file *file, const struct perf_event *event)
{
	return pebs_auto_reloads(&event->attr) && pebs_recognises(file, event);
}

/* The id under which the event was opened for this record, or 0 if nothing tells. */
static uint64_t opening_of(const struct perf_file *file, const struct perf_event *event,
			   const struct perf_record *record)
{
	if (event->id_count == 1)
		return event->ids[0];
	if (event == record->event && record->id.id)
		return record->id.id;
	for (size_t i = 0; record->id.cpu >= 0 && i < event->id_count; i++) {
		const struct perf_id *opened = perf_events_find_id(&file->events, event->ids[i]);

		if (opened && opened->cpu == record->id.cpu)
			return event->ids[i];
	}
	return 0;
}

static bool note_sample(struct read_totals *totals, const struct perf_record *record)
{
	uint64_t id = opening_of(totals->file, record->event, record);
	struct perf_sample sample;

	if (!id || record->id.tid < 0 || !perf_sample_parse(record, &sample)) {
		totals->samples_were_missed = true;
		return true;
	}

	struct counter_history *history = counter_histories_insert(
		&totals->histories, (struct counter_key){ id, record->id.tid });

	if (history)
		pebs_count_reload(&history->reloads, sample.period);
	return history;
}

/* The counter belongs to an event. */
static struct counter_key key_of(const struct read_totals *totals, const struct perf_record *record,
				 const struct perf_read *read, size_t index)
{
	const struct perf_event *event =
		counter_event(totals->file, record, &read->counters, index);
	uint64_t id = perf_counter_at(&read->counters, index).id;

	return (struct counter_key){ id ?: opening_of(totals->file, event, record), read->tid };
}

static void forget(struct read_totals *totals, struct counter_key key)
{
	struct counter_history *history = counter_histories_find(&totals->histories, key);

	if (history)
		history->reloads.count = 0;
}

bool read_totals_note(struct read_totals *totals, const struct perf_record *record)
{
	struct perf_read read;

	if (!record->event)
		return true;
	if (record->type == PERF_RECORD_SAMPLE)
		return !is_reloaded(totals->file, record->event) || note_sample(totals, record);
	/* The next thread with this tid starts afresh. */
	if (record->type == PERF_RECORD_READ && perf_read_parse(record, &read))
		for (size_t i = 0; i < read.counters.count; i++)
			if (counter_event(totals->file, record, &read.counters, i) == record->event)
				forget(totals, key_of(totals, record, &read, i));
	totals->samples_were_missed |=
		losses_note(&(struct losses){ 0 }, record, &(struct sample_quality){ 0 });
	return true;
}

struct sample_counter read_totals_get(const struct read_totals *totals,
				      const struct perf_record *record,
				      const struct perf_read *read, size_t index)
{
	const struct perf_file *file = totals->file;
	uint64_t raw = perf_counter_at(&read->counters, index).value;
	struct sample_counter counter = {
		.event = counter_event(file, record, &read->counters, index),
		.raw = raw,
		.value = raw,
	};

	if (!counter.event || !is_reloaded(file, counter.event))
		return counter;

	const struct counter_history *history =
		counter_histories_find(&totals->histories, key_of(totals, record, read, index));
	struct pebs_reloads reloads = { .period = counter.event->attr.sample_period };

	if (history)
		reloads = history->reloads;
	reloads.count_is_floor |= totals->samples_were_missed || counter.event->attr.write_backward;
	pebs_repair_total(reloads, &counter);
	return counter;
}

void read_totals_deinit(struct read_totals *totals)
{
	counter_histories_deinit(&totals->histories);
}
