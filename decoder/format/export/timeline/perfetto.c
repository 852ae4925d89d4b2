/* Perfetto's trace: packets of track events, with a track for each thread and interned names. */
#include "decoder/format/export/protobuf.h"
#include "decoder/format/export/timeline/timeline.h"

/* The numbers of fields and values in perfetto_trace.proto. */
enum { TRACE_PACKET = 1 };
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_EVENT,
	PACKET_INTERNED,
	PACKET_FLAGS,
	PACKET_TRACK = 60
};
enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE };
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD };
enum { TASK_PID = 1, THREAD_TID, THREAD_NAME = 5, PROCESS_NAME };
enum {
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_ID,
	EVENT_TRACK,
	EVENT_CATEGORY = 22,
	EVENT_NAME
};
enum event_type { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT };
enum { ANNOTATION_STRING = 6, ANNOTATION_NAME = 10 };
enum { INTERNED_EVENT_NAME = 2 };
enum { NAME_ID = 1, NAME_TEXT };

/* The tracks of threads go by their numbers. */
#define NOTES_TRACK BIT(32)
#define PROCESS_TRACK(pid) (NOTES_TRACK + (uint32_t)(pid))

static size_t begin_packet(struct text *text)
{
	size_t packet = protobuf_begin(text, TRACE_PACKET);

	protobuf_number(text, PACKET_SEQUENCE, 1);
	return packet;
}

static size_t begin_event(struct text *text, uint64_t time, uint64_t track, enum event_type type)
{
	protobuf_number(text, PACKET_TIMESTAMP, time);

	size_t event = protobuf_begin(text, PACKET_EVENT);

	protobuf_number(text, EVENT_TYPE, type);
	protobuf_number(text, EVENT_TRACK, track);
	return event;
}

static void add_note(struct text *text, const char *note)
{
	size_t annotation = protobuf_begin(text, EVENT_ANNOTATION);

	protobuf_string(text, ANNOTATION_NAME, "note");
	protobuf_string(text, ANNOTATION_STRING, note);
	protobuf_end(text, annotation);
}

/* `kind` is TRACK_NAME for a track of no task, else TRACK_PROCESS or TRACK_THREAD. */
static void describe_track(struct text *text, uint64_t uuid, unsigned kind,
			   const struct timeline_track *track)
{
	size_t packet = begin_packet(text), descriptor = protobuf_begin(text, PACKET_TRACK);

	protobuf_number(text, TRACK_UUID, uuid);
	if (kind == TRACK_NAME) {
		protobuf_string(text, TRACK_NAME, track->name);
	} else {
		size_t task = protobuf_begin(text, kind);

		protobuf_number(text, TASK_PID, (uint32_t)track->pid);
		if (kind == TRACK_THREAD)
			protobuf_number(text, THREAD_TID, (uint32_t)track->tid);
		protobuf_string(text, kind == TRACK_THREAD ? THREAD_NAME : PROCESS_NAME,
				track->name);
		protobuf_end(text, task);
	}
	protobuf_end(text, descriptor);
	protobuf_end(text, packet);
}

static void begin(struct timeline_file *file, const char *notes)
{
	struct text *text = file->text;
	size_t packet = begin_packet(text);

	protobuf_number(text, PACKET_FLAGS, FLAG_STATE_CLEARED);
	protobuf_end(text, packet);
	describe_track(text, NOTES_TRACK, TRACK_NAME,
		       &(struct timeline_track){ .name = "ptdecode" });
	packet = begin_packet(text);

	size_t event = begin_event(text, file->first_time, NOTES_TRACK, TYPE_INSTANT);

	protobuf_string(text, EVENT_NAME, "About this trace");
	add_note(text, notes);
	protobuf_end(text, event);
	protobuf_end(text, packet);
}

static void add_track(struct timeline_file *file, const struct timeline_track *track)
{
	if (track->pid == track->tid)
		describe_track(file->text, PROCESS_TRACK(track->pid), TRACK_PROCESS, track);
	describe_track(file->text, track->number, track->is_task ? TRACK_THREAD : TRACK_NAME,
		       track);
}

/* The file counts the names that it has spelt out. */
static void intern(struct timeline_file *file, struct label name)
{
	struct text *text = file->text;

	protobuf_number(text, PACKET_FLAGS, FLAG_NEEDS_STATE);
	if (name.number < file->count)
		return;

	size_t interned = protobuf_begin(text, PACKET_INTERNED);
	size_t entry = protobuf_begin(text, INTERNED_EVENT_NAME);

	protobuf_number(text, NAME_ID, ++file->count);
	protobuf_string(text, NAME_TEXT, name.text);
	protobuf_end(text, entry);
	protobuf_end(text, interned);
}

static void add_start(struct timeline_file *file, uint64_t track, const struct slice *slice)
{
	struct slice_look look = slice_look(file, slice);
	bool is_function = slice_is_function(slice);
	struct text *text = file->text;

	if (is_function)
		intern(file, look.name);

	size_t event = begin_event(text, slice->start, track,
				   slice->kind == SLICE_PTWRITE ? TYPE_INSTANT : TYPE_BEGIN);

	if (is_function)
		protobuf_number(text, EVENT_NAME_ID, look.name.number + 1);
	else
		protobuf_string(text, EVENT_NAME, look.name.text);
	protobuf_string(text, EVENT_CATEGORY, look.category);
	if (look.note)
		add_note(text, look.note);
	protobuf_end(text, event);
}

static void add_edge(struct timeline_file *file, const struct timeline_track *track,
		     struct slice_edge edge)
{
	if (!edge.is_start && edge.slice->kind == SLICE_PTWRITE)
		return;

	struct text *text = file->text;
	size_t packet = begin_packet(text);

	if (edge.is_start)
		add_start(file, track->number, edge.slice);
	else
		protobuf_end(text, begin_event(text, edge.slice->end, track->number, TYPE_END));
	protobuf_end(text, packet);
}

static bool write_perfetto(const struct export_job *job, struct error *err)
{
	static const struct timeline_client client = { .least_slice_size = 40,
						       .begin = begin,
						       .add_track = add_track,
						       .add_edge = add_edge,
						       .footer = "" };

	return timeline_export(job, &client, err);
}

const struct export_format perfetto_format = {
	.name = "perfetto",
	.file_names = { "*.pftrace", "*.perfetto", "*.perfetto-trace" },
	.is_binary = true,
	.takes = TAKES_INLINE | TAKES_MIN_DURATION | TAKES_MAX_SIZE,
	.write = write_perfetto
};
