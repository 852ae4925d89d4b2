/* The source and the instructions of a function, with their counts. */
#pragma once

#include "cmd/browse/view.h"
#include "cmd/output/arrows.h"

#define NONE UINT32_MAX

enum mode { BOTH, SOURCE_ONLY, NO_SOURCE, MODE_COUNT };

struct target {
	struct subject subject;
	uint64_t offset, count;
};

struct instruction {
	struct ptd_instruction listed; /* without its targets */
	struct target *targets;
};

/* A line of the screen shows an instruction, one of its targets, or a line of source. */
struct row {
	uint32_t instruction, target, line;
};

struct source {
	struct view view;
	struct ptd_listing listing; /* without its arrays */
	VECTOR(struct instruction) instructions;
	VECTOR(struct ptd_listed_line) lines;
	bool has_lines, starts_at_offset;
	uint64_t offset, most;

	enum mode mode;
	VECTOR(struct row) rows;
	VECTOR(uint32_t) jumps; /* the instructions that were followed, for going back */
	struct arrows arrows;
};

static inline const struct ptd_instruction *listed_at(const struct source *source, size_t index)
{
	return &source->instructions.items[index].listed;
}

/* The instruction of this listing that a branch leads to, or NONE. */
uint32_t source_inner_target(const struct source *source, const struct target *target);

/* source_table.c */
void source_draw(struct view *view, struct output *page);
void source_add_title(const struct view *view, struct text *title);
