#include "decoder/analysis/timeline/one_call.h"

#include "base/cleanup.h"
#include "decoder/analysis/timeline/timeline.h"
#include "decoder/image/dwarf/inlined.h"

/* How badly a call fits. The second counts only if the first are equal. */
struct misfit {
	uint64_t first, second;
};

struct entry {
	uint64_t instructions, counted;
};

struct finder {
	struct timeline_sink sink;
	const struct call_description *wanted;
	const struct block_graph *graph;
	uint64_t counted; /* of the thread's instructions, those from the described time on */
	VECTOR(struct entry) entries; /* of the open calls of the function */
	struct misfit least;
	VECTOR(struct stretch) best; /* all that fit so */
};

static void finder_deinit(struct finder *finder)
{
	vector_deinit(&finder->entries);
	vector_deinit(&finder->best);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return MAX(a, b) - MIN(a, b);
}

static struct misfit misfit_of(const struct call_description *wanted, const struct entry *entry,
			       const struct call_event *exit)
{
	uint64_t length = exit->frame.instructions - entry->instructions;

	return (struct misfit){ wanted->is_by_entry
					? distance(entry->counted, wanted->entry)
					: add_saturating(distance(exit->since, wanted->time.first),
							 distance(exit->time, wanted->time.last)),
				wanted->instructions ? distance(length, wanted->instructions) : 0 };
}

static bool consider(struct finder *finder, const struct call_event *exit)
{
	const struct entry *entry = &finder->entries.items[--finder->entries.count];
	struct stretch call = { finder->wanted->thread, entry->instructions,
				exit->frame.instructions };
	struct misfit misfit = misfit_of(finder->wanted, entry, exit);
	int order = COMPARE(misfit.first, finder->least.first)
			    ?: COMPARE(misfit.second, finder->least.second);

	if (order > 0 || call.first == call.end ||
	    (finder->wanted->is_by_entry && !finder->counted))
		return true;
	if (order < 0)
		finder->best.count = 0;
	finder->least = misfit;
	return vector_push(&finder->best, call);
}

static bool take(struct timeline_sink *sink, const struct call_event *event, struct error *err)
{
	struct finder *finder = CONTAINER_OF(sink, struct finder, sink);

	if (event->thread->id.thread != finder->wanted->thread || event->kind > CALL_EVENT_LEAVE ||
	    event->frame.function != finder->wanted->function)
		return true;
	return (event->kind == CALL_EVENT_ENTER
			? vector_push(&finder->entries,
				      (struct entry){ event->frame.instructions, finder->counted })
			: consider(finder, event)) ||
	       error_no_memory(err);
}

static void count_steps(struct timeline_sink *sink, const struct timeline_thread *thread,
			uint64_t time, const uint32_t *steps, size_t count)
{
	struct finder *finder = CONTAINER_OF(sink, struct finder, sink);

	if (thread->id.thread != finder->wanted->thread || time < finder->wanted->time.first)
		return;
	for (size_t i = 0; i < count; i++)
		finder->counted +=
			finder->graph->blocks[step_block(step_itself(steps[i]))].insn_count;
}

static int callers_first(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return COMPARE(a->first, b->first) ?: COMPARE(b->end, a->end);
}

struct time_window call_description_window(const struct call_description *call,
					   const struct session *session)
{
	enum { LEAST_SLACK_NS = 100000 };
	const struct trace *trace = session_trace(session);
	uint64_t slack =
		MAX(LEAST_SLACK_NS, trace ? 2 * trace_settings_resolution_ns(&trace->settings) : 0);

	/* Another window would count other instructions before the entry. */
	if (call->is_by_entry)
		return call->time;
	return (struct time_window){ call->time.first - MIN(call->time.first, slack),
				     add_saturating(call->time.last, slack) };
}

bool query_keep_to_call(struct query *query, const struct call_description *call, struct error *err)
{
	const char *file = session_name(query->session);
	AUTO(quality_deinit) struct quality quality = { .query = query };
	AUTO(finder_deinit)
	struct finder finder = {
		{ take, .has_times_of_index = true, .run = call->is_by_entry ? count_steps : NULL,
		  .inlined = function_is_inlined(call->function) ? INLINED_ALL : INLINED_NONE },
		call,
		.least = { UINT64_MAX - 1 },
	};

	if (!query_wanted_trace(query))
		return error_set(err, ERROR_NO_DATA,
				 "%s: only a trace shows single calls; record with -e intel_pt//u",
				 file);
	finder.graph = &session_trace(query->session)->graph;
	if (!timeline_replay(query, &finder.sink, &quality, err))
		return false;
	if (call->earlier >= finder.best.count)
		return error_set(err, ERROR_NO_DATA, "%s: the thread makes no such call of '%s'",
				 file, function_name(call->function));
	vector_sort(&finder.best, callers_first);
	query->stretch = finder.best.items[call->earlier];
	return true;
}
