#include "decoder/samples/source.h"

#include "decoder/samples/ibs.h"
#include "decoder/samples/pebs/pebs.h"

static bool is_software(const struct perf_file *file, const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE || event->attr.type == PERF_TYPE_BREAKPOINT;
}

static bool is_tracepoint(const struct perf_file *file, const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT ||
	       (event->pmu && (!strcmp(event->pmu, "kprobe") || !strcmp(event->pmu, "uprobe")));
}

static bool is_pt(const struct perf_file *file, const struct perf_event *event)
{
	return event->pmu && !strcmp(event->pmu, "intel_pt");
}

/* The first row that recognises an event decides. What none does is a plain counter. */
static const struct {
	enum sample_source source;
	bool (*recognises)(const struct perf_file *file, const struct perf_event *event);
} sources[] = {
	{ SOURCE_SOFTWARE, is_software },
	{ SOURCE_TRACEPOINT, is_tracepoint },
	{ SOURCE_PT, is_pt },
	{ SOURCE_IBS_OP, ibs_recognises_op },
	{ SOURCE_IBS_FETCH, ibs_recognises_fetch },
	{ SOURCE_PEBS, pebs_recognises },
};

enum sample_source event_source(const struct perf_file *file, const struct perf_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (sources[i].recognises(file, event))
			return sources[i].source;
	return SOURCE_COUNTER;
}

enum stack_method event_stack_method(const struct perf_event *event)
{
	const uint64_t for_unwinding = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	uint64_t fields = event->attr.sample_type;

	if ((fields & PERF_SAMPLE_BRANCH_STACK) &&
	    (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return STACK_METHOD_LBR;
	if (!perf_event_has_chains(event))
		return STACK_METHOD_NONE;
	return (fields & for_unwinding) == for_unwinding ? STACK_METHOD_DWARF : STACK_METHOD_CHAIN;
}
