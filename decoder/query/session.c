#include "decoder/query/session.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "decoder/image/symbols/function.h"
#include "decoder/query/image_list.h"
#include "decoder/query/index.h"
#include "decoder/query/session_parts.h"
#include "perfdata/bundle.h"

struct session {
	struct session_options options;
	struct perf_file *file;
	struct image_store *images; /* its own, which stands in for that of the options */
	struct mapped_file bare_stream;
	struct perf_read_summary records;
	struct time_window record_times, sample_times;
	struct trigger trigger;
	struct session_parts parts;
	struct machine *machine;
	struct aux_buffers buffers;
	struct trace *trace;
	bool has_doubts; /* a query may have marked names */
};

static bool open_bare_stream(struct session *session, struct error *err)
{
	const struct session_options *options = &session->options;
	AUTO(mapped_file_deinit) struct mapped_file list = { 0 };

	if (!mapped_file_init(&session->bare_stream, options->path, err))
		return error_wrap(err, "%s", options->path);
	if (!(session->machine = machine_create(NULL, options->images, err)))
		return false;
	if (!mapped_file_init(&list, options->image_list, err) ||
	    !image_list_apply(list.bytes, options->images, session->machine, err))
		return error_wrap(err, "%s", options->image_list);
	return machine_seal(session->machine, err) &&
	       (session->trace = trace_create_bare(session->bare_stream.bytes, &options->cpu,
						   session->machine, err));
}

static void destroy_reader(struct perf_reader **reader)
{
	perf_reader_destroy(*reader);
}

static void note_missing_trace(struct session *session, const struct trace_settings *settings)
{
	uint64_t missing = aux_buffers_count_missing(&session->buffers, settings);
	char what[96];

	if (!missing)
		return;
	snprintf(what, sizeof(what),
		 "%" PRIu64 " bytes of trace that its AUX records announce are missing", missing);
	perf_damage_note(&session->records.damage, PERF_CUT_SHORT, NULL, session->file->size, what);
}

static void note_trigger(struct session *session, const struct perf_event *event,
			 struct trigger sample)
{
	enum { BREAKS_AT_INSTRUCTION = 4 };

	if (event->attr.type == PERF_TYPE_BREAKPOINT &&
	    event->attr.bp_type == BREAKS_AT_INSTRUCTION &&
	    (!session->trigger.time || sample.time < session->trigger.time))
		session->trigger = sample;
}

static void note_time(struct session *session, const struct trace_settings *settings,
		      const struct perf_record *record)
{
	time_window_widen(&session->record_times, record->id.time);
	if (record->type == PERF_RECORD_SAMPLE)
		note_trigger(session, record->event,
			     (struct trigger){ record->id.time, record->id.tid });
	/* Before there were switch records, samples of sched_switch were a trace's sideband. */
	if (record->type == PERF_RECORD_SAMPLE &&
	    !(settings && settings->switches == SWITCHES_BY_TRACEPOINT &&
	      record->event->attr.type == PERF_TYPE_TRACEPOINT))
		time_window_widen(&session->sample_times, record->id.time);
}

/* `settings` is NULL if there is no trace to gather. */
static bool read_records(struct session *session, const struct trace_settings *settings,
			 struct error *err)
{
	const struct perf_file *file = session->file;
	struct session_parts *parts = &session->parts;
	AUTO(destroy_reader)
	struct perf_reader *reader = perf_reader_create(file, PERF_TIME_ORDER, err);
	const struct perf_record *record;

	if (!reader)
		return false;
	if (!perf_sample_sums_init(&parts->sums, file))
		return error_no_memory(err);
	perf_reader_use_sums(reader, &parts->sums, PERF_ADD_TO_SUMS);
	while ((record = perf_reader_next(reader))) {
		losses_note(&parts->losses, record, &parts->quality);
		if (!machine_apply(session->machine, record, err))
			return false;
		if (settings && !aux_buffers_add(&session->buffers, file, settings, record))
			return error_no_memory(err);
		if (perf_time_is_real(record->id.time))
			note_time(session, settings, record);
	}
	map_for_each(sum, &parts->sums.sums) {
		session->record_times.last = MAX(session->record_times.last, sum->value.last);
		session->sample_times.last = MAX(session->sample_times.last, sum->value.last);
		note_trigger(session, &file->events.items[sum->key.event],
			     (struct trigger){ sum->value.first, sum->key.tid });
	}
	session->records = *perf_reader_summary(reader);
	if (settings)
		note_missing_trace(session, settings);
	return perf_reader_check(reader, err);
}

static bool open_bundled_images(struct session *session, struct error *err)
{
	const struct container *archive = &session->file->archive;
	struct bytes manifest =
		session->file->bundle
			? container_index_find(&archive->index, BUNDLE_MANIFEST)->bytes
			: (struct bytes){ 0 };

	session->images =
		image_store_create_for_bundle(session->options.images, archive, manifest, err);
	if (!session->images)
		return error_wrap(err, "is not a usable bundle");
	session->options.images = session->images;
	session->options.assumes_kernel |= image_store_offers_kernel(session->images);
	return true;
}

static bool borrow_images(struct session *session, struct error *err)
{
	session->images = image_store_create_for_recording(
		session->options.images, session->file->auxtrace_info.present, err);
	if (session->images)
		session->options.images = session->images;
	return session->images;
}

static bool read_recording(struct session *session, struct error *err)
{
	struct trace_settings settings;
	bool has_trace = trace_settings_read(session->file, &settings);

	if (session->options.ignores_time)
		settings.timed = false;
	if (!(session->file->archive.name ? open_bundled_images : borrow_images)(session, err))
		return false;
	if (!(session->machine = machine_create(session->file, session->options.images, err)))
		return false;
	if (session->options.assumes_kernel)
		machine_assume_kernel(session->machine);
	if (!read_records(session, has_trace ? &settings : NULL, err) ||
	    !machine_seal(session->machine, err))
		return false;
	return !has_trace ||
	       (session->trace = trace_create(session->file, &settings, &session->buffers,
					      session->machine, err));
}

static bool open_recording(struct session *session, struct error *err)
{
	const struct session_options *options = &session->options;

	session->file = options->contents.data
				? perf_file_open_memory(options->contents, options->path, err)
				: perf_file_open(options->path, err);
	if (!session->file)
		return false;
	return read_recording(session, err) || error_wrap(err, "%s", session->file->name);
}

struct session *session_open(const struct session_options *options, struct error *err)
{
	struct session *session = calloc(1, sizeof(*session));

	if (!session) {
		error_format_no_memory(err);
		return NULL;
	}
	session->options = *options;
	session->record_times = session->sample_times = NO_TIME_SPAN;

	bool is_open =
		options->image_list ? open_bare_stream(session, err) : open_recording(session, err);

	if (session_check(session, err) && is_open)
		return session;
	session_close(session);
	return NULL;
}

void session_close(struct session *session)
{
	if (!session)
		return;
	index_destroy(session->parts.index);
	perf_sample_sums_deinit(&session->parts.sums);
	trace_destroy(session->trace);
	aux_buffers_deinit(&session->buffers);
	machine_destroy(session->machine);
	image_store_destroy(session->images);
	mapped_file_deinit(&session->bare_stream);
	perf_file_destroy(session->file);
	free(session);
}

bool session_check(const struct session *session, struct error *err)
{
	return image_store_check(session_images(session), err);
}

void session_recover(struct session *session)
{
	if (session_check(session, &(struct error){ 0 }))
		return;
	index_destroy(TAKE(session->parts.index)); /* it points to blocks and functions */
	image_store_recover(session_images(session));
	if (session->trace)
		block_graph_clear(&session->trace->graph);
}

const struct session_options *session_options(const struct session *session)
{
	return &session->options;
}

const char *session_name(const struct session *session)
{
	return session->file ? session->file->name : session->options.path;
}

const struct perf_file *session_file(const struct session *session)
{
	return session->file;
}

const struct perf_read_summary *session_records(const struct session *session)
{
	return &session->records;
}

bool session_records_kernel(const struct session *session)
{
	const struct perf_file *file = session_file(session);

	if (!file)
		return true;
	vector_for_each(event, &file->events)
		if (!event->attr.exclude_kernel && !perf_event_is_dummy(event))
			return true;
	return false;
}

const struct machine *session_machine(const struct session *session)
{
	return session->machine;
}

struct image_store *session_images(const struct session *session)
{
	return session->options.images;
}

struct trace *session_trace(const struct session *session)
{
	return session->trace;
}

struct session_parts *session_parts(struct session *session)
{
	return &session->parts;
}

struct pool *session_pool(const struct session *session)
{
	return session->options.pool;
}

/* That of the trace and `others` together. */
static struct time_window span_with(const struct session *session, struct time_window others)
{
	const struct perf_file *file = session->file;
	struct time_window span = others;

	if (session->trace) {
		struct time_window traced = session->trace->time_span;

		span.first = MIN(span.first, traced.first);
		span.last = MAX(span.last, traced.last);
	} else if (file->features.last_sample_time) {
		span = (struct time_window){ file->features.first_sample_time,
					     file->features.last_sample_time };
	}
	return span.first <= span.last ? span : (struct time_window){ 0 };
}

struct trigger session_trigger(const struct session *session)
{
	const struct trace *trace = session->trace;

	return trace && trace->settings.snapshots && trace->settings.timed ? session->trigger
									   : (struct trigger){ 0 };
}

struct time_window session_span_with_sideband(const struct session *session)
{
	return span_with(session, session->record_times);
}

struct time_window session_time_span(const struct session *session)
{
	struct time_window span = span_with(session, session->sample_times);

	return span.last ? span : session_span_with_sideband(session);
}

void session_doubt_contradicted(struct session *session, const struct trace_quality *trace)
{
	vector_for_each(gap, &trace->gaps) {
		if (gap->cause != GAP_MISMATCH)
			continue;

		uint64_t time = gap->time ? gap->time : END_OF_TIME;
		struct task task = machine_task(session->machine, -1, gap->tid, time);
		const struct mapping *mapping =
			machine_find_mapping(session->machine, task.space, gap->ip, time);

		if (mapping)
			image_set_contradicted(mapping->image, true);
		session->has_doubts = true;
	}
}

void session_forget_doubts(struct session *session)
{
	size_t count;
	const struct mapping *const *mappings = machine_mappings(session->machine, &count);

	for (size_t i = 0; session->has_doubts && i < count; i++)
		image_set_contradicted(mappings[i]->image, false);
	session->has_doubts = false;
}
