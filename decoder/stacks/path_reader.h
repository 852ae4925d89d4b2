/* Feeds a queue's paths to a stack cursor, from the start or from where a checkpoint has it. */
#pragma once

#include "decoder/stacks/tracker.h"

/* After these marks a thread can have come from another CPU. */
static inline bool mark_is_yield_point(const struct mark *mark)
{
	return mark->kind == MARK_TASK || mark->kind == MARK_BEGIN || mark->kind == MARK_PSB;
}

/*
 * The start of a chunk if it is zeroed, and otherwise a yield point after that. It is the same
 * place whether paths are thinned or whole, and wherever the chunk ends.
 */
struct reader_place {
	bool is_after_psb;
	uint32_t yield_points; /* since that PSB or the start */
	uint64_t psb;	       /* its offset */
};

/* The place after so many marks of a path that starts at `start`. */
struct reader_place reader_place_after(struct reader_place start, const struct path *path,
				       size_t marks);

/* A cursor, and how much of a chunk it has been fed. */
struct path_reader {
	struct stack_cursor cursor;
	const struct path *path; /* NULL between chunks */
	size_t mark, step;
	struct reader_place
		passed; /* what the cursor has had already; zeroed once that is skipped */
};

static inline bool path_reader_is_skipping(const struct path_reader *reader)
{
	return reader->passed.is_after_psb || reader->passed.yield_points;
}

void path_reader_open(struct path_reader *reader, const struct decoded_chunk *chunk);

/* No mark may lie before `end`. */
static inline void path_reader_take_steps(struct path_reader *reader, size_t end)
{
	if (end <= reader->step)
		return;
	stack_cursor_steps(&reader->cursor, reader->path->steps.items + reader->step,
			   end - reader->step);
	reader->step = end;
}

/* Feeds the next mark and the steps before it. */
static inline const struct mark *path_reader_take_mark(struct path_reader *reader)
{
	const struct mark *mark = &reader->path->marks.items[reader->mark++];

	path_reader_take_steps(reader, mark->step);
	stack_cursor_mark(&reader->cursor, mark);
	return mark;
}
