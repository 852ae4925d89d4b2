/*
 * api/tracks: the boxes of `threads`, or else of `cpus`, at a `resolution` and in the rows above
 * `depth`. With `axis=instructions`, those from the instruction `first` to `last` of the window.
 *
 * "boxes" has eight numbers for each, as in struct ptd_box: start, length, depth, kind, id, count,
 * fill and flags. The id is a function's, a run's thread, or for a gap or a PTWRITE an index in
 * "values". "pending" is the time up to which the index has come, or null.
 */
#include "base/cleanup.h"
#include "view/requests/table.h"

enum { MOST_TRACKS = 256, MOST_CELLS = 1 << 14 };

/* What the page cannot take as a number: a gap's cause, or the 64 bits of a PTWRITE. */
struct box_value {
	uint64_t value;
	bool is_cause;
};

struct track_writer {
	struct request *request;
	struct ptd_zoom zoom;
	struct id_list wanted;
	uint64_t rows;
	VECTOR(struct box_value) values;
	VECTOR(bool) is_named; /* by function */
	struct ptd_track last;
};

static void track_writer_deinit(struct track_writer *writer)
{
	vector_deinit(&writer->wanted);
	vector_deinit(&writer->values);
	vector_deinit(&writer->is_named);
}

/* The query has only their tids, which several threads can share. */
static bool has_id(const struct id_list *ids, uint32_t id)
{
	vector_for_each(each, ids)
		if (*each == id)
			return true;
	return false;
}

static uint64_t id_of(struct track_writer *writer, const struct ptd_box *box)
{
	struct request *request = writer->request;

	if (box->kind == PTD_SLICE_RUN) {
		request_name_thread(request, (uint32_t)box->value);
		return box->value;
	}
	if (box->kind == PTD_SLICE_GAP || box->kind == PTD_SLICE_PTWRITE) {
		request->json.text->failed |=
			!vector_push(&writer->values,
				     (struct box_value){ box->value, box->kind == PTD_SLICE_GAP });
		return writer->values.count - 1;
	}
	if (!vector_extend_to(&writer->is_named, box->function + 1)) {
		request->json.text->failed = true;
	} else if (!writer->is_named.items[box->function]) {
		writer->is_named.items[box->function] = true;
		request_name_function(request, box->function);
	}
	return box->function;
}

static void add_box(struct track_writer *writer, const struct ptd_box *box)
{
	bool is_time = !writer->zoom.last_instruction;
	uint64_t start = is_time ? request_time(writer->request, box->start) : box->start;
	uint64_t end = is_time ? request_time(writer->request, box->end) : box->end;
	uint64_t numbers[] = { start,	   end - start, box->depth, box->kind, id_of(writer, box),
			       box->count, box->fill,	box->flags };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_unsigned(&writer->request->json, NULL, numbers[i]);
}

static int add_tracks(void *context, const void *items, size_t count)
{
	struct track_writer *writer = context;
	struct json *json = &writer->request->json;
	bool is_of_cpu = writer->zoom.by == PTD_BY_CPU;

	for (const struct ptd_track *track = items; count--; track++) {
		uint32_t id = is_of_cpu ? (uint32_t)track->cpu : track->thread;

		if (!has_id(&writer->wanted, id))
			continue;
		writer->last = *track;
		json_begin_object(json, NULL);
		json_unsigned(json, is_of_cpu ? "cpu" : "thread", id);
		json_unsigned(json, "rows",
			      track->box_count ? track->boxes[track->box_count - 1].depth + 1u : 0);
		if (writer->zoom.last_instruction)
			json_unsigned(json, "instructions", track->instructions);
		json_begin_array(json, "boxes");
		for (size_t i = 0; i < track->box_count && track->boxes[i].depth < writer->rows;
		     i++)
			add_box(writer, &track->boxes[i]);
		json_end_array(json);
		json_end_object(json);
	}
	return 0;
}

static void add_values(const struct track_writer *writer)
{
	static const char *const causes[] = {
		[PTD_GAP_OVERFLOW] = "the processor dropped packets",
		[PTD_GAP_LOST_DATA] = "trace was lost before it reached the file",
		[PTD_GAP_MISSING_CODE] = "the code that ran is not at hand",
		[PTD_GAP_MISMATCH] = "the trace does not fit the code",
		[PTD_GAP_BAD_PACKET] = "trace bytes are damaged",
		[PTD_GAP_ENDLESS_LOOP] = "the code loops without leaving packets",
		[PTD_GAP_SNAPSHOT_HOLE] = "nothing was kept between two snapshots",
		[PTD_GAP_GUEST] = "a virtual machine ran",
	};
	struct json *json = &writer->request->json;

	json_begin_array(json, "values");
	vector_for_each(each, &writer->values)
		if (!each->is_cause)
			json_hex(json, NULL, each->value);
		else
			json_string(json, NULL,
				    each->value < ARRAY_SIZE(causes) ? causes[each->value]
								     : "the cause is unknown");
	json_end_array(json);
}

static bool read_zoom(struct track_writer *writer)
{
	struct request *request = writer->request;
	struct ptd_zoom *zoom = &writer->zoom;
	const char *axis = request_text(request, "axis"), *cpus = request_text(request, "cpus");
	uint64_t from = request->from, to = request->to;

	zoom->by = cpus && *cpus ? PTD_BY_CPU : PTD_BY_THREAD;
	if (!request_ids(request, zoom->by == PTD_BY_CPU ? "cpus" : "threads", &writer->wanted) ||
	    !request_number(request, "resolution", UINT64_MAX, &zoom->resolution) ||
	    !request_number(request, "depth", UINT64_MAX, &writer->rows))
		return false;
	if (!writer->wanted.count || writer->wanted.count > MOST_TRACKS)
		return request_refuse(request, "name 1 to %d threads or CPUs", MOST_TRACKS);
	if (axis && strcmp(axis, "instructions") == 0) {
		uint64_t last = UINT64_MAX;

		if (!request_number(request, "first", UINT64_MAX, &zoom->first_instruction) ||
		    !request_number(request, "last", UINT64_MAX, &last))
			return false;
		zoom->last_instruction = MAX(last, 1);
		/* Without an end, a window of time tells roughly how many there are. */
		if (last != UINT64_MAX || !request->info.last_ns) {
			from = zoom->first_instruction;
			to = last;
		}
	}
	/* This bounds the size of the answer. */
	zoom->resolution = MAX(zoom->resolution, (to - MIN(from, to)) / MOST_CELLS);
	return request_pass(request, "inline");
}

bool answer_tracks(struct request *request)
{
	AUTO(track_writer_deinit)
	struct track_writer writer = { request, .rows = UINT64_MAX, .last.ready_ns = UINT64_MAX };
	struct json *json = &request->json;

	if (!read_zoom(&writer))
		return false;
	json_begin_array(json, "tracks");
	if (!request_check(request, ptd_tracks(request->query, &writer.zoom,
					       sizeof(struct ptd_track), add_tracks, &writer)))
		return false;
	json_end_array(json);
	json_unsigned(json, "from", request->from);
	json_unsigned(json, "to", request->to);
	json_unsigned(json, "resolution", writer.last.resolution ?: writer.zoom.resolution);
	json_bool(json, "inlined", writer.last.has_inlined);
	if (writer.last.ready_ns == UINT64_MAX)
		json_null(json, "pending");
	else
		json_unsigned(json, "pending", request_time(request, writer.last.ready_ns));
	add_values(&writer);
	return true;
}
