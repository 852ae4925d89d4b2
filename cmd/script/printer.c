#include "cmd/script/printer.h"

/* How many steps before its turn the text of a step is fetched from memory. */
enum { LOOK_AHEAD = 6 };

bool printer_init(struct printer *printer, const struct script_style *style, struct error *err)
{
	*printer = (struct printer){
		.style = style,
		.dialect = style->options.json ? &json_dialect : &perf_dialect,
	};
	return !(style->all_fields & FIELD(DISASM)) ||
	       (printer->disassembler = x86_disassembler_create(err));
}

void printer_deinit(struct printer *printer)
{
	x86_disassembler_destroy(printer->disassembler);
	text_cache_deinit(&printer->steps);
	text_cache_deinit(&printer->places);
	text_deinit(&printer->scratch);
	text_deinit(&printer->bodies);
	text_deinit(&printer->start.text);
}

/* Brings printer->start up to date. It can be read in strides, unless it has failed. */
static const struct text *start_of_line(struct printer *printer, const struct sample *sample)
{
	const struct event_style *event = style_of(printer->style, sample->event);
	const struct task *task = sample->task;
	struct line_start *start = &printer->start;
	struct line line = { &start->text, printer, sample, event };
	uint64_t form =
		event->fields << 3 | (unsigned)(event->has_stacks << 2 | sample->has_time << 1 | 1);

	if (start->form != form || start->comm != task->comm || start->pid != task->pid ||
	    start->tid != task->tid || start->cpu != sample->cpu) {
		*start = (struct line_start){ task->comm,  task->pid, task->tid,
					      sample->cpu, form,      .text = start->text };
		text_clear(&start->text);
		printer->dialect->add_owner(&line);
		start->owner_length = start->text.length;
	} else if (start->time == sample->time) {
		return &start->text;
	}
	start->time = sample->time;
	start->text.length = start->owner_length;
	printer->dialect->add_time(&line);
	text_reserve(&start->text, COPY_STRIDE);
	return &start->text;
}

void printer_add_sample(struct printer *printer, const struct sample *sample, struct text *text)
{
	if (!style_shows_code(printer->style, sample))
		return;

	const struct text *start = start_of_line(printer, sample);

	text->failed |= start->failed;
	text_add_bytes(text, start->data, start->length);
	printer->dialect->add_body(
		&(struct line){ text, printer, sample, style_of(printer->style, sample->event) });
	printer->printed++;
}

/* The cached form of a step: for each sample a length, 0 if it is not shown, and then a body. */
struct bodies {
	struct printer *printer;
	struct text text;
	uint32_t count;
};

static bool add_body(void *context, const struct sample *sample, struct error *err)
{
	struct bodies *bodies = context;
	struct printer *printer = bodies->printer;
	size_t at = bodies->text.length;
	uint32_t length = 0;

	text_add_bytes(&bodies->text, &length, sizeof(length));
	if (style_shows_code(printer->style, sample))
		printer->dialect->add_body(&(struct line){ &bodies->text, printer, sample,
							   style_of(printer->style, sample->event),
							   .is_kept = true });
	if (bodies->text.failed)
		return false;
	length = (uint32_t)(bodies->text.length - at - sizeof(length));
	memcpy(bodies->text.data + at, &length, sizeof(length));
	bodies->count++;
	return true;
}

static NO_INLINE const struct cached_text *learn_step(struct printer *printer,
						      const struct sample_span *span, size_t index,
						      const struct text_key *key)
{
	struct bodies bodies = { printer, printer->bodies };
	struct error err;

	text_clear(&bodies.text);
	step_expand(printer->style->recipe, &span->occasion, span_step_key(span, index),
		    (struct sample_sink){ add_body, &bodies }, &err);

	struct cached_text *cached = text_cache_add(&printer->steps, key, &bodies.text);

	if (cached)
		cached->line_count = bodies.count;
	printer->bodies = bodies.text;
	return cached;
}

static ALWAYS_INLINE struct text_key key_of_step(const struct sample_span *span, size_t index)
{
	struct step_key step = span_step_key(span, index);

	return (struct text_key){ { (uint64_t)step.step << 32 | step.next_block, step.bias,
				    step.next_bias, span->occasion.flags } };
}

/* Returns how many lines there were. */
static ALWAYS_INLINE size_t add_lines(struct text *text, const struct text *start,
				      const struct cached_text *step, size_t skipped)
{
	const char *body = step->bytes, *prefix = start->data;
	size_t prefix_length = start->length, line_count = step->line_count, added = 0;

	if (!text_reserve(text, line_count * prefix_length + step->size + COPY_STRIDE))
		return 0;

	char *at = text->data + text->length;

	for (size_t i = 0; i < line_count; i++) {
		uint32_t length;

		memcpy(&length, body, sizeof(length));
		body += sizeof(length);
		if (likely(length && i >= skipped)) {
			at = copy_in_strides(copy_in_strides(at, prefix, prefix_length), body,
					     length);
			added++;
		}
		body += length;
	}
	text->length = (size_t)(at - text->data);
	return added;
}

/* Lists the steps that have samples. Whether a branch was taken cannot be predicted, so no test. */
static size_t pick_steps(const struct recipe *recipe, const struct sample_span *span,
			 uint16_t *picked)
{
	const struct block *blocks = recipe->trace->graph.blocks;
	uint32_t all = recipe->every_instruction, kinds = recipe->branch_kinds;
	bool any_kind = all || recipe->branch_flags == FLAG_BRANCH;
	size_t count = 0;

	for (uint32_t i = 0; i < span->count; i++) {
		uint32_t step = span->steps[i];

		picked[count] = (uint16_t)i;
		count += (step_taken(step) | all) &
			 (any_kind ? 1 : kinds >> blocks[step_block(step)].last_kind);
	}
	return count;
}

void printer_add_span(struct printer *printer, const struct sample_span *span, struct text *text)
{
	const struct recipe *recipe = printer->style->recipe;
	struct text_key keys[SPAN_MOST_STEPS];
	uint32_t slots[SPAN_MOST_STEPS];
	uint16_t picked[SPAN_MOST_STEPS];
	size_t count = pick_steps(recipe, span, picked);

	if (!count)
		return;

	struct sample owner = {
		.event = recipe->events[recipe->every_instruction ? TRACED_INSTRUCTION
								  : TRACED_BRANCH],
		.task = span->occasion.task,
		.time = span->occasion.time,
		.cpu = span->occasion.cpu,
		.has_time = recipe->trace->settings.timed,
	};
	const struct text *start = start_of_line(printer, &owner);

	for (size_t i = 0; i < count; i++) {
		keys[i] = key_of_step(span, picked[i]);
		slots[i] = (uint32_t)text_key_slot(&keys[i]);
		text_cache_prefetch_slot(&printer->steps, slots[i]);
	}
	for (size_t i = 0; i < MIN(count, LOOK_AHEAD); i++)
		text_cache_prefetch_text(&printer->steps, slots[i]);
	for (size_t i = 0; i < count; i++) {
		const struct cached_text *step =
			text_cache_find(&printer->steps, &keys[i], slots[i]);

		text_cache_prefetch_text(&printer->steps, slots[MIN(i + LOOK_AHEAD, count - 1)]);
		if (unlikely(!step))
			step = learn_step(printer, span, picked[i], &keys[i]);
		if (unlikely(!step || start->failed)) {
			text->failed = true;
			return;
		}
		printer->printed += add_lines(text, start, step, i ? 0 : span->skipped);
	}
}
