#include "tests/ptgen/truth/stack_log.h"

#include "tests/ptgen/truth/json.h"

void stack_log_add(FILE *file, const struct task *task, unsigned cpu, uint64_t now, bool with_names)
{
	const struct frame *top = task->stack.top;

	fputs("{\"time\": ", file);
	print_json_time(file, now);
	fprintf(file, ", \"cpu\": %u, \"tid\": %d, \"ip\": \"0x%" PRIx64 "\", \"call_sites\": [",
		cpu, task->id.tid, task_ip(task));
	for (const struct frame *frame = top; frame; frame = frame->caller)
		fprintf(file, "%s\"0x%" PRIx64 "\"", frame == top ? "" : ", ", frame->call_site);
	if (with_names) {
		fputs("], \"callers\": [", file);
		for (const struct frame *frame = top; frame; frame = frame->caller) {
			fputs(frame == top ? "" : ", ", file);
			print_json_string(
				file, layout_function_at(task->replay->layout, frame->call_site));
		}
	}
	fputs("]}\n", file);
}
