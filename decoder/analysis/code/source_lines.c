#include "decoder/analysis/code/source_lines.h"

static struct counted_line line_of(const struct function *function, uint64_t offset)
{
	const struct inlined_call *copy =
		function_is_inlined(function) ? inlined_copy_at(function, offset) : NULL;
	struct source_location location = image_source_at(function->image, offset);
	const struct source_frame *frame = location.count ? location.frames : NULL;

	for (const struct inlined_call *call = image_inlined_call_at(function->image, offset);
	     call != copy; call = call->caller)
		frame = &call->site;
	if (!frame || !frame->file || !frame->line)
		return (struct counted_line){ 0 };
	return (struct counted_line){ frame->file, frame->line };
}

static int by_line(const void *left, const void *right)
{
	const struct counted_line *a = left, *b = right;

	if (!a->file || !b->file)
		return COMPARE(!a->file, !b->file);
	return strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static bool list_lines(struct source_lines *lines, const struct annotation *annotation)
{
	size_t kept = 0;

	lines->count = lines->hits.count = 0;
	vector_for_each(listed, &annotation->listing)
		if (!vector_push(lines, line_of(annotation->subject.function, listed->offset)))
			return false;
	vector_sort(lines, by_line);
	vector_for_each(line, lines) {
		if (kept && by_line(line, &lines->items[kept - 1]) == 0)
			continue;
		line->first_hit = lines->hits.count;
		lines->items[kept++] = *line;
		vector_for_each(sum, &annotation->sums)
			if (!vector_push(&lines->hits, (struct code_hit){ .event = sum->event }))
				return false;
	}
	lines->count = kept;
	return true;
}

struct counted_line *source_lines_find(const struct source_lines *lines,
				       const struct annotation *annotation,
				       const struct listed_insn *listed)
{
	struct counted_line key = line_of(annotation->subject.function, listed->offset);

	return bsearch(&key, lines->items, lines->count, sizeof(key), by_line);
}

void source_lines_count(struct source_lines *lines, struct annotation *annotation)
{
	annotation->failed |= !list_lines(lines, annotation);
	if (annotation->failed) {
		lines->count = 0;
		return;
	}
	vector_for_each(listed, &annotation->listing) {
		struct counted_line *line = source_lines_find(lines, annotation, listed);

		if (!line)
			continue;
		line->count += listed->count;
		for (size_t i = 0; i < annotation->sums.count; i++) {
			struct code_hit *sum = &lines->hits.items[line->first_hit + i];

			code_hit_add(sum, annotation_samples(annotation, listed, sum->event));
		}
	}
}

void source_lines_deinit(struct source_lines *lines)
{
	vector_deinit(&lines->hits);
	vector_deinit(lines);
}
