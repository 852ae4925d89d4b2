/* What the parts of `ptdecode annotate` share. */
#pragma once

#include "arch/x86/disassemble.h"
#include "cmd/options/groups.h"
#include "cmd/output/output.h"
#include "decoder/analysis/code/listing.h"

struct subject {
	const struct image_profile *code;
	const struct function *function;
	uint64_t weight; /* as code_profile_weight() has it */
};

struct subjects {
	VECTOR_OF(struct subject);
};

/* choose.c */

/* Every function that has counts, the hottest first. False if memory ran out. */
bool subjects_find(struct subjects *subjects, const struct code_profile *profile);
/* Adds all that function_has_name() accepts for any of them. */
bool subjects_list_names(const struct subjects *subjects, struct name_set *names,
			 struct error *err);

/* page.c */

/* One function at a time, ready to be printed. Zero it, and set the first two members. */
struct page {
	const struct code_profile *profile;
	struct x86_disassembler *disassembler;

	struct subject subject;
	struct listing listing;
	uint64_t entries;	      /* how often it was called or jumped to from outside */
	size_t insns_run;	      /* how many of its instructions have a count */
	VECTOR(struct code_hit) sums; /* of its samples, for each event that has any at all */
	struct code_branches targets; /* see page_find_targets() */
	struct text scratch;
	bool failed; /* memory ran out */
};

void page_turn_to(struct page *page, const struct subject *subject);
void page_deinit(struct page *page);

/* Whether the listing says how often instructions ran. An LBR does so only with the code. */
bool page_has_counts(const struct page *page);
/* Valid until the next call. NULL if the bytes are not at hand, or are not x86. */
const char *page_disassemble(struct page *page, const struct listed_insn *listed);
/* Fills `targets` with where an indirect call or jump went, the most frequent first. */
void page_find_targets(struct page *page, const struct listed_insn *listed);
/* Zeroed if there are none. */
struct code_hit page_samples(const struct page *page, const struct listed_insn *listed,
			     size_t event);

/* The address that objdump shows, or else the offset. */
uint64_t shown_address(struct image *image, uint64_t offset);

/* text.c and json.c */

struct source_options {
	const char *folder; /* or NULL */
	bool hidden;
};

void annotate_print_text(struct output *out, struct page *page, const struct subjects *subjects,
			 const struct source_options *source);
void annotate_print_json(struct output *out, struct page *page, const struct subjects *subjects);
