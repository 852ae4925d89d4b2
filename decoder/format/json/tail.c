#include "decoder/format/json/tail.h"

#include "base/cleanup.h"
#include "decoder/analysis/tail/instructions.h"
#include "decoder/format/json/code.h"
#include "decoder/format/json/quality.h"

static void print_repeat(struct json *json, struct repeat repeat, bool may_repeat_more)
{
	if (!repeat.length)
		return;
	json_begin_object(json, "repeat");
	json_unsigned(json, "length", repeat.length);
	json_unsigned(json, "times", repeat.times);
	json_flag(json, "at_least", may_repeat_more);
	json_end_object(json);
}

static void print_fault(struct json *json, const struct end_fault *fault)
{
	static const char *const kinds[] = {
		[FAULT_OF_INSTRUCTION] = "instruction",
		[FAULT_OF_CALL] = "call",
		[FAULT_OF_JUMP] = "jump",
		[FAULT_OF_RETURN] = "return",
	};

	json_begin_object(json, "fault");
	json_string(json, "kind", kinds[fault->kind]);
	json_bool(json, "proven", fault->is_proven);
	json_flag(json, "handled", fault->has_handler);
	json_flag(json, "looks_like_overflow", fault->looks_like_overflow);
	json_optional_string(json, "exception", fault->exception);
	if (fault->place.image)
		code_print_instruction(json, "at", fault->place);
	if (*fault->text)
		json_string(json, "disasm", fault->text);
	if (fault->kind != FAULT_OF_INSTRUCTION)
		json_hex(json, "target", fault->target);
	json_end_object(json);
}

static void print_frame(struct json *json, const struct end_frame *frame)
{
	struct image *image = frame->place.image;

	json_begin_object(json, NULL);
	if (frame->function) {
		json_string(json, "symbol", function_name(frame->function));
		json_string(json, "dso", image_name(image));
	}
	if (frame->has_place)
		json_hex(json, "ip", frame->place.address);
	if (frame->has_place && image) {
		code_print_place(json, image, frame->place.offset);
		code_print_source(json, image_source_at(image, end_frame_offset(frame)));
	}
	json_flag(json, "unseen", frame->is_hole);
	json_flag(json, "inferred", frame->is_inferred);
	json_flag(json, "kernel", frame->in_kernel);
	json_flag(json, "tail_call", frame->is_tail_call);
	json_flag(json, "signalled", frame->was_signalled);
	print_repeat(json, frame->repeat, false);
	json_end_object(json);
}

static void print_source(struct json *json, const struct end_line *line,
			 struct source_files *sources)
{
	const struct source_frame *source = line->source;
	struct bytes code =
		source_files_line(sources, line->function->image, source->file, source->line);
	AUTO(text_deinit) struct text text = { 0 };

	json_optional_string(json, "function", source->function);
	json_string(json, "file", source->file);
	json_unsigned(json, "line", source->line);
	text_add_bytes(&text, code.data, code.size);
	if (code.size)
		json_string(json, "text", text_string(&text));
	json->text->failed |= text.failed;
}

static void print_line(struct json *json, const struct end_line *line, struct source_files *sources)
{
	json_begin_object(json, NULL);
	json_flag(json, "gap", !line->function);
	if (line->function) {
		json_string(json, "symbol", function_name(line->function));
		json_string(json, "dso", image_name(line->function->image));
		if (line->source)
			print_source(json, line, sources);
	}
	print_repeat(json, line->repeat, line->may_repeat_more);
	json_end_object(json);
}

static void print_thread(struct json *json, const struct thread_end *end, size_t group,
			 struct source_files *sources)
{
	json_begin_object(json, NULL);
	json_optional_id(json, "pid", end->cpu_task.pid);
	json_optional_id(json, "tid", end->cpu_task.tid);
	json_optional_string(json, "comm", end->cpu_task.comm);
	json_optional_id(json, "cpu", end->cpu_task.cpu);
	if (end->time)
		json_time(json, "time", end->time);
	json_unsigned(json, "group", group);
	json_string(json, "reason", end_reason_name(end->reason));
	json_bool(json, "inferred", end->is_inferred);
	json_bool(json, "exited", end->has_exited);
	json_flag(json, "triggered", end->has_triggered);
	json_optional_id(json, "killed_by", end->killer);
	if (end->is_in_syscall) {
		json_begin_object(json, "syscall");
		json_optional_id(json, "number", end->syscall);
		json_optional_string(json, "name", syscall_name(end->syscall));
		json_end_object(json);
	}
	if (end->gap_cause < GAP_CAUSE_COUNT)
		json_string(json, "gap_cause", gap_cause_name(end->gap_cause));
	if (end->fault.kind)
		print_fault(json, &end->fault);
	json_unsigned(json, "depth", end->depth);
	json_begin_array(json, "stack");
	vector_for_each(frame, &end->frames)
		print_frame(json, frame);
	json_end_array(json);
	json_begin_array(json, "lines");
	vector_for_each(line, &end->lines)
		print_line(json, line, sources);
	json_end_array(json);
	json_end_object(json);
}

void tail_print_json(struct writer *out, const struct tail *tail, struct source_files *sources,
		     uint64_t top)
{
	struct json json = json_begin_result(&out->text, "ptdecode.tail/1",
					     session_name(tail->quality.query->session));
	size_t shown = tail_threads_in(tail, top ?: UINT64_MAX), groups = 0;

	quality_print_json(&json, &tail->quality);
	json_unsigned(&json, "threads_left_out", tail->threads.count - shown);
	json_begin_array(&json, "threads");
	for (size_t i = 0; i < shown && writer_flush_if_full(out); i++) {
		groups += !!tail->threads.items[i].group_size;
		print_thread(&json, &tail->threads.items[i], groups - 1, sources);
	}
	json_end_array(&json);
	json_end_object(&json);
}
