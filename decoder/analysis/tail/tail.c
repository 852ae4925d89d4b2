#include "decoder/analysis/tail/tail.h"

#include <stdio.h>

#include "arch/x86/disassemble.h"
#include "base/cleanup.h"
#include "decoder/analysis/tail/frames.h"
#include "decoder/analysis/tail/instructions.h"
#include "decoder/analysis/tail/lines.h"
#include "decoder/analysis/tail/reasons.h"

struct judged_ends {
	VECTOR_OF(struct judged_end);
};

static void judged_ends_deinit(struct judged_ends *ends)
{
	vector_deinit(ends);
}

static int by_process(const void *left, const void *right)
{
	const struct thread_id *a = &((const struct judged_end *)left)->end.id;
	const struct thread_id *b = &((const struct judged_end *)right)->end.id;

	return COMPARE(a->process, b->process) ?: COMPARE(a->thread, b->thread);
}

/* The filters come later, since a thread that they leave out may have killed one that passes. */
static bool judge_all(struct judged_ends *ends, const struct query *query,
		      const struct thread_stops *stops, struct error *err)
{
	bool knows_tasks = false;

	vector_for_each(stop, &stops->threads)
		knows_tasks |= stop->frames.count && stop->cpu_task.tid > TID_IDLE;
	for (uint32_t i = 0; i < stops->threads.count; i++) {
		const struct thread_stop *stop = &stops->threads.items[i];

		if (stop->frames.count > 1 && (stop->cpu_task.tid > TID_IDLE || !knows_tasks) &&
		    !vector_push(ends, judge_thread(query, stops, i)))
			return error_no_memory(err);
	}
	vector_sort(ends, by_process);
	for (size_t first = 0, end = 0; first < ends->count; first = end) {
		while (end < ends->count &&
		       ends->items[end].end.id.process == ends->items[first].end.id.process)
			end++;
		judge_process(ends->items + first, end - first);
	}
	return true;
}

static bool passes(const struct filter *filter, const struct thread_stop *stop)
{
	const struct cpu_task *task = &stop->cpu_task;

	if (!filter_passes_cpu(filter, task->cpu) ||
	    !filter_passes_task(filter, task->pid, task->tid, task->comm))
		return false;
	vector_for_each(frame, &stop->frames)
		if (frame->function && filter_passes_function(filter, frame->function))
			return true;
	return false;
}

static bool add_threads(struct tail *tail, const struct judged_ends *ends,
			const struct thread_stops *stops, size_t lines, struct error *err)
{
	const struct query *query = tail->quality.query;
	AUTO(line_finder_deinit) struct line_finder finder = { stops, &query->filter->own, lines };

	vector_for_each(judged, ends) {
		const struct thread_stop *stop = &stops->threads.items[judged->thread];
		bool lacks_root = !judged->is_born_in_trace &&
				  stop->frames.items[1].role != ROLE_PROGRAM_START;

		if (!passes(query->filter, stop))
			continue;
		if (progress_hook_is_cancelled(&query->progress) ||
		    !vector_push(&tail->threads, judged->end) ||
		    !thread_end_add_frames(vector_last(&tail->threads), stop, lacks_root) ||
		    !line_finder_fill(&finder, judged->thread, lacks_root || query->windows.count,
				      vector_last(&tail->threads)))
			return query_fail(query, err);
	}
	return true;
}

static int compare_frames(const struct end_frame *a, const struct end_frame *b)
{
	return (a->place.image == b->place.image ? 0 : image_compare(a->place.image, b->place.image))
		?: COMPARE(a->place.offset, b->place.offset) ?: COMPARE(a->repeat.times, b->repeat.times);
}

static int rank_of(const struct thread_end *end)
{
	enum { REASONS = END_BLOCKED + 1 };

	if (end->has_triggered)
		return -3;
	if (end->fault.kind)
		return !end->fault.is_proven - 2;
	if (thread_end_is_death(end))
		return (int)end->reason;
	/* That a thread has exited, or was taken along, is the least news. */
	return (int)end->reason + (end->reason <= END_KILLED ? 2 : 1) * REASONS;
}

size_t thread_end_first_user_frame(const struct thread_end *end)
{
	for (size_t i = 0; i < end->frames.count; i++)
		if (!end->frames.items[i].in_kernel && !end->frames.items[i].is_hole)
			return i;
	return 0;
}

/* 0 for the threads of one group. They may differ in how far the kernel has got. */
static int compare_groups(const struct thread_end *a, const struct thread_end *b)
{
	size_t first_a = thread_end_first_user_frame(a), first_b = thread_end_first_user_frame(b);
	int order = COMPARE(rank_of(a), rank_of(b)) ?: COMPARE(a->reason, b->reason)
		    ?: COMPARE(a->is_inferred, b->is_inferred) ?: COMPARE(a->syscall, b->syscall)
		    ?: COMPARE(a->killer, b->killer) ?: COMPARE(a->gap_cause, b->gap_cause)
		    ?: COMPARE(a->frames.count - first_a, b->frames.count - first_b);

	for (size_t i = 0; !order && first_a + i < a->frames.count; i++)
		order = compare_frames(&a->frames.items[first_a + i],
				       &b->frames.items[first_b + i]);
	return order;
}

static int latest_first(const struct thread_end *a, const struct thread_end *b)
{
	return COMPARE(b->time, a->time) ?: COMPARE(a->id.thread, b->id.thread);
}

static int by_group(const void *left, const void *right)
{
	return compare_groups(left, right) ?: latest_first(left, right);
}

/* A thread that is like many others is seldom the one that matters. */
static int most_telling_first(const void *left, const void *right)
{
	const struct thread_end *a = *(struct thread_end *const *)left;
	const struct thread_end *b = *(struct thread_end *const *)right;

	return COMPARE(rank_of(a), rank_of(b)) ?: COMPARE(a->group_size, b->group_size) ?: latest_first(a, b);
}

static bool group_threads(struct tail *tail)
{
	VECTOR(struct thread_end *) firsts = { 0 };
	struct thread_ends sorted = { 0 };
	struct thread_end *first = NULL;
	bool succeeded = true;

	vector_sort(&tail->threads, by_group);
	vector_for_each(end, &tail->threads) {
		if (!first || compare_groups(first, end)) {
			first = end;
			succeeded &= vector_push(&firsts, first);
		}
		first->group_size++;
	}
	vector_sort(&firsts, most_telling_first);
	vector_for_each(group, &firsts)
		for (size_t i = 0; i < (*group)->group_size; i++)
			succeeded &= vector_push(&sorted, (*group)[i]);
	for (size_t i = 0; succeeded && i < sorted.count; i++)
		tail->threads.items[i] = sorted.items[i];
	vector_deinit(&firsts);
	vector_deinit(&sorted);
	return succeeded;
}

bool tail_init(struct tail *tail, struct query *query, size_t lines, struct error *err)
{
	AUTO(thread_stops_deinit) struct thread_stops stops = { 0 };
	AUTO(judged_ends_deinit) struct judged_ends ends = { 0 };

	*tail = (struct tail){ .quality.query = query };
	if (!query_wanted_trace(query))
		return error_set(
			err, ERROR_NO_DATA,
			"%s: only an Intel PT trace of branches shows how threads ended; "
			"record with -e intel_pt//u, or list the last samples with 'ptdecode script'",
			session_name(query->session));
	if (!query->windows.count)
		tail->trigger = session_trigger(query->session);
	if (tail->trigger.time &&
	    !vector_push(&query->windows, (struct time_window){ 0, tail->trigger.time }))
		return error_no_memory(err);
	if (!thread_stops_init(&stops, query, &tail->quality, err) ||
	    !judge_all(&ends, query, &stops, err) || !add_threads(tail, &ends, &stops, lines, err))
		return false;
	vector_for_each(end, &tail->threads)
		end->has_triggered = tail->trigger.time && end->cpu_task.tid == tail->trigger.tid;
	return group_threads(tail) || error_no_memory(err);
}

void tail_deinit(struct tail *tail)
{
	vector_for_each(end, &tail->threads) {
		vector_deinit(&end->frames);
		vector_deinit(&end->lines);
	}
	vector_deinit(&tail->threads);
	quality_deinit(&tail->quality);
}

bool tail_disassemble(struct tail *tail, struct error *err)
{
	struct x86_disassembler *disassembler = NULL;
	AUTO(text_deinit) struct text text = { 0 };

	vector_for_each(end, &tail->threads) {
		struct end_fault *fault = &end->fault;

		if (fault->kind != FAULT_OF_INSTRUCTION)
			continue;
		if (!disassembler && !(disassembler = x86_disassembler_create(err)))
			return false;

		struct insn_code insn = insn_code_at(fault->place);

		text_clear(&text);
		if (insn.code.size)
			x86_disassemble(disassembler, insn.code, fault->place.address, insn.mode,
					&text);
		snprintf(fault->text, sizeof(fault->text), "%s", text_string(&text));
	}
	x86_disassembler_destroy(disassembler);
	return !text.failed || error_no_memory(err);
}

size_t tail_threads_in(const struct tail *tail, uint64_t groups)
{
	size_t count = 0;

	for (; groups && count < tail->threads.count; groups--)
		count += tail->threads.items[count].group_size;
	return count;
}
