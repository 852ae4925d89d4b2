#include "decoder/format/check/verdict.h"

#include "base/format/human.h"
#include "decoder/analysis/info/trace_events.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/problems.h"
#include "decoder/query/samples.h"

enum { MOST_NAMED_BINARIES = 5 };

const char *binary_state_name(const struct binary_use *use)
{
	enum image_status status = image_origin(use->image)->status;

	if (use->mismatch == MISMATCH_TRACE || status == IMAGE_DIFFERENT)
		return "different";
	if (binary_use_is_unmet(use))
		return "missing";
	if (use->mismatch)
		return "uncertain";
	return image_is_unverified(use->image) ? "unverifiable" : "found";
}

static struct text *add_finding(struct verdict *verdict, const char *name, bool passed)
{
	struct finding *finding = &verdict->findings[verdict->finding_count++];

	*finding = (struct finding){ name, passed };
	verdict->passed &= passed;
	return &finding->text;
}

static void judge_content(struct verdict *verdict)
{
	const struct quality *quality = &verdict->profile.quality;
	uint64_t instructions = trace_counts_instructions(&quality->trace.total.counts);
	uint64_t samples = quality->samples.samples;

	if (verdict->trace_events)
		text_printf(add_finding(verdict, "content", true),
			    "%s trace event%s and %s sample%s",
			    human_count(verdict->trace_events).text,
			    human_plural(verdict->trace_events), human_count(samples).text,
			    human_plural(samples));
	else if (quality_trace_failed(quality))
		text_add(add_finding(verdict, "content", false),
			 "no instruction of the trace could be decoded");
	else if (!filter_is_empty(quality->query->filter) && !profile_has_rows(&verdict->profile))
		text_printf(add_finding(verdict, "content", false), "nothing passes the filters%s",
			    span_hint(quality->query).text);
	else
		text_printf(add_finding(verdict, "content", instructions || samples),
			    "%s instruction%s and %s sample%s", human_count(instructions).text,
			    human_plural(instructions), human_count(samples).text,
			    human_plural(samples));
}

static void judge_decoded(struct verdict *verdict, double least)
{
	const struct trace_counts *counts = &verdict->profile.quality.trace.total.counts;
	uint64_t decoded = quality_decoded_bytes(counts);

	if (counts->trace_bytes)
		text_printf(
			add_finding(verdict, "decoded",
				    (double)decoded * 100 >= least * (double)counts->trace_bytes),
			"%s of the trace; --min-decoded is %g",
			human_percent(decoded, counts->trace_bytes).text, least);
}

static void judge_losses(struct verdict *verdict, uint64_t most)
{
	const struct quality *quality = &verdict->profile.quality;
	const struct perf_read_summary *records = session_records(quality->query->session);
	const struct trace *trace = session_trace(quality->query->session);
	const uint64_t *gaps = quality->trace.total.counts.gaps;
	const struct {
		uint64_t count;
		const char *noun;
	} losses[] = {
		{ gaps[GAP_OVERFLOW], "overflow" },
		{ gaps[GAP_LOST_DATA], "lost trace buffer" },
		{ trace ? trace->partial_buffers : 0, "partial buffer" },
		{ quality->trace.total.counts.guessed_tasks, "guessed task" },
		{ quality->samples.lost_records, "lost record" },
		{ quality->samples.lost_samples, "lost sample" },
		{ quality->samples.unmapped_samples, "unmapped sample" },
		{ quality_damaged_records(quality) + quality->samples.unparsable_samples,
		  "damaged record" },
		{ machine_doubts(session_machine(quality->query->session))->cut_jitdumps,
		  "partial jitdump" },
		{ records->damage.kind != PERF_INTACT, "partial file" },
	};
	uint64_t total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		total = add_saturating(total, losses[i].count);

	struct text *detail = add_finding(verdict, "losses", total <= most);

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		if (losses[i].count)
			text_printf(detail, "%s%s %s%s", detail->length ? ", " : "",
				    human_count(losses[i].count).text, losses[i].noun,
				    human_plural(losses[i].count));
	text_printf(detail, "%s; --max-gaps is %s", total ? "" : "none", human_count(most).text);
}

static void judge_stacks(struct verdict *verdict, double most)
{
	const struct stack_quality *stacks = &verdict->profile.quality.sampled_stacks;
	uint64_t cut = stack_quality_cut_short(stacks);

	if (stacks->count)
		text_printf(add_finding(verdict, "stacks",
					(double)cut * 100 <= most * (double)stacks->count),
			    "%s cut short; --max-cut-stacks is %g",
			    human_percent(cut, stacks->count).text, most);
}

static void judge_binaries(struct verdict *verdict)
{
	size_t wrong = 0, unverified = 0, named = 0;

	vector_for_each(use, &verdict->binaries) {
		wrong += binary_use_is_wrong(use);
		unverified += image_is_unverified(use->image);
	}

	struct text *detail = add_finding(verdict, "binaries", !wrong);

	vector_for_each(use, &verdict->binaries)
		if (binary_use_is_wrong(use) && named < MOST_NAMED_BINARIES)
			text_printf(detail, "%s%s is %s", named++ ? ", " : "",
				    image_short_name(use->image),
				    use->has_hole && image_origin(use->image)->has_code
					    ? "missing some code that ran"
					    : binary_state_name(use));
	if (wrong > named)
		text_printf(detail, ", and %zu more", wrong - named);
	if (!wrong)
		text_printf(detail, "%zu found", verdict->binaries.count);
	if (!wrong && unverified)
		text_printf(detail, ", %zu of them unverifiable", unverified);
}

static bool note_stack(void *context, const struct sample *sample, struct error *err)
{
	struct quality *quality = context;

	binary_uses_note_callers(&quality->binaries, sample, quality->query->filter);
	quality_note_stack(quality, sample);
	return true;
}

/* A flat profile does not look at stacks. */
static bool examine_stacks(struct query *query, struct quality *quality, struct error *err)
{
	const struct sampler_options options = { .stacks = STACKS_REPAIRED };

	return !query_has_stacks(query) ||
	       query_samples(query,
			     &(struct sample_request){ options, { { note_stack, quality } } },
			     quality, err);
}

bool verdict_init(struct verdict *verdict, struct query *query, const struct limits *limits,
		  bool is_strict, struct error *err)
{
	static const struct sort_order by_binary = { { SORT_DSO }, 1 };

	*verdict = (struct verdict){ .passed = true };
	if (!profile_init(&verdict->profile, query, &by_binary, err) ||
	    !examine_stacks(query, &verdict->profile.quality, err))
		return false;
	if (query_traces_only_events(query) &&
	    !trace_events_count(query, &verdict->profile.quality, &verdict->trace_events, err))
		return false;
	if (!quality_list_binaries(&verdict->profile.quality, &verdict->binaries))
		return error_no_memory(err);

	problems_add_all(&verdict->problems, &verdict->profile.quality);
	if (quality_trace_failed(&verdict->profile.quality) && !verdict->trace_events)
		problems_add_failure(&verdict->problems, &verdict->profile.quality);

	judge_content(verdict);
	judge_decoded(verdict, limits->min_decoded);
	judge_losses(verdict, limits->max_gaps);
	judge_stacks(verdict, limits->max_cut_stacks);
	judge_binaries(verdict);
	if (is_strict)
		text_add(add_finding(verdict, "strict", !verdict->problems.is_incomplete),
			 verdict->problems.is_incomplete ? "something is missing"
							 : "nothing is missing");
	for (size_t i = 0; i < verdict->finding_count; i++) {
		struct finding *finding = &verdict->findings[i];

		finding->detail = text_string(&finding->text);
		if (finding->text.failed)
			return error_no_memory(err);
	}
	return !verdict->problems.failed || error_no_memory(err);
}

void verdict_deinit(struct verdict *verdict)
{
	for (size_t i = 0; i < verdict->finding_count; i++)
		text_deinit(&verdict->findings[i].text);
	problems_deinit(&verdict->problems);
	vector_deinit(&verdict->binaries);
	profile_deinit(&verdict->profile);
}
