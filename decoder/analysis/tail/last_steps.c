#include "decoder/analysis/tail/last_steps.h"

#include "decoder/flow/path.h"

enum verdict { UNTESTED, FAILS, PASSES };

void last_steps_deinit(struct last_steps *last)
{
	vector_for_each(kept, &last->threads)
		vector_deinit(kept);
	vector_deinit(&last->threads);
	vector_deinit(&last->verdicts);
}

static NO_INLINE bool test(struct last_steps *last, uint32_t block)
{
	bool passes = !block || last->passes(last->context, &last->graph->blocks[block],
					     &last->graph->infos[block]);

	last->verdicts.items[block] = passes ? PASSES : FAILS;
	return passes;
}

static bool sift(struct last_steps *last, const struct step_span *span)
{
	struct kept_steps *kept = &last->threads.items[span->thread];
	const uint8_t *verdicts = last->verdicts.items;

	for (size_t i = span->count; kept->fresh < last->wanted && i--;) {
		while (i && verdicts[step_block(step_itself(span->steps[i]))] == FAILS)
			i--;

		uint32_t block = step_block(step_itself(span->steps[i]));

		if (verdicts[block] ? verdicts[block] == FAILS : !test(last, block))
			continue;
		if (!vector_push(kept, step_itself(span->steps[i])))
			return false;
		kept->fresh++;
	}
	return true;
}

/* Puts the fresh steps in order. Dropping old ones only now and then spares most of the moves. */
static void settle(struct kept_steps *kept, size_t wanted)
{
	for (size_t i = 0; i < kept->fresh / 2; i++) {
		uint32_t *first = &kept->items[kept->count - kept->fresh + i];
		uint32_t *last = &kept->items[kept->count - 1 - i];
		uint32_t step = *first;

		*first = *last;
		*last = step;
	}
	kept->fresh = 0;
	if (kept->count < 2 * wanted)
		return;
	memmove(kept->items, kept->items + kept->count - wanted, wanted * sizeof(*kept->items));
	kept->count = wanted;
}

bool last_steps_add(struct last_steps *last, const struct step_spans *spans)
{
	size_t blocks = block_graph_size(last->graph); /* read once: workers are adding more */

	if (!vector_extend_to(&last->verdicts, blocks))
		return false;
	for (size_t i = spans->count; i--;)
		if (!vector_extend_to(&last->threads, (size_t)spans->items[i].thread + 1) ||
		    !sift(last, &spans->items[i]))
			return false;
	vector_for_each(span, spans)
		settle(&last->threads.items[span->thread], last->wanted);
	return true;
}

struct step_span last_steps_of(const struct last_steps *last, uint32_t thread)
{
	if (thread >= last->threads.count || !last->threads.items[thread].count)
		return (struct step_span){ .thread = thread };

	const struct kept_steps *kept = &last->threads.items[thread];
	size_t count = MIN(kept->count, last->wanted);

	return (struct step_span){ kept->items + kept->count - count, count, thread };
}
