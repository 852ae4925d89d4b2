/* A record that is too short for what it announces is passed over here, and what it has is kept. */
#include "perfdata/bodies.h"
#include "perfdata/footprint.h"
#include "perfdata/frame.h"
#include "perfdata/limits.h"
#include "perfdata/load.h"

static bool gather_attr(struct perf_file *file, const struct perf_record *record, struct error *err)
{
	struct cursor c = perf_record_cursor(record);
	struct cursor attr = cursor_split(&c, perf_attr_size(c));

	if (file->form != PERF_FORM_PIPE)
		return true;
	if (cursor_left(&attr) < PERF_ATTR_FIRST_SIZE)
		return error_set(err, ERROR_BAD_INPUT, "the description of event %zu is damaged",
				 file->events.count);
	return perf_events_add(file, attr, c, err);
}

static void set_section(struct perf_file *file, uint64_t feature, struct bytes bytes)
{
	file->features.sections[feature] =
		(struct perf_feature_section){ .present = true, .bytes = bytes };
}

static void gather_feature(struct perf_file *file, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	uint64_t feature = cursor_u64(&c);
	bool is_mere_flag = feature == PERF_FEATURE_BRANCH_STACK || feature == PERF_FEATURE_STAT;

	/*
	 * Any other empty one ends the list, under a number that depends on the writer's version.
	 */
	if (feature < PERF_FEATURE_BITS && (cursor_left(&c) || is_mere_flag))
		set_section(file, feature, cursor_bytes(&c, cursor_left(&c)));
}

static void gather_tracing_data(struct perf_file *file, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	struct bytes inside = cursor_bytes(&c, cursor_u32(&c));

	set_section(file, PERF_FEATURE_TRACING_DATA, inside.size ? inside : record->payload);
}

static void gather_event_update(struct perf_file *file, const struct perf_record *record)
{
	enum { UPDATE_NAME = 2 };
	struct cursor c = perf_record_cursor(record);
	uint64_t kind = cursor_u64(&c);
	const struct perf_id *id = perf_events_find_id(&file->events, cursor_u64(&c));
	const char *name = cursor_string(&c);

	if (kind == UPDATE_NAME && id && *name)
		file->events.items[id->event].name = name;
}

static bool gather_build_id(struct perf_file *file, const struct perf_record *record,
			    struct error *err)
{
	struct perf_build_id_entry entry;

	return !perf_build_id_parse(record, &entry) ||
	       vector_push(&file->features.build_ids, entry) || error_no_memory(err);
}

static bool gather_id_index(struct perf_file *file, const struct perf_record *record,
			    struct error *err)
{
	struct cursor c = perf_record_cursor(record);
	uint64_t count = cursor_u64(&c);
	struct cursor entries =
		cursor_over(cursor_array(&c, count, 4 * sizeof(uint64_t)), c.swapped);
	struct cursor guests =
		cursor_over(cursor_array(&c, count, 2 * sizeof(uint64_t)), c.swapped);

	while (cursor_left(&entries)) {
		struct perf_id *id = perf_id_map_find(&file->events.ids, cursor_u64(&entries));
		int32_t idx = (int32_t)cursor_u64(&entries);
		int32_t cpu = (int32_t)cursor_u64(&entries);
		int32_t tid = (int32_t)cursor_u64(&entries);
		int32_t machine_pid = (int32_t)cursor_u64(&guests);
		int32_t vcpu = (int32_t)cursor_u64(&guests);

		if (!perf_cpu_is_allowed(cpu))
			return error_set(err, ERROR_UNSUPPORTED,
					 "names CPU %u, and the limit is %d CPUs", (unsigned)cpu,
					 MOST_CPUS);
		if (!id)
			continue;
		id->idx = idx;
		id->cpu = cpu;
		id->tid = tid;
		id->machine_pid = machine_pid ? machine_pid : -1;
		id->vcpu = machine_pid ? vcpu : -1;
	}
	return true;
}

static bool gather_simpleperf_ids(struct perf_file *file, const struct perf_record *record,
				  struct error *err)
{
	struct cursor c = perf_record_cursor(record);

	for (uint64_t count = cursor_u64(&c); count; count--) {
		uint64_t event = cursor_u64(&c);
		uint64_t id = cursor_u64(&c);

		if (cursor_overran(&c) || event >= file->events.count)
			break;
		if (!perf_events_add_id(&file->events, event, id, err))
			return false;
	}
	return true;
}

static bool gather_auxtrace_info(struct perf_file *file, const struct perf_record *record,
				 struct error *err)
{
	struct cursor c = perf_record_cursor(record);
	uint32_t type = cursor_u32(&c);

	cursor_skip(&c, sizeof(uint32_t));
	if (cursor_overran(&c) || file->auxtrace_info.present)
		return true;

	size_t count = cursor_left(&c) / sizeof(uint64_t);
	uint64_t *words = arena_alloc(&file->arena, MAX(count, 1), sizeof(*words));

	if (!words)
		return error_no_memory(err);
	file->auxtrace_info = (struct perf_auxtrace_info){
		.present = true,
		.type = type,
		.words = words,
		.word_count = count,
		.bytes = { c.at, cursor_left(&c) },
	};
	for (size_t i = 0; i < count; i++)
		words[i] = cursor_u64(&c);
	return true;
}

static void gather_time_conv(struct perf_file *file, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	struct perf_time_conv conv = { .present = true, .cap_user_time_zero = true };

	conv.shift = cursor_u64(&c);
	conv.mult = cursor_u64(&c);
	conv.zero = cursor_u64(&c);
	if (cursor_left(&c)) { /* since Linux 5.10 */
		conv.cycles = cursor_u64(&c);
		conv.mask = cursor_u64(&c);
		conv.cap_user_time_zero = cursor_u8(&c);
		conv.cap_user_time_short = cursor_u8(&c);
	}
	if (!cursor_overran(&c) && conv.shift < 64)
		file->time_conv = conv;
}

static bool gather(struct perf_file *file, const struct perf_record *record, struct error *err)
{
	switch (record->type) {
	case PERF_RECORD_ATTR:
		return gather_attr(file, record, err);
	case PERF_RECORD_BUILD_ID:
		return gather_build_id(file, record, err);
	case PERF_RECORD_ID_INDEX:
		return gather_id_index(file, record, err);
	case PERF_RECORD_SIMPLEPERF_EVENT_ID:
		return gather_simpleperf_ids(file, record, err);
	case PERF_RECORD_AUXTRACE_INFO:
		return gather_auxtrace_info(file, record, err);
	case PERF_RECORD_FEATURE:
		gather_feature(file, record);
		return true;
	case PERF_RECORD_TRACING_DATA:
	case PERF_RECORD_SIMPLEPERF_TRACING_DATA:
		gather_tracing_data(file, record);
		return true;
	case PERF_RECORD_EVENT_UPDATE:
		gather_event_update(file, record);
		return true;
	case PERF_RECORD_TIME_CONV:
		gather_time_conv(file, record);
		return true;
	default:
		return true;
	}
}

/*
 * perf says it all before the first sample or round of a file, which spares a pass over the rest.
 */
static bool ends_the_search(const struct perf_file *file, const struct perf_record *record)
{
	const struct perf_features *features = &file->features;

	if (record->type != PERF_RECORD_SAMPLE && record->type != PERF_RECORD_FINISHED_ROUND)
		return false;
	if (perf_features_have(features, PERF_FEATURE_AUXTRACE) && !file->auxtrace_info.present)
		return false;
	return file->form != PERF_FORM_PIPE &&
	       !perf_features_have(features, PERF_FEATURE_SIMPLEPERF_META_INFO);
}

bool perf_records_gather(struct perf_file *file, struct error *err)
{
	struct perf_frames frames = perf_frames_of(file, 0);
	struct perf_footprint footprint = { 0 };
	struct perf_record record;

	while (perf_frames_next(&frames, &record, &file->damage) &&
	       !ends_the_search(file, &record)) {
		perf_footprint_add(&footprint, file, &record);
		if (!gather(file, &record, err))
			return false;
	}
	return true;
}
