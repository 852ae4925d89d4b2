/*
 * Chrome's trace events: JSON, with a pair of events for each slice, or an instant if it has no
 * length. speedscope cannot nest complete events: it adds `ts` and `dur` as doubles, so a callee
 * can come to end after its caller.
 */
#include "base/format/json.h"
#include "decoder/format/export/timeline/timeline.h"

#define SECOND UINT64_C(1000000000)

/* Readers hold times as doubles, which would lose the nanoseconds of a long uptime. */
static uint64_t origin_of(const struct timeline_file *file)
{
	return file->first_time - file->first_time % SECOND;
}

static void add_microseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
	json_unsigned(json, key, nanoseconds / 1000);
	text_add_char(json->text, '.');
	text_add_decimal(json->text, nanoseconds % 1000, 3, '0');
}

static void begin(struct timeline_file *file, const char *notes)
{
	struct json json = json_into(file->text);

	json_begin_object(&json, NULL);
	json_string(&json, "displayTimeUnit", "ns");
	json_begin_object(&json, "otherData");
	json_time(&json, "origin", origin_of(file));
	json_string(&json, "notes", notes);
	json_end_object(&json);
	json_begin_array(&json, "traceEvents");
}

static struct json begin_event(struct timeline_file *file, const struct timeline_track *track,
			       const char *phase, const char *name)
{
	struct json json = json_into(file->text);

	text_add_char(file->text, file->count++ ? ',' : '\n');
	json_begin_object(&json, NULL);
	json_string(&json, "ph", phase);
	json_signed(&json, "pid", track->pid);
	json_signed(&json, "tid", track->tid);
	json_string(&json, "name", name);
	return json;
}

/* With one argument, unless that is NULL. */
static void end_event(struct json *json, const char *key, const char *value)
{
	if (value) {
		json_begin_object(json, "args");
		json_string(json, key, value);
		json_end_object(json);
	}
	json_end_object(json);
}

static void add_track(struct timeline_file *file, const struct timeline_track *track)
{
	struct json json = begin_event(file, track, "M", "thread_name");

	end_event(&json, "name", track->name);
	if (track->pid != track->tid)
		return;
	json = begin_event(file, track, "M", "process_name");
	end_event(&json, "name", track->name);
}

/* Whether a slice of the same name starts just when this one ends. */
static bool is_followed_by_namesake(struct timeline_file *file, struct slice_edge end)
{
	const struct slice *slice = end.slice, *next = end.next;

	if (!next || next->start != slice->end)
		return false;
	if (!slice_is_function(slice) || !slice_is_function(next))
		return slice->kind == next->kind;
	return string_equal(label_of(&file->labels, slice->function).text,
			    label_of(&file->labels, next->function).text);
}

/*
 * speedscope makes the arguments of a start part of the function's name, so a note goes with the
 * end. At equal times it takes a start before an end, unless their names or arguments differ.
 */
static void add_edge(struct timeline_file *file, const struct timeline_track *track,
		     struct slice_edge edge)
{
	const struct slice *slice = edge.slice;
	bool is_instant = slice->start == slice->end;

	if (is_instant && !edge.is_start)
		return;

	bool needs_arguments = is_followed_by_namesake(file, edge);
	struct slice_look look = slice_look(file, slice);
	const char *phase = is_instant ? "i" : edge.is_start ? "B" : "E";
	const char *note = is_instant || !edge.is_start ? look.note : NULL;
	struct json json = begin_event(file, track, phase, look.name.text);

	if (edge.is_start)
		json_string(&json, "cat", look.category);
	add_microseconds(&json, "ts",
			 (edge.is_start ? slice->start : slice->end) - origin_of(file));
	if (needs_arguments && !note) {
		json_begin_object(&json, "args");
		json_end_object(&json);
	}
	end_event(&json, "note", note);
}

static bool write_chrome(const struct export_job *job, struct error *err)
{
	static const struct timeline_client client = { .least_slice_size = 64,
						       .begin = begin,
						       .add_track = add_track,
						       .add_edge = add_edge,
						       .footer = "]}\n" };

	return timeline_export(job, &client, err);
}

const struct export_format chrome_format = { .name = "chrome",
					     .file_names = { "*.json" },
					     .takes = TAKES_INLINE | TAKES_MIN_DURATION |
						      TAKES_MAX_SIZE,
					     .write = write_chrome };
