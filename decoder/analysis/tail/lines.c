#include "decoder/analysis/tail/lines.h"

#include "decoder/analysis/tail/repeats.h"

enum { LONGEST_LOOP = 64, MOST_BRANCHES_IN_LINE = 16 };

const struct source_frame *own_line_at(const struct own_sources *own, struct image *image,
				       uint64_t offset)
{
	struct source_location location = image_source_at(image, offset);

	for (size_t i = 0; i < location.count; i++)
		if (source_is_own(own, image, location.frames[i].file))
			return location.frames[i].line ? &location.frames[i] : NULL;
	return NULL;
}

void line_finder_deinit(struct line_finder *finder)
{
	block_lines_deinit(&finder->blocks);
	vector_deinit(&finder->known);
	vector_deinit(&finder->unfolded);
}

static bool is_same_line(const void *left, const void *right)
{
	const struct end_line *a = left, *b = right;

	if (!a->source || !b->source)
		return a->source == b->source && a->function == b->function;
	return a->source->line == b->source->line &&
	       (a->source->file == b->source->file || !strcmp(a->source->file, b->source->file));
}

/* NULL if memory ran out. */
static const struct line_range *lines_of_block(struct line_finder *finder, uint32_t block)
{
	const struct block_graph *graph = finder->stops->in_own_lines.graph;
	const struct block_info *info = &graph->infos[block];
	struct line_range *range = block_lines_insert(&finder->blocks, block);
	uint64_t offset = info->offset;

	if (!range || range->end)
		return range;
	range->first = (uint32_t)finder->known.count;
	for (unsigned i = 0; i < graph->blocks[block].insn_count;
	     offset += block_insn_length(info, i++)) {
		struct end_line line = { info->function, offset,
					 own_line_at(finder->own, info->function->image, offset) };

		if (line.source && !vector_push(&finder->known, line))
			return NULL;
	}
	range->end = (uint32_t)finder->known.count;
	return range;
}

/* Adds it unless it is among the lines from `first` on. */
static bool add_unless_listed(struct line_finder *finder, struct end_line line, size_t first)
{
	for (size_t i = first; i < finder->unfolded.count; i++)
		if (is_same_line(&finder->unfolded.items[i], &line))
			return true;
	return vector_push(&finder->unfolded, line);
}

static size_t latest_line(const struct line_finder *finder)
{
	return finder->unfolded.count - !!finder->unfolded.count;
}

/* The branches that have run in this turn of the latest line. */
struct line_branches {
	size_t line, count;
	uint64_t offsets[MOST_BRANCHES_IN_LINE];
};

/* A branch that runs again within one line shows another turn of a loop there. */
static void note_branch(struct line_finder *finder, struct line_branches *branches, uint64_t offset)
{
	if (branches->line != finder->unfolded.count)
		*branches = (struct line_branches){ finder->unfolded.count };
	for (size_t i = 0; i < branches->count; i++) {
		struct repeat *repeat = &vector_last(&finder->unfolded)->repeat;

		if (branches->offsets[i] != offset)
			continue;
		*repeat = (struct repeat){ 1, MAX(repeat->times, 1) + 1 };
		branches->count = 0;
	}
	if (branches->line && branches->count < ARRAY_SIZE(branches->offsets))
		branches->offsets[branches->count++] = offset;
}

static bool add_block(struct line_finder *finder, uint32_t block, size_t since_branch)
{
	const struct line_range *range = lines_of_block(finder, block);

	for (uint32_t i = range ? range->first : 0; range && i < range->end; i++)
		if (!add_unless_listed(finder, finder->known.items[i],
				       MIN(since_branch, latest_line(finder))))
			return false;
	return range;
}

/* A compiler mixes the lines between two branches, so each of those is listed once. */
static bool list_lines(struct line_finder *finder, struct step_span span)
{
	const struct block_graph *graph = finder->stops->in_own_lines.graph;
	struct line_branches branches = { 0 };
	size_t since_branch = 0;

	for (size_t i = 0; i < span.count; i++) {
		uint32_t block = step_block(span.steps[i]);

		if (block ? !add_block(finder, block, since_branch)
			  : !add_unless_listed(finder, (struct end_line){ 0 }, latest_line(finder)))
			return false;
		if (block && graph->blocks[block].exit == EXIT_FALL)
			continue;
		if (block)
			note_branch(finder, &branches, block_last_offset(&graph->infos[block]));
		since_branch = finder->unfolded.count;
	}
	return true;
}

static bool list_functions(struct line_finder *finder, struct step_span span)
{
	for (size_t i = 0; i < span.count; i++) {
		const struct block_graph *graph = finder->stops->in_own_binaries.graph;
		uint32_t block = step_block(span.steps[i]);
		struct end_line line = { graph->infos[block].function, graph->infos[block].offset };

		if (!graph->blocks[block].is_stub &&
		    !add_unless_listed(finder, line, latest_line(finder)))
			return false;
	}
	return true;
}

/* The instruction at which a thread was stopped is in no step. */
static bool add_place_of_stop(struct line_finder *finder, const struct thread_end *end)
{
	vector_for_each(frame, &end->frames) {
		if (frame->in_kernel || frame->is_hole)
			continue;
		if (!frame->function || !frame->has_place)
			break;

		struct end_line line = { frame->function, end_frame_offset(frame) };

		line.source = own_line_at(finder->own, frame->place.image, line.offset);
		return !line.source || add_unless_listed(finder, line, latest_line(finder));
	}
	return true;
}

static void reverse(struct end_line *lines, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct end_line line = lines[i];

		lines[i] = lines[count - 1 - i];
		lines[count - 1 - i] = line;
	}
}

/* It goes from the latest line backwards. Within a loop, the turns of single lines are dropped. */
static bool fold(struct line_finder *finder, struct thread_end *end, bool lacks_start)
{
	struct end_line *lines = finder->unfolded.items;
	size_t count = finder->unfolded.count;

	reverse(lines, count);
	for (size_t at = 0; at < count && end->lines.count < finder->most;) {
		struct repeat loop =
			find_repeat(lines + at, count - at, sizeof(*lines), is_same_line,
				    MIN(finder->most - end->lines.count, LONGEST_LOOP), 2);

		for (size_t i = 0; i < MAX(loop.length, 1); i++) {
			if (loop.length)
				lines[at + i].repeat =
					i + 1 == loop.length ? loop : (struct repeat){ 0 };
			if (!vector_push(&end->lines, lines[at + i]))
				return false;
		}
		at += MAX((size_t)loop.length * loop.times, 1);
		/* What is left may be the end of a turn whose start is missing. */
		if (lacks_start && count - at <= loop.length) {
			vector_last(&end->lines)->may_repeat_more =
				vector_last(&end->lines)->repeat.length;
			break;
		}
	}
	reverse(end->lines.items, end->lines.count);
	return true;
}

static bool has_code(struct step_span span)
{
	for (size_t i = 0; i < span.count; i++)
		if (span.steps[i] != STEP_OF_GAP)
			return true;
	return false;
}

bool line_finder_fill(struct line_finder *finder, uint32_t thread, bool lacks_start,
		      struct thread_end *end)
{
	const struct last_steps *steps = &finder->stops->in_own_lines;
	bool has_lines = has_code(last_steps_of(steps, thread));

	if (!has_lines)
		steps = &finder->stops->in_own_binaries;
	if (!has_code(last_steps_of(steps, thread)))
		steps = &finder->stops->in_user_code;

	struct step_span span = last_steps_of(steps, thread);

	finder->unfolded.count = 0;
	return (has_lines ? list_lines(finder, span)
			  : !has_code(span) || list_functions(finder, span)) &&
	       add_place_of_stop(finder, end) &&
	       fold(finder, end, lacks_start || span.count == steps->wanted);
}
