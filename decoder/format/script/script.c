#include "decoder/format/script/script.h"

#include "base/cleanup.h"
#include "decoder/analysis/timeline/thread_tails.h"
#include "decoder/format/privacy.h"
#include "decoder/format/script/parallel_printer.h"
#include "decoder/format/script/sample_list.h"

struct script {
	struct sample_list list;
	struct parallel_printer *parallel;
	struct thread_tails tails;
};

static void script_deinit(struct script *script)
{
	thread_tails_deinit(&script->tails);
	parallel_printer_destroy(script->parallel);
	sample_list_deinit(&script->list);
}

static bool is_shown(const void *style, const struct sample *sample)
{
	return style_shows(style, sample);
}

/* These fail only if the writer has, which its owner then sees: so they leave `err` alone. */

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
	struct script *script = context;

	style_note_sample(&script->list.style, sample, &script->list.quality);
	return parallel_printer_add_sample(script->parallel, sample);
}

static bool take_if_last(void *context, const struct sample *sample, struct error *err)
{
	struct script *script = context;

	if (!sample->trace || !is_shown(&script->list.style, sample))
		return true;

	/* One that did not complete is not among the N. */
	bool is_last = is_interrupted_instruction(sample)
			       ? thread_tails_have_begun(&script->tails,
							 thread_number(sample->task, sample->cpu))
			       : thread_tails_hold(&script->tails, sample);

	return !is_last || take_sample(script, sample, err);
}

static bool take_run_if_last(void *context, const struct sample_run *run, struct error *err)
{
	struct script *script = context;

	return thread_tails_pass_over(&script->tails, run) ||
	       sample_run_expand(script->list.style.config, run,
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

	if (script->list.options->last && !thread_tails_have_begun(&script->tails, gap->thread))
		return true;
	if (!sample_list_shows_gap(&script->list, gap))
		return true;
	parallel_printer_own(script->parallel)
		->dialect->add_gap(parallel_printer_text(script->parallel), gap);
	return parallel_printer_move_on(script->parallel);
}

static bool take_record(void *context, const struct perf_record *record, struct error *err)
{
	struct script *script = context;

	print_record(parallel_printer_own(script->parallel), &script->list.options->records, record,
		     parallel_printer_text(script->parallel));
	return parallel_printer_move_on(script->parallel);
}

static bool prepare(struct script *script, struct writer *out, struct error *err)
{
	const struct script_options *options = script->list.options;
	struct query *query = script->list.query;

	script->list.config.wants_interrupted = options->last;
	script->list.config.takes_null_for_gap = !options->last && !options->style.json;
	if (options->style.json || script->list.style.all_fields & (FIELD(IREGS) | FIELD(UREGS)))
		privacy_protect_listing(out, session_file(query->session),
					session_options(query->session)->path);
	return (script->parallel = parallel_printer_create(&script->list.style,
							   session_pool(query->session), out, err));
}

/* Narrows the request to the end of each thread. */
static bool keep_to_thread_tails(struct script *script, struct sample_request *request,
				 struct error *err)
{
	struct query *query = script->list.query;

	if (!script->list.style.config)
		return error_set(err, ERROR_NO_DATA,
				 "%s: %s needs Intel PT; record with -e intel_pt//u",
				 session_name(query->session), script->list.options->itrace_option);
	request->traced.windows = &script->tails.windows;
	/* Whole stacks are worth the wait; indentation is not. */
	request->keeps_to_windows = !script->list.options->itrace.chains;
	request->sink = (struct trace_sink){ { take_if_last, script }, take_run_if_last, take_gap };
	return thread_tails_init(&script->tails, query, script->list.style.config,
				 (struct sample_test){ is_shown, &script->list.style,
						       script->list.style.filters_code },
				 script->list.options->last, err);
}

static bool print_samples(struct script *script, struct error *err)
{
	const struct script_options *options = script->list.options;
	struct query *query = script->list.query;
	struct sample_request request = sample_list_request(&script->list);

	request.sink = (struct trace_sink){
		{ take_sample, script }, take_run, take_gap, take_batch, take_path
	};
	request.take_record = shows_any_records(&options->records) ? take_record : NULL;
	return (!options->last || keep_to_thread_tails(script, &request, err)) &&
	       query_samples(query, &request, &script->list.quality, err) &&
	       parallel_printer_finish(script->parallel);
}

enum outcome script_write(struct query *query, const struct script_options *options,
			  struct writer *out, struct error *err)
{
	AUTO(script_deinit) struct script script = { 0 };
	const struct perf_file *file = session_file(query->session);

	if (!sample_list_init(&script.list, query, options, err) || !prepare(&script, out, err))
		return OUTCOME_FAILED;
	if (file && (options->header || options->header_only))
		print_header(file, &out->text);
	if (options->header_only)
		return OUTCOME_DONE;
	if (options->style.json)
		text_add(&out->text, "{\"type\":\"header\",\"schema\":\"ptdecode.script/1\"}\n");
	if (!print_samples(&script, err))
		return OUTCOME_FAILED;
	return sample_list_conclude(&script.list, parallel_printer_count(script.parallel), out,
				    err);
}
