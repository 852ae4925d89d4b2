#include "decoder/samples/sample.h"

static const struct {
	const char *name, *cure;
} cuts[STACK_CUT_COUNT] = {
	[STACK_NOT_CUT] = { "none", "" },
	[STACK_CUT_BY_OPTION] = { "max_stack", "raise --max-stack" },
	[STACK_CUT_BY_KERNEL_LIMIT] = { "kernel_limit",
					"record with a higher sysctl kernel.perf_event_max_stack" },
	[STACK_CUT_NO_FRAME_POINTER] = { "no_frame_pointer",
					 "record with --call-graph dwarf, or build with "
					 "-fno-omit-frame-pointer" },
	[STACK_CUT_NO_USER_PART] = { "no_user_part", "record with --call-graph fp, not fp,defer" },
	[STACK_CUT_LBR_DEPTH] = { "lbr_depth", "record with --call-graph dwarf or fp" },
	[STACK_CUT_LBR_WIPED] = { "lbr_wiped",
				  "record a command or -p PID in place of -a or -C, or on Linux "
				  "6.15 or later" },
	[STACK_CUT_COPY_SIZE] = { "copy_size", "record with --call-graph dwarf,65528" },
	[STACK_CUT_NO_UNWIND_RULES] = { "no_unwind_rules",
					"pass the binaries with --symfs or --binary, have a JIT "
					"compiler write rules (python -Xperf_jit), or record with "
					"--call-graph fp" },
};

const char *sample_source_name(enum sample_source source)
{
	static const char *const names[SOURCE_COUNT] = {
		[SOURCE_PT] = "pt",
		[SOURCE_PEBS] = "pebs",
		[SOURCE_IBS_OP] = "ibs_op",
		[SOURCE_IBS_FETCH] = "ibs_fetch",
		[SOURCE_COUNTER] = "counter",
		[SOURCE_SOFTWARE] = "software",
		[SOURCE_TRACEPOINT] = "tracepoint",
	};

	return names[source];
}

const char *frame_origin_name(enum frame_origin origin)
{
	static const char *const names[FRAME_ORIGIN_COUNT] = {
		[FRAME_RECORDED] = "recorded", [FRAME_TRACED] = "traced",
		[FRAME_UNWOUND] = "unwound",   [FRAME_STITCHED] = "stitched",
		[FRAME_INFERRED] = "inferred",
	};

	return names[origin];
}

const char *counter_repair_name(enum counter_repair repair)
{
	static const char *const names[] = {
		[REPAIR_NONE] = "none",
		[REPAIR_EXACT] = "exact",
		[REPAIR_LOWER_BOUND] = "lower_bound",
	};

	return names[repair];
}

const char *stack_cut_name(enum stack_cut cut)
{
	return cuts[cut].name;
}

const char *stack_cut_cure(enum stack_cut cut)
{
	return cuts[cut].cure;
}

const char *traced_kind_name(enum traced_kind kind)
{
	static const char *const names[TRACED_KIND_COUNT] = {
		[TRACED_BRANCH] = "branch",
		[TRACED_INSTRUCTION] = "instruction",
		[TRACED_TRANSACTION] = "transaction",
		[TRACED_PTWRITE] = "ptwrite",
		[TRACED_CBR] = "cbr",
		[TRACED_PSB] = "psb",
		[TRACED_MWAIT] = "mwait",
		[TRACED_PWRE] = "pwre",
		[TRACED_EXSTOP] = "exstop",
		[TRACED_PWRX] = "pwrx",
		[TRACED_EVENT] = "evt",
		[TRACED_INTERRUPT_FLAG] = "iflag",
	};

	return names[kind];
}
