#include "decoder/format/script/options.h"

#include "base/options/values.h"

static bool ask_for_samples(struct script_options *options, const char *option, const char *letters,
			    struct error *err)
{
	options->itrace_option = option;
	return itrace_parse(&options->itrace, letters, err);
}

static bool set_itrace(void *options, const char *letters, struct error *err)
{
	return ask_for_samples(options, "--itrace", letters ? letters : ITRACE_DEFAULT, err);
}

/* An option that stands for some letters of --itrace, some fields, and --ns. */
static bool use_preset(struct script_options *options, const char *option, const char *letters,
		       const char *fields, struct error *err)
{
	options->style.nanoseconds = true;
	return field_choices_add(&options->style.fields, fields, err) &&
	       ask_for_samples(options, option, letters, err);
}

static bool set_call_trace(void *field, const char *value, struct error *err)
{
	struct script_options *options = field;

	options->style.pads_binaries = true;
	return use_preset(options, "--call-trace", "cewp", "-ip,-addr,-event,-period,+callindent",
			  err);
}

static bool set_call_ret_trace(void *options, const char *value, struct error *err)
{
	return use_preset(options, "--call-ret-trace", "crewp",
			  "-ip,-addr,-event,-period,+callindent,+flags", err);
}

static bool set_insn_trace(void *options, const char *form, struct error *err)
{
	bool disassembles = form && strcmp(form, "disasm") == 0;

	if (form && !disassembles && strcmp(form, "raw") != 0)
		return error_set(err, ERROR_ARGUMENT, "'%s' is neither raw nor disasm", form);
	return use_preset(options, "--insn-trace", "i0nse",
			  disassembles ? "+disasm,-event,-period" : "+insn,-event,-period", err);
}

static bool set_last_calls(void *field, const char *count, struct error *err)
{
	struct script_options *options = field;

	options->style.pads_binaries = options->style.lists_last_calls = true;
	return option_set_positive(&options->last, count, err) &&
	       use_preset(options, "--last-calls", "ce", "-ip,-addr,-event,-period,+callindent",
			  err);
}

static bool set_last_insns(void *field, const char *count, struct error *err)
{
	struct script_options *options = field;

	return option_set_positive(&options->last, count, err) &&
	       use_preset(options, "--last-insns", "i0nse", "+disasm,-event,-period", err);
}

static bool add_fields(void *choices, const char *list, struct error *err)
{
	return field_choices_add(choices, list, err);
}

static bool set_stacks(void *field, const char *name, struct error *err)
{
	bool as_perf = strcmp(name, "perf") == 0;

	*(enum stack_style *)field = as_perf ? STACKS_PERF : STACKS_REPAIRED;
	return as_perf || strcmp(name, "repaired") == 0 ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is neither repaired nor perf", name);
}

static bool show_inlines(void *options, const char *value, struct error *err)
{
	((struct style_options *)options)->inlines = INLINES_ALWAYS;
	return true;
}

static bool hide_inlines(void *options, const char *value, struct error *err)
{
	((struct style_options *)options)->inlines = INLINES_NEVER;
	return true;
}

static bool refuse_plug_in(void *field, const char *value, struct error *err)
{
	return error_set(err, ERROR_ARGUMENT,
			 "ptdecode runs no scripts or plug-ins; pipe the samples into your "
			 "program with --json");
}

static bool refuse_xed(void *field, const char *value, struct error *err)
{
	return error_set(err, ERROR_ARGUMENT,
			 "ptdecode needs no xed; use --insn-trace=disasm or -F +disasm");
}

static bool check_last(const struct script_options *options, struct error *err)
{
	const struct itrace *itrace = &options->itrace;

	if (options->no_itrace || itrace->quickness)
		return error_set(err, ERROR_ARGUMENT,
				 "--last-calls and --last-insns need the trace decoded; "
				 "leave out --no-itrace and --itrace=q");
	if (itrace->instructions && itrace->branches)
		return error_set(err, ERROR_ARGUMENT,
				 "give --last-calls or --last-insns, and no other branches "
				 "or instructions with it");
	if (itrace->period > (itrace->period_unit == PERIOD_INSTRUCTIONS))
		return error_set(
			err, ERROR_ARGUMENT,
			"--last-insns shows every instruction; leave the period out of --itrace");
	if (itrace->branches && itrace->chains)
		return error_set(
			err, ERROR_ARGUMENT,
			"calls have no stacks; --last-insns 1 --itrace=g shows the last stack");
	return true;
}

static bool finish(void *values, struct error *err)
{
	struct script_options *options = values;

	if (options->style.json && shows_any_records(&options->records))
		return error_set(err, ERROR_ARGUMENT,
				 "--json shows only samples and gaps; 'ptdecode dump --json' "
				 "shows the records");
	if (options->style.json && (options->header || options->header_only))
		return error_set(err, ERROR_ARGUMENT,
				 "--json has no header; 'ptdecode info --json' has its facts");
	if (options->last && !check_last(options, err))
		return false;
	if (!options->stacks)
		options->stacks = STACKS_REPAIRED;
	options->style.lists_thread_tails = options->last;
	options->style.repairs_stacks = options->stacks == STACKS_REPAIRED;
	return options->itrace_option || itrace_parse(&options->itrace, ITRACE_DEFAULT, err);
}

#define OPTION(field) offsetof(struct script_options, field)

static const struct option_row itrace_rows[] = {
	{ "itrace", 0, "[=LETTERS]", set_itrace, 0,
	  "the samples to make of Intel PT (" ITRACE_DEFAULT ")" },
	{ "no-itrace", 0, NULL, option_set_true, OPTION(no_itrace), "do not decode the trace" },
	{ 0 },
};

static const struct option_row trace_rows[] = {
	{ "call-trace", 0, NULL, set_call_trace, 0, "calls, indented by their depth" },
	{ "call-ret-trace", 0, NULL, set_call_ret_trace, 0, "calls and returns, likewise" },
	{ "insn-trace", 0, "[=disasm]", set_insn_trace, 0,
	  "every instruction, with its bytes or text" },
	{ "last-calls", 0, "N", set_last_calls, 0, "the last N calls of each thread" },
	{ "last-insns", 0, "N", set_last_insns, 0, "the last N instructions of each thread" },
	{ "dlfilter", 0, "FILE", refuse_plug_in },
	{ "dlarg", 0, "ARGUMENT", refuse_plug_in },
	{ "script", 's', "FILE", refuse_plug_in },
	{ "gen-script", 'g', "LANGUAGE", refuse_plug_in },
	{ "xed", 0, NULL, refuse_xed },
	{ 0 },
};

static const struct option_row output_rows[] = {
	{ "fields", 'F', "FIELDS", add_fields, OPTION(style.fields),
	  "such as tid,ip,sym or +pid,-dso or sw:comm" },
	{ "json", 0, NULL, option_set_true, OPTION(style.json), "print JSON Lines" },
	{ "ns", 0, NULL, option_set_true, OPTION(style.nanoseconds), "times with nine decimals" },
	{ "hide-call-graph", 'G', NULL, option_set_true, OPTION(style.hides_stacks),
	  "leave out call stacks" },
	{ "max-stack", 0, "N", option_set_positive, OPTION(max_stack), "at most N frames in each" },
	{ "stacks", 0, "STYLE", set_stacks, OPTION(stacks), "repaired (the default), or perf" },
	{ "stitch-lbr", 0, NULL, option_set_true, OPTION(stitch_lbr),
	  "lengthen LBR call stacks as perf does" },
	{ "inline", 0, NULL, show_inlines, OPTION(style), "show inlined functions in all stacks" },
	{ "no-inline", 0, NULL, hide_inlines, OPTION(style), "or in none" },
	{ "full-source-path", 0, NULL, option_set_true, OPTION(style.full_source_paths),
	  "whole paths in the field srcline" },
	{ "show-mmap-events", 0, NULL, option_set_true, OPTION(records.maps), "show new mappings" },
	{ "show-task-events", 0, NULL, option_set_true, OPTION(records.tasks),
	  "show forks, new names and exits" },
	{ "show-switch-events", 0, NULL, option_set_true, OPTION(records.switches),
	  "show context switches" },
	{ "show-lost-events", 0, NULL, option_set_true, OPTION(records.losses),
	  "show where records were lost" },
	{ "header", 0, NULL, option_set_true, OPTION(header), "begin with what was recorded" },
	{ "header-only", 0, NULL, option_set_true, OPTION(header_only), "print only that" },
	{ "force", 'f', NULL, option_ignore },
	{ 0 },
};

const struct option_group itrace_group = { "Trace", itrace_rows, .finish = finish };
const struct option_group script_trace_group = { "Trace", trace_rows };
const struct option_group script_output_group = { "Options", output_rows };
