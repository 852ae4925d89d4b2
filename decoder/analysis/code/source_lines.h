/*
 * The counts of an annotated function by the lines of its own source. What was inlined into it
 * counts at the line of the call.
 */
#pragma once

#include "decoder/analysis/code/annotation.h"

struct counted_line {
	const char *file; /* NULL, and the line 0, for the code that has none */
	uint32_t line;
	uint64_t count;	  /* the sum over its instructions */
	size_t first_hit; /* in `hits`, which has one for each of the annotation's `sums` */
};

struct source_lines {
	VECTOR_OF(struct counted_line); /* by file and line; the code without one comes last */
	VECTOR(struct code_hit) hits;
};

/* Replaces `lines` with those of the function that is loaded, or sets `failed` there. */
void source_lines_count(struct source_lines *lines, struct annotation *annotation);
/* That of one of its instructions. NULL if the debug information was dropped for lack of memory. */
struct counted_line *source_lines_find(const struct source_lines *lines,
				       const struct annotation *annotation,
				       const struct listed_insn *listed);
void source_lines_deinit(struct source_lines *lines);
