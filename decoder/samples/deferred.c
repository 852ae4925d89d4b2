#include "decoder/samples/deferred.h"

bool deferred_samples_hold(struct deferred_samples *deferred, const struct perf_record *record,
			   struct sample_counters counters, uint64_t cookie)
{
	struct waiting_samples *waiting =
		deferred_samples_insert(deferred, (uint32_t)record->id.tid);
	struct waiting_sample *sample = waiting ? vector_append(waiting) : NULL;
	size_t counters_size = counters.count * sizeof(*counters.items);

	if (!sample)
		return false;
	*sample = (struct waiting_sample){ *record, counters, cookie };
	if (!record->transient && !counters.count)
		return true;

	sample->storage = malloc(counters_size + record->bytes.size);
	if (!sample->storage) {
		waiting->count--;
		return false;
	}

	uint8_t *bytes = (uint8_t *)sample->storage + counters_size;

	if (counters.count)
		sample->counters.items = memcpy(sample->storage, counters.items, counters_size);
	sample->record.bytes.data = memcpy(bytes, record->bytes.data, record->bytes.size);
	sample->record.body.data = bytes + (record->body.data - record->bytes.data);
	return true;
}

void waiting_samples_clear(struct waiting_samples *waiting)
{
	vector_for_each(sample, waiting)
		free(sample->storage);
	waiting->count = 0;
}

void deferred_samples_release(struct deferred_samples *deferred)
{
	map_for_each(thread, deferred) {
		waiting_samples_clear(&thread->value);
		vector_deinit(&thread->value);
	}
	deferred_samples_deinit(deferred);
}
