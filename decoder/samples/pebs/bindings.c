#include "decoder/samples/pebs/bindings.h"

#include "perfdata/bodies.h"

struct binding {
	uint64_t since;
	const struct perf_event *event;
};

struct binding_history {
	VECTOR_OF(struct binding);
};

DEFINE_U64_MAP(binding_histories, struct binding_history);

struct pebs_bindings {
	const struct perf_file *file;
	const struct perf_event *first;
	struct binding_histories histories;
};

static uint64_t key_of(int32_t queue, uint64_t counter)
{
	return (uint64_t)(uint32_t)queue << 32 | counter;
}

struct pebs_bindings *pebs_bindings_create(const struct perf_file *file, struct error *err)
{
	struct pebs_bindings *bindings = calloc(1, sizeof(*bindings));

	if (!bindings) {
		(void)error_no_memory(err);
		return NULL;
	}
	bindings->file = file;
	vector_for_each(event, &file->events)
		if (event->attr.aux_output && !bindings->first)
			bindings->first = event;
	return bindings;
}

void pebs_bindings_destroy(struct pebs_bindings *bindings)
{
	if (!bindings)
		return;
	map_for_each(history, &bindings->histories)
		vector_deinit(&history->value);
	binding_histories_deinit(&bindings->histories);
	free(bindings);
}

bool pebs_bindings_apply(struct pebs_bindings *bindings, const struct perf_record *record,
			 struct error *err)
{
	uint64_t counter;

	if (record->type != PERF_RECORD_AUX_OUTPUT_HW_ID ||
	    !perf_aux_output_hw_id_parse(record, &counter) || counter >= 64)
		return true;

	/* Without an index of ids, queues are taken to be numbered as their CPUs are. */
	const struct perf_id *opened = perf_events_find_id(&bindings->file->events, record->id.id);
	int32_t queue = opened && opened->idx >= 0 ? opened->idx : record->id.cpu;
	struct binding_history *history =
		binding_histories_insert(&bindings->histories, key_of(queue, counter));

	if (history && history->count && vector_last(history)->event == record->event)
		return true;
	return (history && vector_push(history, (struct binding){ record->when, record->event })) ||
	       error_no_memory(err);
}

const struct perf_event *pebs_bindings_find(const struct pebs_bindings *bindings, int32_t queue,
					    unsigned counter, uint64_t time)
{
	const struct binding_history *history =
		binding_histories_find(&bindings->histories, key_of(queue, counter));

	if (!history || !history->count)
		return NULL;

	size_t past = PARTITION_POINT(i, history->count, history->items[i].since <= time);

	return history->items[past ? past - 1 : 0].event;
}

const struct perf_event *pebs_bindings_first_event(const struct pebs_bindings *bindings)
{
	return bindings->first;
}

const struct x86_cpu *pebs_bindings_cpu(const struct pebs_bindings *bindings)
{
	return &bindings->file->features.cpu;
}
