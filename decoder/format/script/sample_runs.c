/*
 * The lines of runs. A step's lines differ only in how they start, so the rest is cached, and
 * printing is copying. What costs is waiting for memory: first for a slot of the cache, then for
 * its text. So one round lists the steps of many runs with their slots, and a second round copies,
 * while it fetches the text of the steps ahead and the slots of those further on.
 */
#include "base/avx2.h"
#include "decoder/format/script/printer.h"

/* How many steps before its turn each is fetched from memory. */
enum { TEXT_AHEAD = 8, SLOT_AHEAD = 16, FETCHED_LINES = 4 };

/* A step that has samples. */
struct planned_step {
	struct step_pair {
		uint32_t step, next;
	} pair;
	uint32_t slot; /* in the cache */
};

struct planned_run {
	const struct sample_header *header; /* but for its time */
	uint64_t time, bias;
	uint64_t last_bias;  /* where the last planned step leads */
	uint32_t first, end; /* among the planned steps */
	uint32_t skipped;
	bool is_continued; /* the next is of the same batch */
};

static inline struct text_key key_of_step(struct step_pair pair, uint64_t bias, uint64_t next_bias,
					  uint16_t flags)
{
	/* Whether the next step is taken makes no difference. */
	uint64_t edge = ((uint64_t)pair.next << 32 | pair.step) & ~BIT(32);

	/* The high bit tells it from the key of a place. */
	return (struct text_key){ { edge, bias, next_bias, BIT(63) | flags } };
}

static ALWAYS_INLINE bool has_samples(const struct synth_config *config, uint32_t step)
{
	const struct block *blocks = config->trace->graph.blocks;

	return config->every_instruction |
	       (step_taken(step) & config->branch_kinds >> blocks[step_block(step)].last_kind);
}

/* Of all but the last. Whether a branch was taken cannot be predicted, so there is no test. */
static ALWAYS_INLINE struct planned_step *pick_steps(const struct synth_config *config,
						     const struct sample_run *run,
						     bool takes_any_branch,
						     struct planned_step *next)
{
	const uint32_t *step = run->steps, *last = step + run->count - 1;

#pragma GCC unroll 4
	for (; step < last; step++) {
		struct step_pair pair;

		memcpy(&pair, step, sizeof(pair));
		next->pair = pair;
		next += takes_any_branch ? step_taken(pair.step) : has_samples(config, pair.step);
	}
	return next;
}

static inline bool prints_all_branches_only(const struct synth_config *config)
{
	return !config->every_instruction && config->branch_flags == FLAG_BRANCH;
}

/* There must be room for its steps. The caller sets the header. NULL if memory ran out. */
static ALWAYS_INLINE struct planned_run *plan_run(struct printer *printer,
						  const struct sample_run run)
{
	const struct synth_config *config = printer->style->config;
	struct plan *plan = &printer->plan;
	struct planned_step *first = &plan->steps.items[plan->steps.count];
	struct planned_step *end = prints_all_branches_only(config)
					   ? pick_steps(config, &run, true, first)
					   : pick_steps(config, &run, false, first);
	uint32_t last = run.steps[run.count - 1];
	bool has_last =
		prints_all_branches_only(config) ? step_taken(last) : has_samples(config, last);
	struct text_key key;

	for (struct planned_step *step = first; step < end; step++) {
		key = key_of_step(step->pair, run.bias, run.bias, run.header.flags);
		step->slot = (uint32_t)text_key_slot(&key);
	}
	end->pair = (struct step_pair){ last, step_make(run.next.block, 0) };
	key = key_of_step(end->pair, run.bias, run.next.bias, run.header.flags);
	end->slot = (uint32_t)text_key_slot(&key);
	plan->steps.count = (size_t)(end + has_last - plan->steps.items);

	struct planned_run planned = {
		.time = run.header.time,
		.bias = run.bias,
		.last_bias = has_last ? run.next.bias : run.bias,
		.first = (uint32_t)(first - plan->steps.items),
		.end = (uint32_t)plan->steps.count,
		.skipped = run.skipped,
	};

	return vector_push(&plan->runs, planned) ? vector_last(&plan->runs) : NULL;
}

/* The first call after a round of adding starts a new plan. */
static bool make_room_in_plan(struct plan *plan, size_t steps)
{
	if (plan->done)
		plan->done = plan->runs.count = plan->steps.count = 0;
	return vector_reserve(&plan->steps, steps + SLOT_AHEAD);
}

bool printer_plan_run(struct printer *printer, const struct sample_run *run)
{
	struct planned_run *planned;

	if (!make_room_in_plan(&printer->plan, run->count) || !(planned = plan_run(printer, *run)))
		return false;
	planned->header = &run->header;
	return true;
}

bool printer_plan_batch(struct printer *printer, const struct sample_batch *batch)
{
	struct sample_batch rest = *batch;

	if (!make_room_in_plan(&printer->plan, batch->end - batch->step))
		return false;
	while (rest.step < rest.end) {
		struct planned_run *planned =
			plan_run(printer, batch_take_run(&rest, printer->style->config));

		if (!planned)
			return false;
		planned->header = &batch->header;
		planned->is_continued = rest.step < rest.end;
	}
	return true;
}

/*
 * The cached form of a step is the body of its one line, if any. Where every instruction is
 * sampled, it is for each sample a length, 0 if it is not shown, and then a body.
 */
static bool add_body(void *context, const struct sample *sample, struct error *err)
{
	struct printer *printer = context;
	struct text *draft = &printer->draft.text;
	uint32_t length = 0;
	size_t at = draft->length;
	size_t length_size = printer->style->config->every_instruction ? sizeof(length) : 0;

	text_add_bytes(draft, &length, length_size);
	if (style_shows_code(printer->style, sample))
		printer->dialect->add_body(&(struct line){ draft, printer, sample,
							   style_of(printer->style, sample->event),
							   .is_kept = true });
	if (draft->failed)
		return false;
	length = (uint32_t)(draft->length - at - length_size);
	memcpy(draft->data + at, &length, length_size);
	return true;
}

/* NULL if memory ran out. */
static NO_INLINE const struct cached_text *find_or_learn(struct printer *printer,
							 const struct planned_run *run,
							 struct step_pair pair, uint64_t next_bias)
{
	struct text_key key = key_of_step(pair, run->bias, next_bias, run->header->flags);
	struct step_key step = { pair.step, step_block(pair.next), run->bias, next_bias };
	const struct cached_text *found = text_cache_find(printer->cache, &key);
	struct error err;

	if (found)
		return found;
	text_cache_start(&printer->draft, &key);
	step_expand(printer->style->config, run->header, step,
		    (struct sample_sink){ add_body, printer }, &err);
	return text_cache_finish(printer->cache, &printer->draft);
}

/* Where lines go: a text whose end is kept in registers. */
struct pen {
	char *at, *limit;
	const char *start; /* of every line */
	size_t start_length;
	uint64_t lines;
	bool is_wide;
};

static ALWAYS_INLINE bool make_room(struct pen *pen, struct text *text, size_t size)
{
	size += pen->start_length + COPY_STRIDE;
	if (likely((size_t)(pen->limit - pen->at) > size))
		return true;
	text->length = (size_t)(pen->at - text->data);
	if (!text_grow(text, size))
		return false;
	pen->at = text->data + text->length;
	pen->limit = text->data + text->capacity;
	return true;
}

static ALWAYS_INLINE void add_line(struct pen *pen, struct text *text, const char *body,
				   size_t length)
{
	if (unlikely(!length || !make_room(pen, text, length)))
		return;
	pen->at = copy_in_strides(pen->at, pen->start, pen->start_length, pen->is_wide);
	pen->at = copy_in_strides(pen->at, body, length, pen->is_wide);
	pen->lines++;
}

static ALWAYS_INLINE void add_lines(struct pen *pen, struct text *text,
				    const struct cached_text *step, size_t skipped)
{
	uint32_t length;

	for (const char *body = step->bytes; body < step->bytes + step->size; body += length) {
		memcpy(&length, body, sizeof(length));
		body += sizeof(length);
		if (skipped)
			skipped--;
		else
			add_line(pen, text, body, length);
	}
}

static ALWAYS_INLINE void fetch_ahead(struct text_index index, const struct planned_step *step)
{
	const char *text = (const char *)text_cache_guess(index, step[TEXT_AHEAD].slot);

	__builtin_prefetch(&index.slots[step[SLOT_AHEAD].slot]);
#pragma GCC unroll 4
	for (size_t line = 0; line < FETCHED_LINES; line++)
		__builtin_prefetch(text + line * 64);
}

static ALWAYS_INLINE void copy_steps(struct printer *printer, const struct planned_run *run,
				     bool every_instruction, bool is_wide, struct text *text)
{
	const struct text *start = &printer->start.text;
	const struct planned_step *first = &printer->plan.steps.items[run->first];
	const struct planned_step *last = &printer->plan.steps.items[run->end - 1];
	const struct text_index index = printer->cache->index;
	const uint64_t bias = run->bias, last_bias = run->last_bias;
	const uint16_t flags = run->header->flags;
	struct pen pen = { text->data + text->length, text->data + text->capacity, start->data,
			   start->length, .is_wide = is_wide };

	for (const struct planned_step *step = first; step <= last; step++) {
		uint64_t next_bias = step == last ? last_bias : bias;
		struct text_key key = key_of_step(step->pair, bias, next_bias, flags);
		const struct cached_text *cached = text_cache_guess(index, step->slot);

		fetch_ahead(index, step);
		if (unlikely(!text_key_equal(&cached->key, &key)) &&
		    !(cached = find_or_learn(printer, run, step->pair, next_bias)))
			text->failed = true;
		else if (every_instruction)
			add_lines(&pen, text, cached, step == first ? run->skipped : 0);
		else
			add_line(&pen, text, cached->bytes, cached->size);
	}
	text->length = (size_t)(pen.at - text->data);
	printer->printed += pen.lines;
}

/* False if memory ran out. */
static bool start_lines(struct printer *printer, const struct planned_run *run, struct text *text)
{
	const struct synth_config *config = printer->style->config;
	struct sample cpu_task = {
		.event = config->events[config->every_instruction ? TRACED_INSTRUCTION
								  : TRACED_BRANCH],
		.task = run->header->task,
		.time = run->time,
		.cpu = run->header->cpu,
		.has_time = config->trace->settings.timed,
	};

	return !printer_start_line(printer, &cpu_task)->failed && text_reserve(text, COPY_STRIDE);
}

/* Adds the next run of the plan, or all those of the next batch. */
static ALWAYS_INLINE void add_runs(struct printer *printer, bool is_wide, struct text *text)
{
	const struct planned_run *run, *started = NULL;

	do {
		run = &printer->plan.runs.items[printer->plan.done++];
		if (run->first == run->end)
			continue;
		if ((!started || started->time != run->time) &&
		    !start_lines(printer, started = run, text))
			text->failed = true;
		if (text->failed)
			continue;
		if (printer->style->config->every_instruction)
			copy_steps(printer, run, true, is_wide, text);
		else
			copy_steps(printer, run, false, is_wide, text);
	} while (run->is_continued);
}

static FOR_AVX2 void add_runs_widely(struct printer *printer, struct text *text)
{
	add_runs(printer, true, text);
}

void printer_add_planned(struct printer *printer, struct text *text)
{
	struct plan *plan = &printer->plan;

	/* For the last steps to look ahead to. */
	if (!plan->done)
		memset(&plan->steps.items[plan->steps.count], 0,
		       SLOT_AHEAD * sizeof(struct planned_step));
	if (cpu_has_avx2())
		add_runs_widely(printer, text);
	else
		add_runs(printer, false, text);
}
