#include "arch/x86/offcore_tables.h"

#include <inttypes.h>

static bool lists_model(const char *models, const struct x86_cpu *cpu)
{
	return cpu->model && strchr(models, cpu->model);
}

const struct core_design *core_design_of(const struct x86_cpu *cpu, bool is_small)
{
	if (cpu->vendor != X86_VENDOR_INTEL || cpu->family != 6)
		return NULL;
	for (const struct core_design *design = core_designs; design->codes; design++)
		if (lists_model(design->models, cpu) ||
		    (design->is_small == is_small && lists_model(design->hybrid_models, cpu)))
			return design;
	return NULL;
}

enum extra_use core_extra_use(const struct core_design *design, uint16_t code)
{
	const struct extra_code *row = design ? design->codes : usual_extra_codes;

	while (row->use && row->code != code)
		row++;
	return row->use;
}

unsigned core_offcore_registers(const struct core_design *design)
{
	unsigned count = 0;

	for (const struct extra_code *row = design->codes; row->use; row++)
		count += row->use == EXTRA_OFFCORE;
	return count;
}

bool core_shares_offcore_registers(const struct core_design *design)
{
	return design->shares_registers;
}

/* Each term accounts for at least one bit. */
struct phrase {
	const struct offcore_term *terms[64];
	size_t count;
};

/* Of the terms that lie within `mask`, the one that accounts for the most of `rest`. */
static const struct offcore_term *best_term(const struct offcore_term *const *lists, size_t count,
					    uint64_t mask, uint64_t rest)
{
	const struct offcore_term *best = NULL;
	int most = 0;

	for (size_t i = 0; i < count; i++)
		for (const struct offcore_term *term = lists[i]; term && term->bits; term++)
			if (!(term->bits & ~mask) &&
			    __builtin_popcountll(term->bits & rest) > most) {
				most = __builtin_popcountll(term->bits & rest);
				best = term;
			}
	return best;
}

/* Takes terms out of `rest`, and lists them in the order of their bits. */
static struct phrase take_terms(const struct offcore_term *const *lists, size_t count,
				uint64_t mask, uint64_t *rest)
{
	struct phrase phrase = { 0 };
	const struct offcore_term *term;

	while ((term = best_term(lists, count, mask, *rest))) {
		size_t place = phrase.count++;

		for (; place && phrase.terms[place - 1]->bits > term->bits; place--)
			phrase.terms[place] = phrase.terms[place - 1];
		phrase.terms[place] = term;
		*rest &= ~term->bits;
	}
	return phrase;
}

static void add_phrase(struct text *out, const struct phrase *phrase, const char *conjunction,
		       const char *if_empty)
{
	if (!phrase->count)
		text_add(out, if_empty);
	for (size_t i = 0; i < phrase->count; i++) {
		if (i)
			text_add(out, i + 1 < phrase->count ? ", " : conjunction);
		text_add(out, phrase->terms[i]->words);
	}
}

static const char *label_of(const struct phrase *phrase)
{
	return phrase->count == 1 ? phrase->terms[0]->label : NULL;
}

void offcore_describe(const struct core_design *design, uint64_t mask, struct text *out)
{
	if (!design) {
		text_printf(out, "mask 0x%" PRIx64 ", whose bits are not known for this processor",
			    mask);
		return;
	}

	uint64_t rest = mask & ~design->outstanding;
	struct phrase requests = take_terms(design->requests, MOST_TERM_LISTS, mask, &rest);
	struct phrase responses = take_terms(design->responses, MOST_TERM_LISTS, mask, &rest);
	struct phrase snoops = take_terms(&design->snoops, 1, mask, &rest);
	bool counts_cycles = mask & design->outstanding;

	if (counts_cycles)
		text_add(out, "cycles spent waiting for ");
	add_phrase(out, &requests, " and ", rest ? "unnamed requests" : "no requests");
	if (responses.count || !counts_cycles) {
		text_add(out, ", answered by ");
		add_phrase(out, &responses, " or ",
			   rest || snoops.count ? "an unnamed supplier" : "nothing");
	}
	if (snoops.count) {
		text_add(out, "; snoop: ");
		add_phrase(out, &snoops, " or ", "");
	}
	text_printf(out, " (mask 0x%" PRIx64, mask);
	if (rest)
		text_printf(out, ", with unnamed bits 0x%" PRIx64, rest);
	else if (!counts_cycles && label_of(&requests) && label_of(&responses))
		text_printf(out, ", OCR.%s.%s", label_of(&requests), label_of(&responses));
	text_add_char(out, ')');
}

enum { FRONT_END_BUBBLES = 0x06 };

static const struct offcore_term front_end_selectors[] = {
	{ 0x01, "any miss in the decoded cache", "ANY_DSB_MISS" },
	{ 0x11, "a miss in the decoded cache that stalled the back end", "DSB_MISS" },
	{ 0x12, "a miss in the instruction cache", "L1I_MISS" },
	{ 0x13, "a miss in L2", "L2_MISS" },
	{ 0x14, "a miss in the instruction TLB", "ITLB_MISS" },
	{ 0x15, "a miss in the second-level TLB", "STLB_MISS" },
	{ 0 },
};

void front_end_describe(uint64_t selector, struct text *out)
{
	const struct offcore_term *term = front_end_selectors;
	uint64_t cycles = bits_of(selector, 19, 8), slots = bits_of(selector, 22, 20);

	while (term->bits && term->bits != selector)
		term++;
	if (term->bits) {
		text_printf(out, "%s (selector 0x%" PRIx64 ", FRONTEND_RETIRED.%s)", term->words,
			    selector, term->label);
	} else if (bits_of(selector, 7, 0) == FRONT_END_BUBBLES && !(selector >> 23)) {
		text_printf(out,
			    "at least %" PRIu64 " cycles with %" PRIu64
			    " or more empty slots (selector 0x%" PRIx64
			    ", FRONTEND_RETIRED.LATENCY_GE_%" PRIu64,
			    cycles, slots, selector, cycles);
		/* No core is narrower than four slots. */
		if (slots < 4)
			text_printf(out, "_BUBBLES_GE_%" PRIu64, slots);
		text_add_char(out, ')');
	} else {
		text_printf(out, "an unnamed condition (selector 0x%" PRIx64 ")", selector);
	}
}
