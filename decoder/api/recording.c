/* Opening and closing a recording. */
#include <stdio.h>

#include "decoder/api/api.h"

#define SETTING(field) offsetof(struct open_settings, field)

static const struct option_use open_options[] = {
	{ &input_group, SETTING(input), "input" },
	{ &search_group, SETTING(binaries) },
	{ &work_group, SETTING(work) },
	{ 0 },
};

uint32_t ptd_version(void)
{
	return PTD_VERSION;
}

SAME_VALUE(-PTD_ERR_NO_MEMORY, ERROR_NO_MEMORY);
SAME_VALUE(-PTD_ERR_CANCELLED, ERROR_CANCELLED);
SAME_VALUE(-PTD_ERR_SYSTEM, ERROR_SYSTEM);
SAME_VALUE(-PTD_ERR_BAD_INPUT, ERROR_BAD_INPUT);
SAME_VALUE(-PTD_ERR_UNSUPPORTED, ERROR_UNSUPPORTED);
SAME_VALUE(-PTD_ERR_ARGUMENT, ERROR_ARGUMENT);
SAME_VALUE(-PTD_ERR_NO_DATA, ERROR_NO_DATA);

int api_report(struct ptd_error *error, const struct error *err)
{
	int status = err ? -(int)err->code : PTD_OK;

	if (error) {
		error->code = status;
		snprintf(error->message, sizeof(error->message), "%s", err ? err->message : "");
		snprintf(error->hint, sizeof(error->hint), "%s", err ? err->hint : "");
	}
	return status;
}

bool api_set_option(const struct option_use *uses, void *settings, struct arena *strings,
		    struct ptd_option option, struct error *err)
{
	if (option.value && !(option.value = arena_strdup(strings, option.value)))
		return error_no_memory(err);
	return options_set(uses, settings, option.name, option.value, err);
}

static bool read_options(ptd_recording *recording, const char *path,
			 const struct ptd_option *options, struct error *err)
{
	struct open_settings *settings = &recording->settings;

	for (; options && options->name; options++)
		if (!api_set_option(open_options, settings, &recording->strings, *options, err))
			return false;
	if (!path && !settings->input.raw_pt)
		return error_set(err, ERROR_ARGUMENT, "no recording is named");
	if (path && !(path = arena_strdup(&recording->strings, path)))
		return error_no_memory(err);
	return (!path || option_add_string(&settings->input.files, path, err)) &&
	       options_finish(open_options, settings, err);
}

static bool open_session(ptd_recording *recording, struct error *err)
{
	const struct open_settings *settings = &recording->settings;
	struct session_options session;

	if (!session_options_init(&session, &settings->input, &settings->binaries, &settings->work,
				  err) ||
	    !(session.images = recording->images =
		      image_store_create(&settings->binaries.search, err)))
		return false;
	if (!(session.pool = recording->pool = pool_create(settings->work.jobs)))
		return error_no_memory(err);
	return (recording->session = session_open(&session, err)) &&
	       (ids_init(&recording->ids, recording->session) || error_no_memory(err));
}

static bool open_recording(const char *path, const struct ptd_option *options,
			   ptd_recording **recording, struct error *err)
{
	if (!recording)
		return error_set(err, ERROR_ARGUMENT, "there is no place for the recording");
	if (!(*recording = calloc(1, sizeof(**recording))))
		return error_no_memory(err);

	locale_t locale = (*recording)->locale = newlocale(LC_ALL_MASK, "C", NULL);

	if (!locale)
		error_format_no_memory(err);
	else if (IN_LOCALE(locale, read_options(*recording, path, options, err) &&
					   open_session(*recording, err)))
		return true;
	ptd_close(*recording);
	*recording = NULL;
	return false;
}

int ptd_open(const char *path, const struct ptd_option *options, ptd_recording **recording,
	     struct ptd_error *error)
{
	struct error err;

	return api_report(error, open_recording(path, options, recording, &err) ? NULL : &err);
}

void ptd_close(ptd_recording *recording)
{
	if (!recording)
		return;
	cpu_runs_deinit(&recording->runs);
	summary_deinit(&recording->summary);
	summary_deinit(&recording->inlined_summary);
	ids_deinit(&recording->ids);
	session_close(recording->session);
	pool_destroy(recording->pool);
	image_store_destroy(recording->images);
	options_deinit(open_options, &recording->settings);
	arena_deinit(&recording->strings);
	if (recording->locale)
		freelocale(recording->locale);
	free(recording);
}

int ptd_info(ptd_recording *recording, struct ptd_info *info, size_t size)
{
	if (!recording || !info || !api_is_size(size))
		return PTD_ERR_ARGUMENT;

	const struct session *session = recording->session;
	const struct trace *trace = session_trace(session);
	/* The records can have times though the trace has none, and then no window is taken. */
	struct time_window span = trace && !trace->settings.timed ? (struct time_window){ 0 }
								  : session_time_span(session);
	struct ptd_info found = {
		.name = session_name(session),
		.first_ns = span.first,
		.last_ns = span.last,
		.samples = session_records(session)->by_type[PERF_RECORD_SAMPLE],
		.event_count = recording->ids.recorded_events,
		.trigger_ns = session_trigger(session).time,
		.has_trace = trace != NULL,
	};

	api_copy(info, size, &found, sizeof(found));
	return PTD_OK;
}
