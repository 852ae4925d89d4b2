#include "decoder/format/script/printer.h"

bool printer_init(struct printer *printer, const struct script_style *style,
		  struct text_cache *cache, struct error *err)
{
	*printer = (struct printer){
		.style = style,
		.cache = cache,
		.dialect = style->options.json ? &json_dialect : &perf_dialect,
	};
	return !(style->all_fields & FIELD(DISASM)) ||
	       (printer->disassembler = x86_disassembler_create(err));
}

void printer_deinit(struct printer *printer)
{
	x86_disassembler_destroy(printer->disassembler);
	text_deinit(&printer->scratch);
	text_deinit(&printer->draft.text);
	vector_deinit(&printer->plan.steps);
	vector_deinit(&printer->plan.runs);
	text_deinit(&printer->start.text);
}

const struct text *printer_start_line(struct printer *printer, const struct sample *sample)
{
	const struct event_style *event = style_of(printer->style, sample->event);
	const struct task *task = sample->task;
	struct line_start *start = &printer->start;
	struct line line = { &start->text, printer, sample, event };
	const struct style_options *options = &printer->style->options;
	uint64_t time = options->nanoseconds || options->json ? sample->time : sample->time / 1000;
	uint64_t form =
		event->fields << 3 | (unsigned)(event->has_stacks << 2 | sample->has_time << 1 | 1);

	if (start->form != form || start->comm != task->comm || start->pid != task->pid ||
	    start->tid != task->tid || start->cpu != sample->cpu) {
		*start = (struct line_start){ task->comm,  task->pid, task->tid,
					      sample->cpu, form,      .text = start->text };
		text_clear(&start->text);
		printer->dialect->add_cpu_task(&line);
		start->cpu_task_length = start->text.length;
	} else if (start->time == time) {
		return &start->text;
	}
	start->time = time;
	start->text.length = start->cpu_task_length;
	printer->dialect->add_time(&line);
	text_reserve(&start->text, COPY_STRIDE);
	return &start->text;
}

void printer_add_sample(struct printer *printer, const struct sample *sample, struct text *text)
{
	if (!style_shows_code(printer->style, sample))
		return;

	const struct text *start = printer_start_line(printer, sample);

	text->failed |= start->failed;
	text_add_bytes(text, start->data, start->length);
	printer->dialect->add_body(
		&(struct line){ text, printer, sample, style_of(printer->style, sample->event) });
	printer->printed++;
}
