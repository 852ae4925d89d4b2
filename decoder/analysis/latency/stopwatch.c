#include "decoder/analysis/latency/stopwatch.h"

enum { NOT_WANTED = 1 };

/* What a thread has been through so far. */
struct clocks {
	uint64_t off_cpu, gaps;
};

struct open_call {
	uint32_t number; /* NOT_WANTED, or 2 more than the index of its function */
	bool is_whole;	 /* its entry was seen */
	bool is_entry;	 /* it counts as a call, unlike the resumption of a coroutine */
	bool is_recorded, is_first;
	size_t first_part; /* its parts are those of the thread from here on */
	struct clocks at_entry;
	uint64_t earliest, instructions;
};

struct timed_thread {
	struct clocks clocks;
	VECTOR(struct open_call) calls;
	struct latency_parts parts;
	struct recorded_thread *recorded; /* NULL before its first call that has causes */
	size_t recorded_calls;		  /* among `calls` */
	uint64_t called;		  /* a bit for each function that has causes */
};

void stopwatch_deinit(struct stopwatch *watch)
{
	vector_for_each(thread, &watch->threads) {
		vector_deinit(&thread->calls);
		vector_deinit(&thread->parts);
	}
	vector_deinit(&watch->threads);
	vector_for_each(timed, &watch->functions) {
		durations_deinit(&timed->durations);
		examples_deinit(&timed->examples);
	}
	vector_deinit(&watch->functions);
	function_numbers_deinit(&watch->numbers);
	recorder_deinit(&watch->recorder);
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
	if (!vector_push(&watch->functions,
			 (struct timed_function){ { { function }, watch->options.measure },
						  { watch->measure_for_causes } }))
		return 0;
	return *number = (uint32_t)watch->functions.count + NOT_WANTED;
}

static struct timed_function *function_of(const struct stopwatch *watch, uint32_t number)
{
	return &watch->functions.items[number - NOT_WANTED - 1];
}

/* Adds to a part of the innermost open call, if anybody is going to ask. */
static bool add_part(const struct stopwatch *watch, struct timed_thread *thread,
		     enum part_kind kind, const struct function *callee, uint64_t ns)
{
	if (!ns || !watch->options.most_slow_calls || !thread->calls.count ||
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

	struct open_call *call = &thread->calls.items[thread->calls.count++];

	*call = (struct open_call){
		.number = number,
		.is_whole = event->frame.entry == ENTERED_BY_CALL,
		.is_entry = event->frame.entry != ENTERED_AGAIN,
		.first_part = thread->parts.count,
		.at_entry = thread->clocks,
		.earliest = event->frame.earliest,
		.instructions = event->frame.instructions,
	};
	if (number == NOT_WANTED || !stopwatch_has_examples(watch))
		return true;

	uint64_t bit = BIT(function_of(watch, number) - watch->functions.items);

	call->is_first = watch->sees_first_calls && !(thread->called & bit);
	thread->called |= bit;
	if (!call->is_whole)
		return true;
	if (!thread->recorded && !(thread->recorded = recorder_add_thread(&watch->recorder)))
		return false;
	call->is_recorded = true;
	thread->recorded_calls++;
	recorder_open(&watch->recorder, thread->recorded, event);
	return true;
}

static struct measured_call measure(const struct timed_thread *thread, const struct call_event *end)
{
	const struct open_call *call = vector_last(&thread->calls);

	return (struct measured_call){
		.start = end->since,
		.duration = end->time - end->since,
		.off_cpu = thread->clocks.off_cpu - call->at_entry.off_cpu,
		.instructions = end->frame.instructions - call->instructions,
		.window_start = call->earliest,
		.cpu_task = end->thread->cpu_task,
		.thread = end->thread->id.thread,
		.instructions_before = call->instructions,
		.is_first = call->is_first,
	};
}

/* Of the innermost open call. */
static NO_INLINE bool record(struct stopwatch *watch, struct timed_thread *thread,
			     const struct call_event *end)
{
	const struct open_call *call = vector_last(&thread->calls);
	struct timed_function *function = function_of(watch, call->number);
	struct durations *durations = &function->durations;
	struct slow_call timed = { measure(thread, end) };
	uint64_t self = call_measure(&timed.call, MEASURE_CPU);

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
	    !add_part(watch, thread, PART_OFF_CPU, NULL, timed.call.off_cpu))
		return false;
	timed.parts.count = thread->parts.count - call->first_part;
	timed.parts.items = timed.parts.count ? &thread->parts.items[call->first_part] : NULL;
	return durations_add(durations, &timed, watch->options.most_slow_calls) &&
	       (!call->is_recorded ||
		examples_add(&function->examples, &timed.call,
			     recorder_costs(thread->recorded, end), watch->functions.count));
}

static bool leave(struct stopwatch *watch, struct timed_thread *thread,
		  const struct call_event *event)
{
	const struct open_call *call = vector_last(&thread->calls);
	uint64_t on_cpu =
		event->time - event->since - thread->clocks.off_cpu + call->at_entry.off_cpu;

	if (call->number != NOT_WANTED && !record(watch, thread, event))
		return false;
	if (call->is_recorded) {
		thread->recorded_calls--;
		recorder_close(thread->recorded);
	}
	thread->parts.count = call->first_part;
	thread->calls.count--;
	return add_part(watch, thread, PART_OF_CALLEE, event->frame.function, on_cpu);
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

	if (watch->recorder.failed || !vector_extend_to(&watch->threads, number + 1))
		return error_no_memory(err);

	struct timed_thread *thread = &watch->threads.items[number];
	bool is_exit = event->kind == CALL_EVENT_LEAVE;

	/* The recorder hears of a call's entry and exit as a part of the calls around it. */
	if (!is_exit && thread->recorded_calls)
		recorder_take(&watch->recorder, thread->recorded, event);
	if (!follow(watch, thread, event))
		return error_no_memory(err);
	if (is_exit && thread->recorded_calls)
		recorder_take(&watch->recorder, thread->recorded, event);
	return true;
}

static void run(struct timeline_sink *sink, const struct timeline_thread *shown, uint64_t time,
		const uint32_t *steps, size_t count)
{
	struct stopwatch *watch = CONTAINER_OF(sink, struct stopwatch, sink);
	const struct timed_thread *thread =
		shown->number < watch->threads.count ? &watch->threads.items[shown->number] : NULL;

	if (thread && thread->recorded_calls && !watch->recorder.failed)
		recorder_run(&watch->recorder, thread->recorded, time, steps, count);
}

static bool count(struct timeline_sink *sink, const struct call_event *like, uint32_t calls,
		  struct error *err)
{
	struct stopwatch *watch = CONTAINER_OF(sink, struct stopwatch, sink);
	uint32_t number = number_of(watch, like);

	return number == NOT_WANTED ||
	       (number && durations_count(&function_of(watch, number)->durations,
					  like->time - like->since, calls)) ||
	       error_no_memory(err);
}

/* Without MTC and CYC packets, a call has either no time or that of thousands of others. */
static enum latency_measure measure_for_causes(const struct trace_settings *settings,
					       enum latency_measure wanted)
{
	return settings->has_cyc || trace_settings_resolution_ns(settings) ? wanted
									   : MEASURE_INSTRUCTIONS;
}

bool stopwatch_run(struct stopwatch *watch, struct query *query,
		   const struct latency_options *options, struct quality *quality,
		   struct error *err)
{
	const struct trace *trace = session_trace(query->session);
	bool needs_each = options->most_slow_calls || options->measure == MEASURE_INSTRUCTIONS;

	*watch = (struct stopwatch){
		.sink = { take, needs_each ? NULL : count,
			  .inlined = options->inlines ? INLINED_FILTERED : INLINED_NONE,
			  .run = options->most_slow_calls ? run : NULL },
		.filter = query->filter,
		.options = *options,
		.measure_for_causes = measure_for_causes(&trace->settings, options->measure),
		.sees_first_calls = !query->windows.count,
		.recorder.sites.graph = &trace->graph,
	};
	return timeline_replay(query, &watch->sink, quality, err) &&
	       (!watch->recorder.failed || error_no_memory(err));
}
