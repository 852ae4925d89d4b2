#include "decoder/stacks/path_reader.h"

static bool counts_for_place(const struct mark *mark)
{
	return mark_is_yield_point(mark) && !(mark->flags & MARK_OPENS_CHUNK);
}

struct reader_place reader_place_after(struct reader_place start, const struct path *path,
				       size_t marks)
{
	uint32_t count = 0;

	while (marks--) {
		const struct mark *mark = &path->marks.items[marks];

		if (mark->kind == MARK_PSB)
			return (struct reader_place){ true, count, mark->psb.offset };
		count += counts_for_place(mark);
	}
	start.yield_points += count;
	return start;
}

static void skip_mark(struct path_reader *reader)
{
	const struct mark *mark = &reader->path->marks.items[reader->mark++];
	struct stack_cursor *cursor = &reader->cursor;
	struct reader_place *passed = &reader->passed;

	reader->step = mark->step;
	if (!passed->is_after_psb)
		passed->yield_points -= counts_for_place(mark);
	else if (mark->kind == MARK_PSB && mark->psb.offset == passed->psb)
		passed->is_after_psb = false;
	if (mark->kind == MARK_TIME)
		cursor->ticks = MAX(cursor->ticks, mark->time.ticks);
	/* A window can have opened while nothing was traced. */
	if (mark->kind == MARK_TASK && (cursor->is_in_window || !(mark->flags & MARK_UNWANTED)))
		stack_cursor_mark(cursor, mark);
}

void path_reader_open(struct path_reader *reader, const struct decoded_chunk *chunk)
{
	reader->path = chunk->path;
	reader->mark = reader->step = 0;
	if (chunk->starts_afresh && !chunk->resumes) {
		reader->passed = (struct reader_place){ 0 };
		stack_cursor_break(&reader->cursor);
	}
	while (path_reader_is_skipping(reader) && reader->mark < chunk->path->marks.count)
		skip_mark(reader);
	/* Their code is among that which the trace ran. */
	if (reader->step && !chunk->summary)
		stack_tracker_note_steps(reader->cursor.tracker, chunk->path->steps.items,
					 reader->step);
}
