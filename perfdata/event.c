#include "base/cleanup.h"
#include "perfdata/limits.h"
#include "perfdata/load.h"

DEFINE_U64_MAP(pmu_names, const char *);

enum { WORD_SIZE = 8 };

/* Gives the next word to a field, if the event has it. Returns its offset. */
static uint8_t place(struct perf_id_layout *layout, uint64_t fields, uint64_t field)
{
	uint8_t offset = layout->size;

	if (fields & field)
		layout->size += WORD_SIZE;
	return offset;
}

/* A sample starts with the fields that end other records, but has the identifier first. */
static struct perf_id_layout lay_out(uint64_t fields, bool of_sample)
{
	uint64_t sample_fields = of_sample ? fields : 0;
	struct perf_id_layout layout = {
		.present = fields & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
				     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU),
	};

	place(&layout, sample_fields, PERF_SAMPLE_IDENTIFIER);
	place(&layout, sample_fields, PERF_SAMPLE_IP);
	layout.tid = place(&layout, fields, PERF_SAMPLE_TID);
	layout.time = place(&layout, fields, PERF_SAMPLE_TIME);
	place(&layout, sample_fields, PERF_SAMPLE_ADDR);
	layout.id = place(&layout, fields, PERF_SAMPLE_ID);
	layout.stream_id = place(&layout, fields, PERF_SAMPLE_STREAM_ID);
	layout.cpu = place(&layout, fields, PERF_SAMPLE_CPU);
	if (fields & PERF_SAMPLE_IDENTIFIER) {
		layout.present |= PERF_SAMPLE_ID;
		layout.id = of_sample ? 0 : place(&layout, fields, PERF_SAMPLE_IDENTIFIER);
	}
	return layout;
}

bool perf_events_add_id(struct perf_events *events, size_t event, uint64_t id, struct error *err)
{
	if (perf_events_find_id(events, id))
		return true;
	if (events->ids.entries.count == MOST_EVENT_IDS)
		return error_set(err, ERROR_UNSUPPORTED,
				 "has more than %d event ids, which is the limit", MOST_EVENT_IDS);

	struct perf_id *entry = perf_id_map_insert(&events->ids, id);

	if (!entry)
		return error_no_memory(err);
	*entry = (struct perf_id){
		.event = event, .idx = -1, .cpu = -1, .tid = -1, .machine_pid = -1, .vcpu = -1
	};
	return true;
}

bool perf_events_add(struct perf_file *file, struct cursor attr, struct cursor ids,
		     struct error *err)
{
	struct perf_events *events = &file->events;
	size_t index = events->count;
	size_t id_count = cursor_left(&ids) / sizeof(uint64_t);

	if (index == MOST_EVENTS)
		return error_set(err, ERROR_UNSUPPORTED,
				 "has more than %d events, which is the limit", MOST_EVENTS);

	uint64_t *own_ids = arena_alloc(&file->arena, MAX(id_count, 1), sizeof(*own_ids));
	struct perf_event event = {
		.attr = perf_attr_parse(attr),
		.index = index,
		.ids = own_ids,
		.id_count = id_count,
		.leader = index,
		.group_size = 1,
	};

	event.sample_start = lay_out(event.attr.sample_type, true);
	if (event.attr.sample_id_all)
		event.trailer = lay_out(event.attr.sample_type, false);
	if (!own_ids || !vector_push(events, event))
		return error_no_memory(err);
	for (size_t i = 0; i < id_count; i++) {
		own_ids[i] = cursor_u64(&ids);
		if (!perf_events_add_id(events, index, own_ids[i], err))
			return false;
	}
	return true;
}

/*
 * Generic events run on the core's PMU. Hybrid machines have several, and name one in the config.
 */
static uint64_t pmu_type_of(const struct perf_attr *attr)
{
	if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
		return attr->type;
	return attr->config >> 32 ? attr->config >> 32 : PERF_TYPE_RAW;
}

static bool give_names(struct perf_file *file)
{
	AUTO(pmu_names_deinit) struct pmu_names pmus = { 0 };

	vector_for_each(pmu, &file->features.pmus) {
		const char **name = pmu_names_insert(&pmus, pmu->type);

		if (!name)
			return false;
		*name = pmu->name;
	}
	vector_for_each(event, &file->events) {
		const char **pmu = pmu_names_find(&pmus, pmu_type_of(&event->attr));
		const struct perf_tracepoint *tracepoint = perf_file_tracepoint(file, event);

		event->pmu = pmu ? *pmu : NULL;
		if (!event->name)
			event->name = tracepoint ? tracepoint->name
						 : perf_attr_make_name(&event->attr, &file->arena);
		if (!event->name)
			return false;
	}
	return true;
}

static void mark_branch_counters(struct perf_events *events)
{
	vector_for_each(event, events) {
		if (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
			events->items[event->leader].logs_branch_counters = true;
	}
	vector_for_each(event, events)
		event->logs_branch_counters = events->items[event->leader].logs_branch_counters;
}

static unsigned sample_id_word(const struct perf_event *event)
{
	const struct perf_id_layout *layout = &event->sample_start;

	return layout->present & PERF_SAMPLE_ID ? 1u + layout->id / WORD_SIZE : 0;
}

static unsigned trailer_id_word(const struct perf_event *event)
{
	const struct perf_id_layout *layout = &event->trailer;

	return layout->present & PERF_SAMPLE_ID ? (unsigned)(layout->size - layout->id) / WORD_SIZE
						: 0;
}

static bool locate_ids(struct perf_file *file, struct error *err)
{
	const struct perf_event *first = file->events.items;

	file->trailers_alike = true;
	if (file->events.count == 1)
		return true;
	file->sample_id_word = sample_id_word(first);
	file->trailer_id_word = trailer_id_word(first);
	vector_for_each(event, &file->events) {
		if (!file->sample_id_word || sample_id_word(event) != file->sample_id_word ||
		    trailer_id_word(event) != file->trailer_id_word)
			return error_set(
				err, ERROR_BAD_INPUT,
				"the records of its %zu events cannot be told apart, since "
				"they do not all have an id in the same place; record again "
				"with perf record --sample-identifier",
				file->events.count);
		if (event->trailer.present != first->trailer.present ||
		    event->trailer.size != first->trailer.size)
			file->trailers_alike = false;
	}
	return true;
}

static bool has_timed_sideband(const struct perf_events *events)
{
	bool some_event_is_timed = false;

	vector_for_each(event, events) {
		const struct perf_attr *attr = &event->attr;

		if (event->trailer.present & PERF_SAMPLE_TIME)
			some_event_is_timed = true;
		else if (attr->mmap || attr->mmap2 || attr->comm || attr->task)
			return false;
	}
	return some_event_is_timed;
}

bool perf_events_finish(struct perf_file *file, struct error *err)
{
	if (!file->events.count && file->damage.kind != PERF_INTACT)
		return error_set(err, ERROR_BAD_INPUT,
				 "is %s, and no event is described before that",
				 file->damage.message);
	if (!file->events.count)
		return error_set(err, ERROR_BAD_INPUT, "describes no events; record it again");
	if (!give_names(file))
		return error_no_memory(err);
	mark_branch_counters(&file->events);
	file->timed = has_timed_sideband(&file->events);
	return locate_ids(file, err);
}
