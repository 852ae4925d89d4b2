#include "decoder/analysis/code/annotation.h"

uint64_t shown_address(struct image *image, uint64_t offset)
{
	uint64_t address;

	return image_offset_to_address(image, offset, &address) ? address : offset;
}

static bool sum_samples(struct annotation *annotation)
{
	const struct image_profile *code = annotation->subject.code;
	const struct function *function = annotation->subject.function;
	bool is_inlined = function_is_inlined(function);

	annotation->sums.count = 0;
	for (size_t event = 0; event < annotation->profile->events.count; event++)
		if (annotation->profile->events.items[event].samples &&
		    !vector_push(&annotation->sums, (struct code_hit){ .event = event }))
			return false;
	for (size_t i = FIRST_AT(&code->hits, offset, function->start);
	     i < code->hits.count && (is_inlined || code->hits.items[i].offset < function->end);
	     i++) {
		const struct code_hit *hit = &code->hits.items[i];

		if (!is_inlined || listing_find(&annotation->listing, hit->offset))
			code_hit_add(&annotation->sums.items[FIRST_AT(&annotation->sums, event,
								      hit->event)],
				     *hit);
	}
	return true;
}

bool annotation_init(struct annotation *annotation, const struct code_profile *profile,
		     struct error *err)
{
	*annotation = (struct annotation){ profile, x86_disassembler_create(err) };
	return annotation->disassembler;
}

bool annotation_find_subjects(struct annotation *annotation, struct subjects *subjects,
			      struct error *err)
{
	const struct code_profile *profile = annotation->profile;

	return (subjects_find(subjects, profile) &&
		(!profile->options.keeps_all_functions ||
		 subjects_add_inlined(&annotation->inlined, subjects, profile))) ||
	       error_no_memory(err);
}

void annotation_load(struct annotation *annotation, const struct subject *subject)
{
	annotation->subject = *subject;
	annotation->entries = annotation->insns_run = 0;
	annotation->failed |=
		!(function_is_inlined(subject->function)
			  ? listing_of_inlined(&annotation->listing, &annotation->inlined, subject)
			  : listing_of_whole(&annotation->listing, subject->code,
					     subject->function)) ||
		!sum_samples(annotation);
	vector_for_each(listed, &annotation->listing) {
		annotation->insns_run += listed->count > 0;
		if (listed->offset == subject->function->entry)
			annotation->entries += listed->count - MIN(listed->count, listed->jumps_in);
	}
	if (annotation->profile->flow == CODE_FLOW_TRACED &&
	    !function_part_suffix(subject->function))
		annotation->entries = code_profile_calls(annotation->profile, subject->function);
}

void annotation_deinit(struct annotation *annotation)
{
	x86_disassembler_destroy(annotation->disassembler);
	inlined_subjects_free(&annotation->inlined);
	listing_deinit(&annotation->listing);
	vector_deinit(&annotation->sums);
	vector_deinit(&annotation->targets);
	text_deinit(&annotation->scratch);
}

bool annotation_has_counts(const struct annotation *annotation)
{
	return annotation->profile->flow == CODE_FLOW_TRACED || annotation->insns_run;
}

const char *annotation_disassemble(struct annotation *annotation, const struct listed_insn *listed)
{
	struct image *image = annotation->subject.code->image;
	uint8_t storage[X86_MAX_INSN_LENGTH];
	struct bytes code = listed_insn_bytes(listed, image, storage);

	if (!code.size)
		return NULL;
	text_clear(&annotation->scratch);
	x86_disassemble(annotation->disassembler, code, shown_address(image, listed->offset),
			listed->mode, &annotation->scratch);
	annotation->failed |= annotation->scratch.failed;
	return text_string(&annotation->scratch);
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct code_branch *a = left, *b = right;

	if (a->count != b->count)
		return COMPARE(b->count, a->count);
	return a->to != b->to ? COMPARE(a->to, b->to) : image_compare(a->other, b->other);
}

void annotation_find_targets(struct annotation *annotation, const struct listed_insn *listed)
{
	const struct code_branches *branches = &annotation->subject.code->branches;

	annotation->targets.count = 0;
	if (!listed_insn_is_indirect(listed))
		return;
	for (size_t i = FIRST_AT(branches, from, listed->offset);
	     i < branches->count && branches->items[i].from == listed->offset; i++)
		annotation->failed |= !vector_push(&annotation->targets, branches->items[i]);
	vector_sort(&annotation->targets, most_frequent_first);
}

struct code_hit annotation_samples(const struct annotation *annotation,
				   const struct listed_insn *listed, size_t event)
{
	const struct image_profile *code = annotation->subject.code;
	bool is_repeat = listed > annotation->listing.items && listed[-1].offset == listed->offset;

	for (size_t i = FIRST_AT(&code->hits, offset, listed->offset);
	     !is_repeat && i < code->hits.count && code->hits.items[i].offset == listed->offset;
	     i++)
		if (code->hits.items[i].event == event)
			return code->hits.items[i];
	return (struct code_hit){ .event = event };
}
