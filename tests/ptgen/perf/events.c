#include "tests/ptgen/perf/events.h"

#include "tests/ptgen/perf/encode.h"
#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"

bool is_system_wide(const struct record_mode *mode)
{
	return mode->trace.traces_kernel || mode->lbr_depth;
}

/* With a workload and privileges, perf opens a third event for CPU-wide switches. */
enum event event_with_switches(const struct record_mode *mode)
{
	return mode->per_thread || mode->unprivileged || is_system_wide(mode) ? TRACKING_EVENT
									      : SWITCH_EVENT;
}

unsigned event_count(const struct record_mode *mode)
{
	return event_with_switches(mode) + 1;
}

uint64_t event_id(const struct record_mode *mode, enum event event, unsigned buffer)
{
	return 100 + event * mode->buffers + buffer;
}

const char *event_name(const struct record_mode *mode, enum event event)
{
	const struct trace_config *trace = &mode->trace;

	if (event != MAIN_EVENT)
		return "dummy:u";
	if (mode->lbr_depth)
		return "cycles:u";
	return format_string("intel_pt/%s%s%s/%s", trace->cyc ? "cyc" : "",
			     trace->cyc && trace->noretcomp ? "," : "",
			     trace->noretcomp ? "noretcomp" : "", trace->traces_kernel ? "" : "u");
}

static void describe_trace(struct perf_event_attr *attr, const struct record_mode *mode)
{
	const struct trace_config *trace = &mode->trace;

	attr->type = INTEL_PT_PMU;
	attr->config = CONFIG_PASS_THROUGH | CONFIG_MTC | CONFIG_TSC | CONFIG_BRANCH |
		       MTC_PERIOD << CONFIG_MTC_PERIOD_SHIFT |
		       trace->psb_period << CONFIG_PSB_PERIOD_SHIFT |
		       (trace->cyc ? CONFIG_CYC : 0) | (trace->noretcomp ? CONFIG_NORETCOMP : 0);
	attr->exclude_kernel = attr->exclude_hv = attr->enable_on_exec = !trace->traces_kernel;
	attr->disabled = attr->exclude_guest = 1;
	attr->aux_watermark = mode->snapshot ? 0 : mode->chunk_kib << 10;
}

static void describe_cycles(struct perf_event_attr *attr, const struct record_mode *mode)
{
	attr->type = PERF_TYPE_HARDWARE;
	attr->config = PERF_COUNT_HW_CPU_CYCLES;
	attr->sample_period = mode->sample_period;
	attr->sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
				   PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
				   PERF_SAMPLE_BRANCH_HW_INDEX;
	attr->disabled = attr->exclude_guest = 1;
}

void add_event_attr(struct text *out, const struct record_mode *mode, enum event event)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = ATTR_SIZE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_IDENTIFIER |
			       (mode->per_thread ? 0 : PERF_SAMPLE_TIME | PERF_SAMPLE_CPU),
		.read_format = PERF_FORMAT_ID,
		.inherit = !mode->per_thread,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.sample_id_all = 1,
		.context_switch = event == event_with_switches(mode) && !mode->no_switches,
	};

	if (event == MAIN_EVENT && mode->lbr_depth) {
		describe_cycles(&attr, mode);
	} else if (event == MAIN_EVENT) {
		describe_trace(&attr, mode);
	} else if (event == TRACKING_EVENT) {
		attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
		attr.disabled = attr.enable_on_exec = !is_system_wide(mode) && !mode->unprivileged;
	}
	text_add_bytes(out, &attr, ATTR_SIZE);
}

void add_event_ids(struct text *out, const struct record_mode *mode, enum event event)
{
	for (unsigned i = 0; i < mode->buffers; i++)
		add_u64(out, event_id(mode, event, i));
}
