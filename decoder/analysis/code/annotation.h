/* The listing of one function at a time, with its totals, samples and branch targets. */
#pragma once

#include "arch/x86/disassemble.h"
#include "decoder/analysis/code/inlined_subjects.h"
#include "decoder/image/symbols/label.h"

/* Running out of memory is remembered. */
struct annotation {
	const struct code_profile *profile;
	struct x86_disassembler *disassembler;
	struct inlined_subjects inlined;

	struct subject subject;
	struct listing listing;
	uint64_t entries; /* how often it was called or jumped to from outside; 0 if inlined */
	size_t insns_run; /* how many of its instructions have a count */
	VECTOR(struct code_hit) sums; /* of its samples, for each event that has any at all */
	struct code_branches targets; /* see annotation_find_targets() */
	struct text scratch;
	bool failed;
};

/* Call annotation_deinit() even after a failure. */
bool annotation_init(struct annotation *annotation, const struct code_profile *profile,
		     struct error *err);
/* Fills `subjects` with all that can be loaded, the hottest first. */
bool annotation_find_subjects(struct annotation *annotation, struct subjects *subjects,
			      struct error *err);
void annotation_load(struct annotation *annotation, const struct subject *subject);
void annotation_deinit(struct annotation *annotation);

/* Whether the listing says how often instructions ran. An LBR does so only with the code. */
bool annotation_has_counts(const struct annotation *annotation);
/* Valid until the next call. NULL if the bytes are not at hand, or are not x86. */
const char *annotation_disassemble(struct annotation *annotation, const struct listed_insn *listed);
/* Fills `targets` with where an indirect call or jump went, the most frequent first. */
void annotation_find_targets(struct annotation *annotation, const struct listed_insn *listed);
/* Zeroed if there are none. */
struct code_hit annotation_samples(const struct annotation *annotation,
				   const struct listed_insn *listed, size_t event);

/* The address that objdump shows, or else the offset. */
uint64_t shown_address(struct image *image, uint64_t offset);
