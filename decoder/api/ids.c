/* Hands out ids, and says what they stand for. */
#include "base/cleanup.h"
#include "decoder/api/api.h"
#include "decoder/image/symbols/label.h"

uint64_t function_key_hash(struct function_key key)
{
	return hash_u64((uintptr_t)key.function);
}

bool function_key_equal(struct function_key a, struct function_key b)
{
	return a.function == b.function && a.is_uncertain == b.is_uncertain;
}

static uint32_t id_of_key(struct ids *ids, struct function_key key)
{
	uint32_t *id = function_ids_find(&ids->functions, key);
	struct error err;

	if (id)
		return *id;
	/* What was read during a shortage will be dropped, so no id may stand for it. */
	if (session_check(ids->session, &err) && (id = function_ids_insert(&ids->functions, key)))
		return *id = (uint32_t)ids->functions.entries.count - 1;
	ids->failed = true;
	return 0;
}

uint32_t ids_of_function(struct ids *ids, const struct function *function)
{
	if (!function || function->kind == FUNCTION_UNKNOWN)
		return PTD_NO_FUNCTION;
	return id_of_key(ids, (struct function_key){ function, function->is_uncertain });
}

/* The last identity of a thread, or NULL if no record tells of it. */
static const struct task *last_task(const struct machine *machine, uint64_t number, int32_t cpu)
{
	int32_t tid = (int32_t)number;
	const struct task *task = machine_find_task(machine, -1, tid, END_OF_TIME);

	while (task && thread_number(task, cpu) != number)
		task = task->since ? machine_find_task(machine, -1, tid, task->since - 1) : NULL;
	return task;
}

struct ptd_place ids_place(struct ids *ids, struct place place, const struct function *function)
{
	return (struct ptd_place){ place.address, place.offset,
				   place.image ? image_name(place.image) : NULL,
				   ids_of_function(ids, function) };
}

uint32_t ids_of_thread(struct ids *ids, uint64_t number, int32_t pid, int32_t cpu)
{
	size_t count = ids->threads.entries.count;
	struct numbered_thread *known = thread_ids_insert(&ids->threads, number);

	ids->failed |= !known;
	if (known && ids->threads.entries.count > count) {
		const struct task *task = last_task(session_machine(ids->session), number, cpu);
		int32_t tid = (int32_t)number;

		known->id = (uint32_t)count;
		known->thread = (struct ptd_thread){ task ? task->comm : NULL,
						     task && task->pid >= 0 ? task->pid : pid, tid,
						     tid > TID_IDLE ? -1 : cpu };
	}
	return known ? known->id : 0;
}

static uint32_t add_event(struct ids *ids, const char *name, enum ptd_event_kind kind)
{
	struct ptd_event event = { arena_strdup(&ids->names, name), kind };

	if (event.name && vector_push(&ids->events, event))
		return (uint32_t)ids->events.count - 1;
	ids->failed = true;
	return 0;
}

uint32_t ids_of_event(struct ids *ids, const struct perf_event *event)
{
	const struct perf_file *file = session_file(ids->session);

	if (!event)
		return ids->trace_event;
	if (file && event->index < file->events.count)
		return (uint32_t)event->index;
	/* Each question synthesizes events of its own. */
	for (uint32_t id = ids->recorded_events; id < ids->events.count; id++)
		if (string_equal(ids->events.items[id].name, event->name))
			return id;
	return add_event(ids, event->name, PTD_EVENT_SYNTHESIZED);
}

bool ids_init(struct ids *ids, const struct session *session)
{
	const struct perf_file *file = session_file(session);
	const struct trace *trace = session_trace(session);
	const struct perf_event *traced = trace ? trace->settings.event : NULL;

	*ids = (struct ids){ session };
	id_of_key(ids, (struct function_key){ 0 }); /* PTD_NO_FUNCTION */
	for (size_t i = 0; file && i < file->events.count; i++) {
		const struct perf_event *event = &file->events.items[i];

		add_event(ids, event->name,
			  event == traced	       ? PTD_EVENT_TRACE
			  : perf_event_is_dummy(event) ? PTD_EVENT_SIDEBAND
						       : PTD_EVENT_SAMPLED);
	}
	if (trace)
		ids->trace_event = traced ? (uint32_t)traced->index
					  : add_event(ids, "intel_pt", PTD_EVENT_TRACE);
	ids->recorded_events = (uint32_t)ids->events.count;
	return !ids->failed;
}

void ids_deinit(struct ids *ids)
{
	function_ids_deinit(&ids->functions);
	thread_ids_deinit(&ids->threads);
	vector_deinit(&ids->events);
	arena_deinit(&ids->names);
}

int ptd_event(ptd_recording *recording, uint32_t id, struct ptd_event *event, size_t size)
{
	if (!recording || !event || !api_is_size(size) || id >= recording->ids.events.count)
		return PTD_ERR_ARGUMENT;
	api_copy(event, size, &recording->ids.events.items[id], sizeof(*event));
	return PTD_OK;
}

int ptd_thread(ptd_recording *recording, uint32_t id, struct ptd_thread *thread, size_t size)
{
	if (!recording || !thread || !api_is_size(size) ||
	    id >= recording->ids.threads.entries.count)
		return PTD_ERR_ARGUMENT;
	api_copy(thread, size, &recording->ids.threads.entries.items[id].value.thread,
		 sizeof(*thread));
	return PTD_OK;
}

/* Begins a call that reads a binary. NULL if there is no such function. */
static const struct function_key *find_function(ptd_recording *recording, uint32_t id)
{
	if (!recording || id >= recording->ids.functions.entries.count)
		return NULL;
	if (!recording->open_questions)
		session_recover(recording->session);
	return &recording->ids.functions.entries.items[id].key;
}

int ptd_function(ptd_recording *recording, uint32_t id, struct ptd_function *function, size_t size)
{
	const struct function_key *key = find_function(recording, id);
	struct ptd_function found = { "[unknown]", "[unknown]" };
	struct error err;

	if (!key || !function || !api_is_size(size))
		return PTD_ERR_ARGUMENT;
	if (key->function)
		found = (struct ptd_function){
			function_name_when(key->function, key->is_uncertain),
			function_linkage_name(key->function),
			.start = key->function->entry,
			.end = key->function->end,
			.flags = (key->is_uncertain ? PTD_FUNCTION_UNCERTAIN : 0) |
				 (function_is_inlined(key->function) ? PTD_FUNCTION_INLINED : 0),
		};
	found.label =
		key->function ? function_label_when(key->function, key->is_uncertain) : found.name;
	if (key->function) {
		const char *build_id = image_origin(key->function->image)->build_id;

		found.dso = image_name(key->function->image);
		found.build_id = *build_id ? build_id : NULL;
	}
	if (!session_check(recording->session, &err))
		return api_report(NULL, &err);
	api_copy(function, size, &found, sizeof(found));
	return PTD_OK;
}

int ptd_source(ptd_recording *recording, uint32_t function, uint64_t offset, size_t line_size,
	       ptd_batch_fn *take, void *context)
{
	const struct function_key *key = find_function(recording, function);

	if (!key || !key->function || !take || !api_is_size(line_size))
		return PTD_ERR_ARGUMENT;

	struct source_location source = image_source_at(key->function->image, offset);
	struct error err;

	if (!session_check(recording->session, &err))
		return api_report(NULL, &err);
	if (!source.count)
		return PTD_OK;

	AUTO_FREE char *lines = calloc(source.count, line_size);

	if (!lines)
		return PTD_ERR_NO_MEMORY;
	for (size_t i = 0; i < source.count; i++) {
		const struct source_frame *frame = &source.frames[i];
		struct ptd_line line = { frame->function, frame->file, frame->line, frame->column };

		api_copy(lines + i * line_size, line_size, &line, sizeof(line));
	}
	return take(context, lines, source.count) ? PTD_ERR_STOPPED : PTD_OK;
}
