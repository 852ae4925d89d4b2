/* How each thread ended. */
#include "decoder/analysis/tail/tail.h"

#include "base/cleanup.h"
#include "decoder/analysis/profile/instruction.h"
#include "decoder/api/api.h"
#include "decoder/format/quality/empty_results.h"

SAME_VALUE(PTD_END_FAULT, END_FAULT);
SAME_VALUE(PTD_END_KILLED, END_KILLED);
SAME_VALUE(PTD_END_BLOCKED, END_BLOCKED);
SAME_VALUE(PTD_FAULT_OF_RETURN, FAULT_OF_RETURN);

static struct ptd_end_frame frame_of(struct ids *ids, const struct end_frame *frame,
				     bool made_tail_call)
{
	struct ptd_end_frame result = {
		ids_place(ids, frame->place, frame->function),
		{ frame->repeat.length, frame->repeat.times },
		(frame->is_hole ? PTD_END_FRAME_UNSEEN : 0) |
			(frame->has_place ? 0 : PTD_END_FRAME_NO_PLACE) |
			(frame->in_kernel ? PTD_END_FRAME_KERNEL : 0) |
			(frame->was_signalled ? PTD_END_FRAME_SIGNALLED : 0),
	};

	result.place.flags = (frame->is_inferred ? PTD_FRAME_INFERRED : 0) |
			     (frame->is_return_address ? PTD_FRAME_RETURN : 0) |
			     (made_tail_call ? PTD_FRAME_TAIL_CALL : 0);
	return result;
}

static struct ptd_end_line line_of(struct ids *ids, const struct end_line *line)
{
	return (struct ptd_end_line){
		line->source ? line->source->file : NULL,
		line->offset,
		{ line->repeat.length, line->repeat.times },
		line->source ? line->source->line : 0,
		ids_of_function(ids, line->function),
		(line->function ? 0 : PTD_END_LINE_GAP) |
			(line->may_repeat_more ? PTD_END_LINE_AT_LEAST : 0),
	};
}

static uint32_t flags_of(const struct thread_end *end)
{
	return (end->has_triggered ? PTD_END_TRIGGERED : 0) |
	       (end->is_inferred ? PTD_END_INFERRED : 0) | (end->has_exited ? PTD_END_EXITED : 0) |
	       (end->is_in_syscall ? PTD_END_IN_SYSCALL : 0) |
	       (end->fault.is_proven ? PTD_END_FAULT_PROVEN : 0) |
	       (end->fault.has_handler ? PTD_END_FAULT_HANDLED : 0) |
	       (end->fault.looks_like_overflow ? PTD_END_LIKE_OVERFLOW : 0);
}

static bool give_end(struct question *question, const struct thread_end *end, uint32_t group,
		     struct error *err)
{
	struct ids *ids = question->ids;
	struct place at = end->fault.place;
	struct ptd_end_frame *frames = question_array(question, end->frames.count, sizeof(*frames));
	struct ptd_end_line *lines = question_array(question, end->lines.count, sizeof(*lines));
	struct ptd_end result = {
		.time_ns = end->time,
		.depth = end->depth,
		.fault_at = ids_place(ids, at, instruction_function(at)),
		.fault_target = end->fault.target,
		.frames = frames,
		.lines = lines,
		.frame_count = (uint32_t)end->frames.count,
		.line_count = (uint32_t)end->lines.count,
		.thread = ids_of_thread(ids, end->id.thread, end->cpu_task.pid, end->cpu_task.cpu),
		.group = group,
		.reason = end->reason,
		.flags = flags_of(end),
		.fault = end->fault.kind,
		.gap_cause = end->gap_cause < GAP_CAUSE_COUNT ? end->gap_cause : PTD_GAP_UNKNOWN,
		.syscall = end->syscall,
		.killer = end->killer,
	};

	if (!frames || !lines)
		return error_no_memory(err);
	for (size_t i = 0; i < end->frames.count; i++)
		frames[i] = frame_of(ids, &end->frames.items[i],
				     i && end->frames.items[i - 1].is_tail_call);
	for (size_t i = 0; i < end->lines.count; i++)
		lines[i] = line_of(ids, &end->lines.items[i]);
	return question_give(question, &result, sizeof(result), err);
}

static bool give_ends(struct question *question, struct error *err)
{
	AUTO(tail_deinit) struct tail tail;
	uint32_t groups = 0;

	if (!tail_init(&tail, &question->query, *(const uint32_t *)question->request.arguments,
		       err) ||
	    !conclude_decoding(&question->writer, &tail.quality, err))
		return false;
	vector_for_each(end, &tail.threads) {
		groups += !!end->group_size;
		if (!give_end(question, end, groups - 1, err))
			return false;
	}
	return true;
}

int ptd_tail(ptd_query *query, uint32_t lines, size_t end_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query,
			    (struct request){ give_ends, true, end_size, take, context, &lines });
}
