#include "decoder/analysis/info/explain.h"

#include <inttypes.h>

#include "decoder/analysis/info/trace_setup.h"

struct bit_words {
	uint64_t bits;
	const char *words;
};

static const struct bit_words sample_contents[] = {
	{ PERF_SAMPLE_IP, "address" },
	{ PERF_SAMPLE_TID, "task" },
	{ PERF_SAMPLE_TIME, "time" },
	{ PERF_SAMPLE_CPU, "CPU" },
	{ PERF_SAMPLE_PERIOD, "period" },
	{ PERF_SAMPLE_READ, "counter values" },
	{ PERF_SAMPLE_CALLCHAIN, "call chain" },
	{ PERF_SAMPLE_BRANCH_STACK, "branch stack" },
	{ PERF_SAMPLE_ADDR, "data address" },
	{ PERF_SAMPLE_PHYS_ADDR, "physical address" },
	{ PERF_SAMPLE_DATA_SRC, "data source" },
	{ PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "latency" },
	{ PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE, "page size" },
	{ PERF_SAMPLE_TRANSACTION, "transaction" },
	{ PERF_SAMPLE_REGS_USER, "user registers" },
	{ PERF_SAMPLE_REGS_INTR, "registers at the interrupt" },
	{ PERF_SAMPLE_STACK_USER, "user stack" },
	{ PERF_SAMPLE_CGROUP, "cgroup" },
	{ PERF_SAMPLE_RAW, "raw data" },
	{ PERF_SAMPLE_AUX, "the trace leading up to it" },
	{ 0 },
};

static const struct bit_words branch_kinds[] = {
	{ PERF_SAMPLE_BRANCH_CALL_STACK, "the calls that have not returned" },
	{ PERF_SAMPLE_BRANCH_ANY, "taken branches of any kind" },
	{ PERF_SAMPLE_BRANCH_ANY_CALL, "calls" },
	{ PERF_SAMPLE_BRANCH_CALL, "direct calls" },
	{ PERF_SAMPLE_BRANCH_IND_CALL, "indirect calls" },
	{ PERF_SAMPLE_BRANCH_ANY_RETURN, "returns" },
	{ PERF_SAMPLE_BRANCH_COND, "conditional branches" },
	{ PERF_SAMPLE_BRANCH_IND_JUMP, "indirect jumps" },
	{ PERF_SAMPLE_BRANCH_ABORT_TX, "transaction aborts" },
	{ 0 },
};

/* A line such as "samples hold: address, task", unless none of the bits is set. */
static void add_list(struct text *lines, const char *opening, const struct bit_words *table,
		     uint64_t bits)
{
	const char *separator = opening;

	for (; table->words; table++) {
		if (!(bits & table->bits))
			continue;
		text_printf(lines, "%s%s", separator, table->words);
		separator = ", ";
	}
	if (separator != opening)
		text_add_char(lines, '\n');
}

static bool takes_samples(const struct perf_file *file, const struct perf_event *event)
{
	return event->attr.sample_period && !perf_event_is_dummy(event) &&
	       !event_is_intel_pt(file, event);
}

static bool counts_time(const struct perf_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config <= 1;
}

static const char *generic_subject(const struct perf_attr *attr)
{
	static const char *const hardware[] = {
		"core cycles",
		"retired instructions",
		"cache references",
		"cache misses",
		"retired branches",
		"mispredicted branches",
		"bus cycles",
		"cycles stalled in the front end",
		"cycles stalled in the back end",
		"cycles at the nominal frequency",
	};
	static const char *const software[] = {
		"CPU time",
		"the task's CPU time",
		"page faults",
		"context switches",
		"CPU migrations",
		"minor page faults",
		"major page faults",
		"alignment faults",
		"emulation faults",
		NULL,
		"output of BPF programs",
		"cgroup switches",
	};
	/* On hybrid machines the high half names the PMU. */
	uint32_t number = (uint32_t)attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		return number < ARRAY_SIZE(hardware) ? hardware[number] : NULL;
	case PERF_TYPE_SOFTWARE:
		return number < ARRAY_SIZE(software) ? software[number] : NULL;
	case PERF_TYPE_TRACEPOINT:
		return "hits of a tracepoint";
	case PERF_TYPE_HW_CACHE:
		return bits_of(number, 23, 16) ? "misses in a cache" : "accesses to a cache";
	case PERF_TYPE_BREAKPOINT:
		return "hits of a breakpoint";
	default:
		return NULL;
	}
}

static const char *scope(const struct perf_attr *attr)
{
	if (attr->exclude_user)
		return attr->exclude_kernel ? "neither user space nor the kernel" : "the kernel";
	return attr->exclude_kernel ? "user space" : "user space and the kernel";
}

static void add_rate(struct text *lines, const struct perf_attr *attr)
{
	if (!attr->sample_period)
		text_add(lines, ", only counted");
	else if (attr->freq)
		text_printf(lines, ", sampled about %" PRIu64 " times a second",
			    attr->sample_period);
	else if (attr->sample_period == 1)
		text_add(lines, ", each one sampled");
	else
		text_printf(lines, ", sampled every %" PRIu64 "%s", attr->sample_period,
			    counts_time(attr) ? " ns" : "");
}

static void explain_subject(struct text *lines, const struct perf_file *file,
			    const struct perf_event *event)
{
	const struct perf_attr *attr = &event->attr;
	const char *subject = generic_subject(attr);

	if (perf_event_is_dummy(event)) {
		text_printf(lines, "counts nothing; it carries records of %s\n",
			    attr->context_switch ? "context switches" : "tasks and mappings");
		return;
	}
	if (event_is_intel_pt(file, event)) {
		text_printf(lines, "an Intel PT trace of %s\n", scope(attr));
		return;
	}
	if (perf_event_is_off_cpu(event)) {
		text_add(lines, "the time for which tasks waited off the CPU\n");
		return;
	}
	if (subject)
		text_add(lines, subject);
	else if (event->pmu)
		text_printf(lines, "event 0x%" PRIx64 " of the PMU %s", attr->config, event->pmu);
	else
		text_printf(lines, "event 0x%" PRIx64 " of PMU type %" PRIu32, attr->config,
			    attr->type);
	text_printf(lines, " in %s", scope(attr));
	add_rate(lines, attr);
	text_add_char(lines, '\n');
}

static void explain_precision(struct text *lines, const struct perf_file *file,
			      const struct perf_event *event)
{
	static const char *const skids[] = {
		[1] = "the address may be late by a constant skid",
		[2] = "an address without skid was asked for",
		[3] = "an address without skid was required",
	};

	if (event->attr.precise_ip && takes_samples(file, event))
		text_printf(lines, "precise: %s\n", skids[event->attr.precise_ip & 3]);
}

static void explain_samples(struct text *lines, const struct perf_file *file,
			    const struct perf_event *event)
{
	if (!takes_samples(file, event))
		return;
	add_list(lines, "samples hold: ", sample_contents, event->attr.sample_type);
	if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		add_list(lines, "the branch stack holds ", branch_kinds,
			 event->attr.branch_sample_type);
}

static void explain_trace_timing(struct text *lines, const struct perf_event *event)
{
	uint64_t threshold = trace_term_value(event, "cyc_thresh");

	text_printf(lines, "timing: %s", trace_term_value(event, "tsc") ? "TSC" : "no TSC");
	if (trace_term_value(event, "mtc"))
		text_printf(lines, ", MTC every %" PRIu64 " crystal clock ticks",
			    BIT(trace_term_value(event, "mtc_period")));
	else
		text_add(lines, ", no MTC");
	if (!trace_term_value(event, "cyc"))
		text_add(lines, ", no CYC");
	else if (threshold)
		text_printf(lines, ", CYC at least %" PRIu64 " cycles apart", BIT(threshold - 1));
	else
		text_add(lines, ", CYC as often as possible");
	text_add_char(lines, '\n');
}

static void explain_trace(struct text *lines, const struct perf_file *file,
			  const struct perf_event *event)
{
	if (!event_is_intel_pt(file, event))
		return;
	if (!trace_term_value(event, "branch"))
		text_add(lines, "no branches, so there is no control flow to decode");
	else if (trace_term_value(event, "notnt"))
		text_add(lines, "no conditional branches, so instructions cannot be counted");
	else
		text_printf(lines, "all branches, with returns %s",
			    trace_term_value(event, "noretcomp") ? "in full" : "compressed");
	text_printf(lines, "; a PSB every %" PRIu64 " KiB\n",
		    BIT(trace_term_value(event, "psb_period") + 1));
	explain_trace_timing(lines, event);
	if (trace_term_value(event, "ptw"))
		text_printf(lines, "PTWRITE values, %s their addresses\n",
			    trace_term_value(event, "fup_on_ptw") ? "with" : "without");
	if (trace_term_value(event, "pwr_evt"))
		text_add(lines, "power events\n");
	if (trace_term_value(event, "event"))
		text_add(lines, "Event Trace: interrupts, exceptions and VM exits\n");
}

/*
 * In the order of their lines. Each adds nothing for an event that is none of its business, so
 * knowledge of one more kind of hardware is one more row.
 */
static void (*const explainers[])(struct text *, const struct perf_file *,
				  const struct perf_event *) = {
	explain_subject,   explain_selection, explain_trace,
	explain_precision, explain_pebs,      explain_samples,
};

void explain_event(struct text *lines, const struct perf_file *file, const struct perf_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(explainers); i++)
		explainers[i](lines, file, event);
}

char *explain_next_line(struct text *lines, size_t *position)
{
	if (*position >= lines->length)
		return NULL;

	char *line = lines->data + *position;
	char *end = memchr(line, '\n', lines->length - *position);

	if (!end)
		return NULL;
	*end = '\0';
	*position += (size_t)(end - line) + 1;
	return line;
}
