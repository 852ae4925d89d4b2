/* Pairs the entries and exits of a timeline. */
#include "base/cleanup.h"
#include "decoder/analysis/latency/durations.h"
#include "decoder/analysis/timeline/timeline.h"

enum { NOT_WANTED = 1 };

/* What a thread has been through so far. */
struct clocks {
	uint64_t off_cpu, gaps;
};

struct open_call {
	uint32_t number;   /* NOT_WANTED, or 2 more than the index of its function */
	bool is_whole;	   /* its entry was seen */
	bool is_entry;	   /* it counts as a call, unlike the resumption of a coroutine */
	size_t first_part; /* its parts are those of the thread from here on */
	struct clocks at_entry;
	uint64_t earliest;
};

struct timed_thread {
	struct clocks clocks;
	VECTOR(struct open_call) calls;
	struct latency_parts parts;
};

DEFINE_U64_MAP(function_numbers, uint32_t);

struct stopwatch {
	struct timeline_sink sink;
	const struct filter *filter;
	size_t most_slow_calls;
	struct function_numbers numbers;
	VECTOR(struct durations) functions;
	VECTOR(struct timed_thread) threads;
};

static void stopwatch_deinit(struct stopwatch *watch)
{
	vector_for_each(thread, &watch->threads) {
		vector_deinit(&thread->calls);
		vector_deinit(&thread->parts);
	}
	vector_deinit(&watch->threads);
	vector_for_each(durations, &watch->functions) {
		durations_finish(durations);
		function_latency_deinit(&durations->result);
	}
	vector_deinit(&watch->functions);
	function_numbers_deinit(&watch->numbers);
}

/* 0 if memory ran out. */
static uint32_t number_of(struct stopwatch *watch, const struct call_event *event)
{
	if (event->frame.is_stub)
		return NOT_WANTED;

	const struct function *function = event->frame.function;
	uint32_t *number = function_numbers_insert(&watch->numbers, (uintptr_t)function);

	if (!number || *number)
		return number ? *number : 0;
	if (!function || function->kind == FUNCTION_UNKNOWN || function_part_suffix(function) ||
	    !filter_passes_function(watch->filter, function))
		return *number = NOT_WANTED;
	if (!vector_push(&watch->functions, (struct durations){ { function } }))
		return 0;
	return *number = (uint32_t)watch->functions.count + NOT_WANTED;
}

static struct durations *durations_of(const struct stopwatch *watch, uint32_t number)
{
	return &watch->functions.items[number - NOT_WANTED - 1];
}

/* Adds to a part of the innermost open call, if anybody is going to ask. */
static bool add_part(const struct stopwatch *watch, struct timed_thread *thread,
		     enum part_kind kind, const struct function *callee, uint64_t ns)
{
	if (!ns || !watch->most_slow_calls || !thread->calls.count ||
	    vector_last(&thread->calls)->number == NOT_WANTED)
		return true;
	for (size_t i = vector_last(&thread->calls)->first_part; i < thread->parts.count; i++) {
		struct latency_part *part = &thread->parts.items[i];

		if (part->kind == kind && part->callee == callee) {
			part->ns += ns;
			return true;
		}
	}
	return vector_push(&thread->parts, (struct latency_part){ kind, callee, ns });
}

static bool enter(struct stopwatch *watch, struct timed_thread *thread,
		  const struct call_event *event)
{
	uint32_t number =
		event->frame.entry == ENTERED_OTHERWISE ? NOT_WANTED : number_of(watch, event);

	if (!number || !vector_reserve(&thread->calls, 1))
		return false;
	thread->calls.items[thread->calls.count++] = (struct open_call){
		.number = number,
		.is_whole = event->frame.entry == ENTERED_BY_CALL,
		.is_entry = event->frame.entry != ENTERED_AGAIN,
		.first_part = thread->parts.count,
		.at_entry = thread->clocks,
		.earliest = event->frame.earliest,
	};
	return true;
}

/* `timed` is the innermost open call, without its parts. */
static bool record(struct stopwatch *watch, struct timed_thread *thread, struct slow_call *timed,
		   const struct call_event *end)
{
	const struct open_call *call = vector_last(&thread->calls);
	struct durations *durations = durations_of(watch, call->number);
	uint64_t self = timed->duration - timed->off_cpu;

	if (call->is_whole && thread->clocks.gaps != call->at_entry.gaps) {
		durations->result.across_gaps++;
		return true;
	}
	if (!call->is_whole || end->frame.exit > LEFT_BY_UNWINDING || end->frame.is_presumed) {
		durations->result.unfinished += call->is_entry;
		return true;
	}
	for (size_t i = call->first_part; i < thread->parts.count; i++)
		self -= MIN(self, thread->parts.items[i].ns);
	if (!add_part(watch, thread, PART_OF_SELF, NULL, self) ||
	    !add_part(watch, thread, PART_OFF_CPU, NULL, timed->off_cpu))
		return false;
	timed->parts.count = thread->parts.count - call->first_part;
	timed->parts.items = timed->parts.count ? &thread->parts.items[call->first_part] : NULL;
	return durations_add(durations, timed, watch->most_slow_calls);
}

static bool leave(struct stopwatch *watch, struct timed_thread *thread,
		  const struct call_event *event)
{
	const struct open_call *call = vector_last(&thread->calls);
	struct slow_call timed = { event->since, event->time - event->since,
				   thread->clocks.off_cpu - call->at_entry.off_cpu,
				   event->thread->cpu_task, call->earliest };

	if (call->number != NOT_WANTED && !record(watch, thread, &timed, event))
		return false;
	thread->parts.count = call->first_part;
	thread->calls.count--;
	return add_part(watch, thread, PART_OF_CALLEE, event->frame.function,
			timed.duration - timed.off_cpu);
}

static bool follow(struct stopwatch *watch, struct timed_thread *thread,
		   const struct call_event *event)
{
	uint64_t span = event->time - event->since;

	switch (event->kind) {
	case CALL_EVENT_ENTER:
		return enter(watch, thread, event);
	case CALL_EVENT_LEAVE:
		return leave(watch, thread, event);
	case CALL_EVENT_UNTRACED:
		return add_part(watch, thread, PART_UNTRACED, NULL, span);
	case CALL_EVENT_OFF_CPU:
		thread->clocks.off_cpu += span;
		return true;
	case CALL_EVENT_GAP:
		thread->clocks.gaps++;
		return true;
	default:
		return true;
	}
}

static bool take(struct timeline_sink *sink, const struct call_event *event, struct error *err)
{
	struct stopwatch *watch = CONTAINER_OF(sink, struct stopwatch, sink);
	uint32_t number = event->thread->number;

	return (vector_extend_to(&watch->threads, number + 1) &&
		follow(watch, &watch->threads.items[number], event)) ||
	       error_no_memory(err);
}

static bool count(struct timeline_sink *sink, const struct call_event *like, uint32_t calls,
		  struct error *err)
{
	struct stopwatch *watch = CONTAINER_OF(sink, struct stopwatch, sink);
	uint32_t number = number_of(watch, like);

	return number == NOT_WANTED ||
	       (number &&
		durations_count(durations_of(watch, number), like->time - like->since, calls)) ||
	       error_no_memory(err);
}

/* Until there are enough slow calls, even one that takes no time is among them. */
static bool wants_each(struct timeline_sink *sink, const struct call_event *like)
{
	struct stopwatch *watch = CONTAINER_OF(sink, struct stopwatch, sink);
	uint32_t number = number_of(watch, like);

	return number != NOT_WANTED &&
	       (!number ||
		durations_of(watch, number)->result.slowest.count < watch->most_slow_calls);
}

static int longest_first(const void *left, const void *right)
{
	const struct function_latency *a = left, *b = right;

	if (a->total != b->total)
		return COMPARE(b->total, a->total);
	return a->calls != b->calls ? COMPARE(b->calls, a->calls)
				    : latency_compare_functions(a->function, b->function);
}

static bool check_trace(const struct query *query, struct error *err)
{
	const char *name = session_name(query->session);

	if (!query_wanted_trace(query))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: latencies need an Intel PT trace of branches, and samples will not do; record with -e intel_pt//u",
			name);
	if (!trace_settings_clock(&session_trace(query->session)->settings))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: the trace has no times; record with -e intel_pt/cyc/u, and without --per-thread or tsc=0",
			name);
	return true;
}

bool latency_init(struct latency *latency, struct query *query, size_t most_slow_calls,
		  struct error *err)
{
	AUTO(stopwatch_deinit)
	struct stopwatch watch = { { take, count, most_slow_calls ? wants_each : NULL },
				   query->filter,
				   most_slow_calls };
	bool succeeded = true;

	*latency = (struct latency){ .quality.query = query };
	if (!check_trace(query, err) ||
	    !timeline_replay(query, &watch.sink, &latency->quality, err))
		return false;
	latency->has_cyc = session_trace(query->session)->settings.has_cyc;
	latency->allows_windows = session_trace(query->session)->settings.timed;
	if (!vector_reserve(&latency->functions, watch.functions.count))
		return error_no_memory(err);
	vector_for_each(durations, &watch.functions) {
		succeeded &= durations_finish(durations);
		latency->functions.items[latency->functions.count++] = durations->result;
	}
	watch.functions.count = 0;
	vector_sort(&latency->functions, longest_first);
	return succeeded || error_no_memory(err);
}

void latency_deinit(struct latency *latency)
{
	vector_for_each(function, &latency->functions)
		function_latency_deinit(function);
	vector_deinit(&latency->functions);
	quality_deinit(&latency->quality);
}
