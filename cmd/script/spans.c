/*
 * The lines of spans. A step's lines differ only in how they start, so the rest is cached, and
 * printing is copying. What costs is waiting for memory: first for a slot of the cache, then for
 * its text. So one round looks up the slots of many spans, with nothing waiting for them, and a
 * second round copies, while it fetches the text of the steps ahead.
 */
#include "cmd/script/printer.h"

/* How many steps before its turn the text of a step is fetched from memory. */
enum { LOOK_AHEAD = 8, FETCHED_LINES = 4 };

/* A step that has samples. */
struct planned_step {
	struct step_pair {
		uint32_t step, next;
	} pair;
	const struct cached_text *guess;
};

static inline struct text_key key_of_step(const struct sample_span *span, struct step_pair pair,
					  uint64_t next_bias)
{
	/* Whether the next step is taken makes no difference. */
	uint64_t edge = ((uint64_t)pair.next << 32 | pair.step) & ~BIT(32);

	/* The high bit tells it from the key of a place. */
	return (struct text_key){ { edge, span->bias, next_bias, BIT(63) | span->occasion.flags } };
}

static ALWAYS_INLINE bool has_samples(const struct recipe *recipe, uint32_t step)
{
	const struct block *blocks = recipe->trace->graph.blocks;

	return recipe->every_instruction |
	       (step_taken(step) & recipe->branch_kinds >> blocks[step_block(step)].last_kind);
}

/* Of all but the last. Whether a branch was taken cannot be predicted, so there is no test. */
static ALWAYS_INLINE struct planned_step *pick_steps(const struct recipe *recipe,
						     const struct sample_span *span,
						     bool takes_any_branch,
						     struct planned_step *next)
{
	const uint32_t *step = span->steps, *last = step + span->count - 1;

#pragma GCC unroll 4
	for (; step < last; step++) {
		struct step_pair pair;

		memcpy(&pair, step, sizeof(pair));
		next->pair = pair;
		next += takes_any_branch ? step_taken(pair.step) : has_samples(recipe, pair.step);
	}
	return next;
}

static inline bool prints_all_branches_only(const struct recipe *recipe)
{
	return !recipe->every_instruction && recipe->branch_flags == FLAG_BRANCH;
}

bool printer_plan_span(struct printer *printer, const struct sample_span *span)
{
	const struct recipe *recipe = printer->style->recipe;
	const struct text_cache *cache = printer->cache;
	struct plan *plan = &printer->plan;

	if (plan->done)
		plan->done = plan->ends.count = plan->steps.count = 0;
	if (!vector_reserve(&plan->steps, span->count))
		return false;

	struct planned_step *first = &plan->steps.items[plan->steps.count];
	struct planned_step *end = prints_all_branches_only(recipe)
					   ? pick_steps(recipe, span, true, first)
					   : pick_steps(recipe, span, false, first);
	const struct sample_span at_hand = *span; /* which no store can alias */
	struct text_key key;

	for (struct planned_step *step = first; step < end; step++) {
		key = key_of_step(&at_hand, step->pair, at_hand.bias);
		step->guess = text_cache_guess(cache, &key);
	}
	end->pair =
		(struct step_pair){ span->steps[span->count - 1], step_make(span->next.block, 0) };
	key = key_of_step(span, end->pair, span->next.bias);
	end->guess = text_cache_guess(cache, &key);
	end += has_samples(recipe, span->steps[span->count - 1]);
	plan->steps.count = (size_t)(end - plan->steps.items);
	return vector_push(&plan->ends, (uint32_t)plan->steps.count);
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
	size_t length_size = printer->style->recipe->every_instruction ? sizeof(length) : 0;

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
							 const struct sample_span *span,
							 struct step_pair pair, uint64_t next_bias)
{
	struct text_key key = key_of_step(span, pair, next_bias);
	struct step_key step = { pair.step, step_block(pair.next), span->bias, next_bias };
	const struct cached_text *found = text_cache_find(printer->cache, &key);
	struct error err;

	if (found)
		return found;
	text_cache_start(&printer->draft, &key);
	step_expand(printer->style->recipe, &span->occasion, step,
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

static ALWAYS_INLINE void copy_steps(struct printer *printer, const struct sample_span *span,
				     const struct planned_step *first,
				     const struct planned_step *end, bool every_instruction,
				     bool is_wide, struct text *text)
{
	const struct text *start = &printer->start.text;
	const struct planned_step *last_planned = vector_last(&printer->plan.steps);
	/* Only the span's last step, if it was planned, may lead to another bias. */
	const struct planned_step *leaving =
		has_samples(printer->style->recipe, span->steps[span->count - 1]) ? end - 1 : end;
	struct pen pen = { text->data + text->length, text->data + text->capacity, start->data,
			   start->length, .is_wide = is_wide };

	for (const struct planned_step *step = first; step < end; step++) {
		const char *ahead = (const char *)MIN(step + LOOK_AHEAD, last_planned)->guess;
		uint64_t next_bias = step == leaving ? span->next.bias : span->bias;
		struct text_key key = key_of_step(span, step->pair, next_bias);
		const struct cached_text *cached = step->guess;

#pragma GCC unroll 4
		for (size_t line = 0; line < FETCHED_LINES; line++)
			__builtin_prefetch(ahead + line * 64);
		if (unlikely(!text_key_equal(&cached->key, &key)) &&
		    !(cached = find_or_learn(printer, span, step->pair, next_bias)))
			text->failed = true;
		else if (every_instruction)
			add_lines(&pen, text, cached, step == first ? span->skipped : 0);
		else
			add_line(&pen, text, cached->bytes, cached->size);
	}
	text->length = (size_t)(pen.at - text->data);
	printer->printed += pen.lines;
}

static ALWAYS_INLINE void add_steps(struct printer *printer, const struct sample_span *span,
				    const struct planned_step *first,
				    const struct planned_step *end, bool is_wide, struct text *text)
{
	if (printer->style->recipe->every_instruction)
		copy_steps(printer, span, first, end, true, is_wide, text);
	else
		copy_steps(printer, span, first, end, false, is_wide, text);
}

#ifdef __x86_64__
#define WITH_WIDE_COPIES __attribute__((target("avx2")))
#define HAS_WIDE_COPIES __builtin_cpu_supports("avx2")
#else
#define WITH_WIDE_COPIES
#define HAS_WIDE_COPIES false
#endif

static WITH_WIDE_COPIES void add_steps_widely(struct printer *printer,
					      const struct sample_span *span,
					      const struct planned_step *first,
					      const struct planned_step *end, struct text *text)
{
	add_steps(printer, span, first, end, true, text);
}

void printer_add_span(struct printer *printer, const struct sample_span *span, struct text *text)
{
	const struct recipe *recipe = printer->style->recipe;
	struct plan *plan = &printer->plan;
	size_t first = plan->done ? plan->ends.items[plan->done - 1] : 0;
	size_t end = plan->ends.items[plan->done++];

	if (first == end)
		return;

	struct sample owner = {
		.event = recipe->events[recipe->every_instruction ? TRACED_INSTRUCTION
								  : TRACED_BRANCH],
		.task = span->occasion.task,
		.time = span->occasion.time,
		.cpu = span->occasion.cpu,
		.has_time = recipe->trace->settings.timed,
	};

	if (printer_start_line(printer, &owner)->failed || !text_reserve(text, COPY_STRIDE))
		text->failed = true;
	else if (HAS_WIDE_COPIES)
		add_steps_widely(printer, span, &plan->steps.items[first], &plan->steps.items[end],
				 text);
	else
		add_steps(printer, span, &plan->steps.items[first], &plan->steps.items[end], false,
			  text);
}
