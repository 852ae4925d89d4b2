#include "decoder/format/script/sample_list.h"

#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/missing_names.h"
#include "decoder/format/quality/problems.h"

#define LAST_BRANCH_FIELDS (FIELD(BRSTACK) | FIELD(BRSTACKSYM) | FIELD(BRSTACKOFF))

bool sample_list_init(struct sample_list *list, struct query *query,
		      const struct script_options *options, struct error *err)
{
	const struct trace *trace = options->no_itrace ? NULL : session_trace(query->session);
	struct itrace itrace = options->itrace;

	*list = (struct sample_list){ options, query, .quality.query = query };
	if (options->max_stack)
		itrace.chain_size = (uint32_t)MIN(itrace.chain_size, options->max_stack);

	/* The kernel's retpolines enter a function by a return. */
	bool adds_returns = options->style.lists_last_calls && trace &&
			    trace->settings.traces_kernel && itrace.calls && !itrace.returns;

	itrace.returns |= adds_returns;
	if ((trace && !synth_config_init(&list->config, trace, &itrace, err)) ||
	    !style_init(&list->style, &options->style, query, trace ? &list->config : NULL, err))
		return false;
	list->style.hides_returns = adds_returns;
	list->config.wants_code = list->style.all_fields & (FIELD(INSN) | FIELD(DISASM)) ||
				  (options->style.json && list->style.all_fields & FIELD(INSNLEN));
	return true;
}

void sample_list_deinit(struct sample_list *list)
{
	quality_deinit(&list->quality);
	style_deinit(&list->style);
	synth_config_deinit(&list->config);
}

struct sample_request sample_list_request(const struct sample_list *list)
{
	const struct script_options *options = list->options;
	uint64_t fields = list->style.all_fields;
	bool shows_stacks =
		!options->style.hides_stacks && (fields & FIELD(IP) || options->style.json);

	return (struct sample_request){
		.recorded = {
			.stacks = shows_stacks ? options->stacks : STACKS_NONE,
			.stitch_lbr = options->stitch_lbr,
			.keeps_to_recorded_callers = !options->style.json,
			.max_stack = (uint32_t)MIN(options->max_stack, UINT32_MAX),
			.branches = options->style.json || fields & LAST_BRANCH_FIELDS,
		},
		.lists_all = true,
		.traced = {
			.config = list->style.config,
			.windows = &list->query->windows,
			.wants_depth = fields & FIELD(CALLINDENT),
			.wants_cycles = fields & FIELD(IPC),
		},
		.repairs_stacks = options->stacks == STACKS_REPAIRED,
	};
}

bool sample_list_shows_gap(const struct sample_list *list, const struct sample_gap *gap)
{
	const struct itrace *itrace = &list->options->itrace;

	return (itrace->errors || list->options->style.json) &&
	       !itrace_hides_gap(itrace, gap->gap.cause);
}

/* Why this recording cannot give what --itrace asks for, or NULL. */
static const char *itrace_warning(const struct sample_list *list)
{
	const struct synth_config *config = list->style.config;
	const struct script_options *options = list->options;
	const struct itrace *itrace = &options->itrace;

	if (!options->itrace_option || options->no_itrace)
		return NULL;
	if (!config)
		return "needs Intel PT, and there is none; record with -e intel_pt//u";
	if (!config->trace->settings.has_branches && (itrace->instructions || itrace->branches))
		return "needs branches, and the trace has none; record without branch=0";
	if (!config->trace->settings.has_tnt && (itrace->instructions || itrace->branches))
		return "shows only the addresses in packets; record without notnt for the rest";
	if (itrace->wants_log)
		return "writes no log for 'd'; 'ptdecode dump' lists the packets";
	return NULL;
}

static bool lacks_last_branches(const struct script_style *style)
{
	const struct synth_config *config = style->config;

	if (!(style->all_fields & LAST_BRANCH_FIELDS) ||
	    (config && config->itrace.last_branch_count))
		return false;
	vector_for_each(event, &style->events)
		if (event->event && event->event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			return false;
	return true;
}

static void explain(const struct sample_list *list, bool has_samples, struct writer *out)
{
	const struct query *query = list->query;
	const struct script_options *options = list->options;
	const char *name = session_name(query->session), *about_itrace = itrace_warning(list);
	uint64_t added = stack_quality_added_frames(&list->quality.sampled_stacks);

	quality_warn(out, &list->quality);
	if (added && !options->style.json)
		writer_warn(
			out,
			"%s: %s frame%s of these stacks had to be stitched or inferred; --json labels them",
			name, human_count(added).text, human_plural(added));
	if (lacks_last_branches(&list->style))
		writer_warn(out, "%s: no sample has last branches; %s", name,
			    list->style.config ? "add l to --itrace, as in --itrace=i1000il"
					       : "record with -b");
	if (about_itrace) {
		AUTO(sentence_deinit) struct sentence warning = { 0 };

		sentence_printf(&warning, "%s: %s ", name, options->itrace_option);
		sentence_add(&warning, about_itrace);
		writer_warn_sentence(out, &warning);
	}
	if (has_samples || shows_any_records(&options->records) ||
	    quality_trace_failed(&list->quality))
		return;
	if (!filter_is_empty(query->filter)) {
		writer_warn(out, "%s: nothing passes the filters%s", name, span_hint(query).text);
		warn_of_all_names(out, query);
	} else if (!about_itrace && !trace_counts_gaps(&list->quality.trace.total.counts)) {
		writer_warn(out,
			    "%s: no samples of the kinds asked for; 'ptdecode info' shows what "
			    "was recorded",
			    name);
	}
}

enum outcome sample_list_conclude(const struct sample_list *list, bool has_samples,
				  struct writer *out, struct error *err)
{
	explain(list, has_samples, out);
	if (!quality_trace_failed(&list->quality) || list->options->itrace.quickness)
		return OUTCOME_DONE;
	quality_explain_failure(&list->quality, err);
	return OUTCOME_UNDECODED;
}
