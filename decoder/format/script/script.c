#include "decoder/format/script/script.h"

#include "base/cleanup.h"
#include "decoder/analysis/timeline/thread_tails.h"
#include "decoder/format/human.h"
#include "decoder/format/privacy.h"
#include "decoder/format/quality/problems.h"
#include "decoder/format/script/parallel_printer.h"
#include "decoder/query/samples.h"

#define LAST_BRANCH_FIELDS (FIELD(BRSTACK) | FIELD(BRSTACKSYM) | FIELD(BRSTACKOFF))

struct script {
	const struct script_options *options;
	struct query *query;
	struct synth_config config;
	struct script_style style;
	struct parallel_printer *parallel;
	struct thread_tails tails;
	struct quality quality;
};

static void script_deinit(struct script *script)
{
	quality_deinit(&script->quality);
	thread_tails_deinit(&script->tails);
	parallel_printer_destroy(script->parallel);
	style_deinit(&script->style);
	synth_config_deinit(&script->config);
}

static bool is_shown(const void *style, const struct sample *sample)
{
	return style_shows(style, sample);
}

/* These fail only if the writer has, which its owner then sees: so they leave `err` alone. */

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
	struct script *script = context;

	style_note_sample(&script->style, sample, &script->quality);
	return parallel_printer_add_sample(script->parallel, sample);
}

static bool take_if_last(void *context, const struct sample *sample, struct error *err)
{
	struct script *script = context;

	return !sample->trace || !is_shown(&script->style, sample) ||
	       !thread_tails_hold(&script->tails, sample) || take_sample(script, sample, err);
}

static bool take_run_if_last(void *context, const struct sample_run *run, struct error *err)
{
	struct script *script = context;

	return thread_tails_pass_over(&script->tails, run) ||
	       sample_run_expand(script->style.config, run,
				 (struct sample_sink){ take_if_last, script }, err);
}

static bool take_run(void *script, const struct sample_run *run, struct error *err)
{
	return parallel_printer_add_run(((struct script *)script)->parallel, run);
}

static bool take_batch(void *script, const struct sample_batch *batch, struct error *err)
{
	return parallel_printer_add_batch(((struct script *)script)->parallel, batch);
}

static void take_path(void *script, struct path *path, struct time_index *time_index)
{
	parallel_printer_keep_path(((struct script *)script)->parallel, path, time_index);
}

static bool take_gap(void *context, const struct sample_gap *gap, struct error *err)
{
	struct script *script = context;
	const struct itrace *itrace = &script->options->itrace;

	if (script->options->last && !thread_tails_have_begun(&script->tails, gap->thread))
		return true;
	if ((!itrace->errors && !script->options->style.json) ||
	    itrace_hides_gap(itrace, gap->gap.cause))
		return true;
	parallel_printer_own(script->parallel)
		->dialect->add_gap(parallel_printer_text(script->parallel), gap);
	return parallel_printer_move_on(script->parallel);
}

static bool take_record(void *context, const struct perf_record *record, struct error *err)
{
	struct script *script = context;

	print_record(parallel_printer_own(script->parallel), &script->options->records, record,
		     parallel_printer_text(script->parallel));
	return parallel_printer_move_on(script->parallel);
}

static bool prepare(struct script *script, struct writer *out, struct error *err)
{
	const struct script_options *options = script->options;
	struct query *query = script->query;
	const struct trace *trace = options->no_itrace ? NULL : session_trace(query->session);
	struct itrace itrace = options->itrace;

	if (options->max_stack)
		itrace.chain_size = (uint32_t)MIN(itrace.chain_size, options->max_stack);
	if ((trace && !synth_config_init(&script->config, trace, &itrace, err)) ||
	    !style_init(&script->style, &options->style, query, trace ? &script->config : NULL,
			err))
		return false;
	script->config.wants_code =
		script->style.all_fields & (FIELD(INSN) | FIELD(DISASM)) ||
		(options->style.json && script->style.all_fields & FIELD(INSNLEN));
	if (options->style.json || script->style.all_fields & (FIELD(IREGS) | FIELD(UREGS)))
		privacy_protect_listing(out, session_file(query->session),
					session_options(query->session)->path);
	return (script->parallel = parallel_printer_create(&script->style,
							   session_pool(query->session), out, err));
}

/* Narrows the request to the end of each thread. */
static bool keep_to_thread_tails(struct script *script, struct sample_request *request,
				 struct error *err)
{
	struct query *query = script->query;

	if (!script->style.config)
		return error_set(err, ERROR_NO_DATA,
				 "%s: %s needs Intel PT; record with -e intel_pt//u",
				 session_name(query->session), script->options->itrace_option);
	request->traced.windows = &script->tails.windows;
	/* Whole stacks are worth the wait; indentation is not. */
	request->keeps_to_windows = !script->options->itrace.chains;
	request->sink = (struct trace_sink){ { take_if_last, script }, take_run_if_last, take_gap };
	return thread_tails_init(
		&script->tails, query, script->style.config,
		(struct sample_test){ is_shown, &script->style, script->style.filters_code },
		script->options->last, err);
}

static bool print_samples(struct script *script, struct error *err)
{
	const struct script_options *options = script->options;
	struct query *query = script->query;
	uint64_t fields = script->style.all_fields;
	bool shows_stacks =
		!options->style.hides_stacks && (fields & FIELD(IP) || options->style.json);
	struct sample_request request = {
		.recorded = {
			.stacks = shows_stacks ? options->stacks : STACKS_NONE,
			.stitch_lbr = options->stitch_lbr,
			.keeps_to_recorded_callers = !options->style.json,
			.max_stack = (uint32_t)MIN(options->max_stack, UINT32_MAX),
			.branches = options->style.json || fields & LAST_BRANCH_FIELDS,
		},
		.sink = { { take_sample, script }, take_run, take_gap, take_batch, take_path },
		.lists_all = true,
		.traced = {
			.config = script->style.config,
			.windows = &query->windows,
			.wants_depth = fields & FIELD(CALLINDENT),
			.wants_cycles = fields & FIELD(IPC),
		},
		.repairs_stacks = options->stacks == STACKS_REPAIRED,
		.take_record = shows_any_records(&options->records) ? take_record : NULL,
	};

	return (!options->last || keep_to_thread_tails(script, &request, err)) &&
	       query_samples(query, &request, &script->quality, err) &&
	       parallel_printer_finish(script->parallel);
}

/* What was asked for that this recording cannot give, or NULL. */
static const char *unmet_wish(const struct script *script)
{
	const struct synth_config *config = script->style.config;
	const struct script_options *options = script->options;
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

static void explain(const struct script *script, struct writer *out)
{
	const struct query *query = script->query;
	const struct script_options *options = script->options;
	const char *name = session_name(query->session), *wish = unmet_wish(script);
	uint64_t added = stack_quality_added_frames(&script->quality.sampled_stacks);

	quality_warn(out, &script->quality);
	if (added && !options->style.json)
		writer_warn(
			out,
			"%s: %s frame%s of these stacks had to be stitched or inferred; --json labels them",
			name, human_count(added).text, human_plural(added));
	if (lacks_last_branches(&script->style))
		writer_warn(out, "%s: no sample has last branches; %s", name,
			    script->style.config ? "add l to --itrace, as in --itrace=i1000il"
						 : "record with -b");
	if (wish)
		writer_warn(out, "%s: %s %s", name, options->itrace_option, wish);
	if (parallel_printer_count(script->parallel) || shows_any_records(&options->records) ||
	    quality_trace_failed(&script->quality))
		return;
	if (!filter_is_empty(query->filter))
		writer_warn(out, "%s: nothing passes the filters", name);
	else if (!wish && !trace_counts_gaps(&script->quality.trace.total.counts))
		writer_warn(out,
			    "%s: no samples of the kinds asked for; 'ptdecode info' shows what "
			    "was recorded",
			    name);
}

enum script_outcome script_write(struct query *query, const struct script_options *options,
				 struct writer *out, struct error *err)
{
	AUTO(script_deinit) struct script script = { options, query, .quality.query = query };
	const struct perf_file *file = session_file(query->session);

	if (!prepare(&script, out, err))
		return SCRIPT_FAILED;
	if (file && (options->header || options->header_only))
		print_header(file, &out->text);
	if (options->header_only)
		return SCRIPT_WRITTEN;
	if (options->style.json)
		text_add(&out->text, "{\"type\":\"header\",\"schema\":\"ptdecode.script/1\"}\n");
	if (!print_samples(&script, err))
		return SCRIPT_FAILED;
	explain(&script, out);
	if (!quality_trace_failed(&script.quality) || options->itrace.quickness)
		return SCRIPT_WRITTEN;
	quality_explain_failure(&script.quality, err);
	return SCRIPT_UNDECODED;
}
