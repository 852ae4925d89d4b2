/* A function's listing and totals, as both the text and the JSON need them. */
#include "cmd/annotate/annotate.h"

uint64_t shown_address(struct image *image, uint64_t offset)
{
	uint64_t address;

	return image_offset_to_address(image, offset, &address) ? address : offset;
}

static bool sum_samples(struct page *page)
{
	const struct image_profile *code = page->subject.code;
	const struct function *function = page->subject.function;

	page->sums.count = 0;
	for (size_t event = 0; event < page->profile->events.count; event++)
		if (page->profile->events.items[event].samples &&
		    !vector_push(&page->sums, (struct code_hit){ .event = event }))
			return false;
	for (size_t i = FIRST_AT(&code->hits, offset, function->start);
	     i < code->hits.count && code->hits.items[i].offset < function->end; i++) {
		const struct code_hit *hit = &code->hits.items[i];
		struct code_hit *sum = &page->sums.items[FIRST_AT(&page->sums, event, hit->event)];

		sum->samples += hit->samples;
		sum->period = add_saturating(sum->period, hit->period);
	}
	return true;
}

void page_turn_to(struct page *page, const struct subject *subject)
{
	page->subject = *subject;
	page->entries = page->insns_run = 0;
	page->failed |= !listing_of_whole(&page->listing, subject->code, subject->function) ||
			!sum_samples(page);
	vector_for_each(listed, &page->listing) {
		page->insns_run += listed->count > 0;
		if (listed->offset == subject->function->entry)
			page->entries += listed->count - MIN(listed->count, listed->jumps_in);
	}
	if (page->profile->flow == CODE_FLOW_TRACED && !function_part_suffix(subject->function))
		page->entries = code_profile_calls(page->profile, subject->function);
}

void page_deinit(struct page *page)
{
	x86_disassembler_destroy(page->disassembler);
	listing_deinit(&page->listing);
	vector_deinit(&page->sums);
	vector_deinit(&page->targets);
	text_deinit(&page->scratch);
}

bool page_has_counts(const struct page *page)
{
	return page->profile->flow == CODE_FLOW_TRACED || page->insns_run;
}

const char *page_disassemble(struct page *page, const struct listed_insn *listed)
{
	struct image *image = page->subject.code->image;
	uint8_t storage[X86_MAX_INSN_LENGTH];
	struct bytes code = listed_insn_bytes(listed, image, storage);

	if (!code.size)
		return NULL;
	text_clear(&page->scratch);
	x86_disassemble(page->disassembler, code, shown_address(image, listed->offset),
			listed->mode, &page->scratch);
	page->failed |= page->scratch.failed;
	return text_string(&page->scratch);
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct code_branch *a = left, *b = right;

	if (a->count != b->count)
		return COMPARE(b->count, a->count);
	return a->to != b->to ? COMPARE(a->to, b->to) : image_compare(a->other, b->other);
}

void page_find_targets(struct page *page, const struct listed_insn *listed)
{
	const struct code_branches *branches = &page->subject.code->branches;

	page->targets.count = 0;
	if (!listed_insn_is_indirect(listed))
		return;
	for (size_t i = FIRST_AT(branches, from, listed->offset);
	     i < branches->count && branches->items[i].from == listed->offset; i++)
		page->failed |= !vector_push(&page->targets, branches->items[i]);
	vector_sort(&page->targets, most_frequent_first);
}

struct code_hit page_samples(const struct page *page, const struct listed_insn *listed,
			     size_t event)
{
	const struct image_profile *code = page->subject.code;
	bool is_repeat = listed > page->listing.items && listed[-1].offset == listed->offset;

	for (size_t i = FIRST_AT(&code->hits, offset, listed->offset);
	     !is_repeat && i < code->hits.count && code->hits.items[i].offset == listed->offset;
	     i++)
		if (code->hits.items[i].event == event)
			return code->hits.items[i];
	return (struct code_hit){ .event = event };
}
