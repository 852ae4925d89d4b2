#include "decoder/format/quality/empty_results.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/analysis/info/trace_setup.h"
#include "decoder/analysis/latency/latency.h"
#include "decoder/format/quality/missing_names.h"
#include "decoder/format/quality/problems.h"
#include "decoder/query/function_search.h"
#include "decoder/samples/source.h"

struct span_hint span_hint(const struct query *query)
{
	enum { SECOND = 1000000000 };
	struct time_window span = session_time_span(query->session);
	struct span_hint hint = { "" };

	if (query->windows.count)
		snprintf(hint.text, sizeof(hint.text),
			 "; the recording spans %" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64
			 ", or %s from +0",
			 span.first / SECOND, span.first % SECOND, span.last / SECOND,
			 span.last % SECOND, human_duration(span.last - span.first).text);
	return hint;
}

bool conclude_decoding(struct writer *out, const struct quality *quality, struct error *err)
{
	quality_warn(out, quality);
	if (!quality_trace_failed(quality))
		return true;
	quality_explain_failure(quality, err);
	if (quality->samples.samples && !out->take_quality)
		writer_warn(out, "%s", error_text(err).text);
	return quality->samples.samples;
}

void warn_if_no_calls(struct writer *out, const struct latency *latency)
{
	const struct query *query = latency->quality.query;

	if (latency->functions.count)
		return;
	writer_warn(out, "%s: %s%s", session_name(query->session),
		    filter_is_empty(query->filter) ? "the trace has no call of a known function"
						   : "no call passes the filters",
		    span_hint(query).text);
	warn_of_all_names(out, query);
}

bool conclude_empty_report(struct writer *out, const struct query *query, struct error *err)
{
	const struct trace *trace = session_trace(query->session);

	if (query->shard.count)
		return true;
	if (!filter_is_empty(query->filter)) {
		writer_warn(out, "%s: nothing passes the filters%s", session_name(query->session),
			    span_hint(query).text);
		warn_of_all_names(out, query);
		return true;
	}

	const char *hardware = trace ? NULL : trace_setup_of(session_file(query->session)).hardware;

	if (hardware) {
		error_format(err, ERROR_UNSUPPORTED,
			     "%s: its trace is from %s, which ptdecode does not decode",
			     session_name(query->session), hardware);
		return false;
	}
	error_format_sentence(
		err, ERROR_NO_DATA,
		trace && !trace->settings.has_branches
			? "the trace has no branches; 'ptdecode script' shows its events"
			: "no instructions or samples were recorded; 'ptdecode info' shows what was");
	return error_wrap(err, "%s", session_name(query->session));
}

static const char *advice_on_accesses(const struct memory_profile *profile)
{
	const struct perf_file *file = session_file(profile->quality.query->session);

	vector_for_each(event, &profile->events)
		if (event->other_samples && event_source(file, event->recorded) == SOURCE_IBS_OP)
			return "add -d -W, or -R, to perf record";
	return "record with 'perf mem record' or 'perf c2c record'";
}

bool conclude_memory_profile(struct writer *out, const struct memory_profile *profile,
			     struct error *err)
{
	const struct query *query = profile->quality.query;

	quality_warn(out, &profile->quality);
	if (profile->total.samples)
		return true;
	if (filter_is_empty(query->filter))
		return error_set(err, ERROR_NO_DATA, "%s: no sample is of a load or store; %s",
				 session_name(query->session), advice_on_accesses(profile));
	writer_warn(out, "%s: no load or store passes the filters%s", session_name(query->session),
		    span_hint(query).text);
	warn_of_all_names(out, query);
	return true;
}

bool conclude_subjects(struct writer *out, const struct subjects *subjects,
		       const struct query *query, struct error *err)
{
	const struct filter *filter = query->filter;
	const char *file = session_name(query->session);

	if (subjects->count)
		return true;
	if (filter->symbols.names.entries.count == 1 && !query->windows.count) {
		explain_missing_function(query, filter->symbols.names.entries.items[0].key, err);
		return error_wrap(err, "%s", file);
	}
	warn_of_all_names(out, query);
	if (!filter_is_empty(filter))
		return error_set(err, ERROR_NO_DATA, "%s: nothing passes the filters%s", file,
				 span_hint(query).text);
	return error_set(err, ERROR_NO_DATA,
			 "%s: no instructions or samples lie in a known binary; "
			 "'ptdecode info' shows what was recorded",
			 file);
}
