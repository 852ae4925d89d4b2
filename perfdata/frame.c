#include "perfdata/frame.h"

#include "perfdata/limits.h"
#include "perfdata/sample.h"

enum { PREFETCH_DISTANCE = 2048 };

struct perf_frames perf_frames_of(const struct perf_file *file, size_t part_index)
{
	const struct perf_part *part = &file->parts.items[part_index];

	return (struct perf_frames){
		.part = part,
		.part_index = (uint32_t)part_index,
		.rest = cursor_window(cursor_over(part->bytes, file->swapped), part->records_start,
				      part->records_end - part->records_start),
	};
}

static uint64_t payload_size(const struct perf_record *record)
{
	struct cursor body = perf_record_cursor(record);

	if (record->type == PERF_RECORD_AUXTRACE)
		return cursor_u64(&body);
	/* Old versions of simpleperf keep the data inside the record. */
	if (record->type == PERF_RECORD_TRACING_DATA && record->body.size <= sizeof(uint64_t))
		return cursor_u32(&body);
	return 0;
}

/* As when perf's own messages went into the pipe too. */
static bool is_text(struct cursor c)
{
	while (cursor_left(&c)) {
		uint8_t byte = cursor_u8(&c);

		if (byte != '\n' && byte != '\t' && (byte < ' ' || byte > '~'))
			return false;
	}
	return true;
}

static void note_unreadable(struct perf_frames *frames, enum perf_frame frame,
			    struct perf_damage *damage)
{
	const struct perf_part *part = frames->part;

	if (frame == PERF_FRAME_CUT && part->records_end == part->bytes.size)
		perf_damage_note(damage, PERF_CUT_SHORT, part->name, perf_frames_offset(frames),
				 "the last record is not whole");
	else if (is_text(frames->rest))
		perf_damage_note(
			damage, PERF_BAD_RECORD, part->name, perf_frames_offset(frames),
			"text follows the records; keep perf's standard error out of the file");
	else
		perf_damage_note(damage, PERF_BAD_RECORD, part->name, perf_frames_offset(frames),
				 "what is there is no record, so the rest cannot be read");
	cursor_fail(&frames->rest);
}

bool perf_frames_next(struct perf_frames *frames, struct perf_record *record,
		      struct perf_damage *damage)
{
	struct cursor *rest = &frames->rest;

	if (!cursor_left(rest))
		return false;
	record->offset = perf_frames_offset(frames);
	record->part = frames->part_index;
	record->transient = false;
	/* Each size leads to the next record, so a miss in the cache would stall everything. */
	__builtin_prefetch(rest->at + MIN(cursor_left(rest), PREFETCH_DISTANCE));

	enum perf_frame frame = perf_frame_take(rest, record);

	if (unlikely(frame != PERF_FRAME_WHOLE)) {
		note_unreadable(frames, frame, damage);
		return false;
	}
	if (likely(record->type < PERF_RECORD_FIRST_OF_TOOL))
		return true;

	uint64_t size = payload_size(record);

	if (size > cursor_left(rest))
		perf_damage_note(damage, PERF_CUT_SHORT, frames->part->name,
				 frames->part->records_end,
				 "the data that follows the last record is not whole");
	if (size)
		record->payload = cursor_bytes(rest, MIN(size, cursor_left(rest)));
	return true;
}

static const struct perf_sample_id no_sample_id = { .pid = -1, .tid = -1, .cpu = -1 };

static int32_t load_i32(const uint8_t *at, bool swapped)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return (int32_t)(swapped ? __builtin_bswap32(value) : value);
}

static uint64_t load_u64(const uint8_t *at, bool swapped)
{
	return perf_word((struct perf_words){ at, 1, swapped }, 0);
}

/* The layout's bytes are there, which spares a check for each field of each record. */
static ALWAYS_INLINE bool read_sample_id(const uint8_t *bytes, const struct perf_id_layout *layout,
					 struct perf_record *record)
{
	struct perf_sample_id *id = &record->id;
	bool swapped = record->swapped;

	id->present = layout->present;
	if (layout->present & PERF_SAMPLE_TID) {
		id->pid = load_i32(bytes + layout->tid, swapped);
		id->tid = load_i32(bytes + layout->tid + sizeof(id->pid), swapped);
	}
	if (layout->present & PERF_SAMPLE_TIME)
		id->time = load_u64(bytes + layout->time, swapped);
	if (layout->present & PERF_SAMPLE_ID)
		id->id = load_u64(bytes + layout->id, swapped);
	if (layout->present & PERF_SAMPLE_STREAM_ID)
		id->stream_id = load_u64(bytes + layout->stream_id, swapped);
	if (layout->present & PERF_SAMPLE_CPU)
		id->cpu = load_i32(bytes + layout->cpu, swapped);
	return perf_cpu_is_allowed(id->cpu);
}

/* The event whose id is `offset` bytes into the body. Id 0 marks a record that perf made up. */
static const struct perf_event *event_at(const struct perf_file *file,
					 const struct perf_record *record, size_t offset)
{
	struct cursor c = cursor_window(perf_record_cursor(record), offset, sizeof(uint64_t));
	uint64_t id = cursor_u64(&c);

	return id ? perf_events_by_id(&file->events, id) : file->events.items;
}

static enum perf_identity identify_sample(const struct perf_file *file, struct perf_record *record)
{
	const struct perf_event *event = file->events.items;

	if (file->sample_id_word)
		event = event_at(file, record, (file->sample_id_word - 1) * sizeof(uint64_t));
	if (!event)
		return PERF_ORPHANED;
	if (record->body.size < event->sample_start.size ||
	    !read_sample_id(record->body.data, &event->sample_start, record))
		return PERF_MALFORMED;
	record->event = event;
	return PERF_IDENTIFIED;
}

static enum perf_identity identify_other(const struct perf_file *file, struct perf_record *record)
{
	const struct perf_event *event = file->events.items;
	size_t size = record->body.size;

	if (file->trailer_id_word)
		event = event_at(file, record, size - file->trailer_id_word * sizeof(uint64_t));
	/* Sideband means the same whichever event asked for it; only its layout can differ. */
	if (!event && file->trailers_alike)
		event = file->events.items;
	if (!event)
		return PERF_ORPHANED;
	if (size < event->trailer.size ||
	    !read_sample_id(record->body.data + size - event->trailer.size, &event->trailer,
			    record))
		return PERF_MALFORMED;
	record->body.size -= event->trailer.size;
	record->event = event;
	return PERF_IDENTIFIED;
}

enum perf_identity perf_record_identify(const struct perf_file *file, struct perf_record *record)
{
	enum perf_identity identity = PERF_NOT_OF_KERNEL;

	record->event = NULL;
	record->id = no_sample_id;
	if (record->type == PERF_RECORD_SAMPLE)
		identity = identify_sample(file, record);
	else if (record->type < PERF_RECORD_FIRST_OF_TOOL && perf_record_name(record->type))
		identity = identify_other(file, record);
	if (unlikely(identity == PERF_MALFORMED))
		record->id = no_sample_id;
	return identity;
}
