#include "decoder/analysis/coverage.h"

#include "decoder/analysis/code_listing.h"
#include "decoder/image/source.h"

/* A line in one copy of its code. */
struct line_copy {
	const char *file;
	uint64_t line;
	uint64_t calls; /* a hash of the calls through which it was inlined */
};

static uint64_t copy_hash(struct line_copy copy)
{
	return hash_combine(copy.calls + copy.line, hash_string(copy.file));
}

static bool copy_equal(struct line_copy a, struct line_copy b)
{
	return a.line == b.line && a.calls == b.calls && string_equal(a.file, b.file);
}

DEFINE_MAP(line_map, struct line_copy, uint64_t, copy_hash, copy_equal);

/* Goes through the functions of one image. */
struct survey {
	struct coverage *coverage;
	const struct code_profile *profile;
	const struct image_profile *code;
	bool has_only_samples;
	struct {
		const struct source_row *items;
		size_t count;
	} rows;
	struct listing listing;	 /* of the function at hand */
	struct line_map busiest; /* likewise, by copy */
	struct line_map least; /* likewise, by line: what holds even if its copies add up to less */
};

static bool add(struct coverage *coverage, struct covered covered)
{
	covered.serial = coverage->count;
	return vector_push(coverage, covered);
}

static uint64_t samples_in(const struct survey *survey, uint64_t start, uint64_t end)
{
	const struct image_profile *code = survey->code;
	uint64_t samples = 0;

	for (size_t i = FIRST_AT(&code->hits, offset, start);
	     i < code->hits.count && code->hits.items[i].offset < end; i++)
		samples += code->hits.items[i].samples;
	return samples;
}

static uint64_t inlining_at(struct image *image, uint64_t offset)
{
	struct source_location location = image_source_at(image, offset);
	uint64_t hash = 0;

	for (size_t i = 1; i < location.count; i++) {
		const struct source_frame *call = &location.frames[i];

		hash = hash_combine(hash + call->discriminator,
				    (uint64_t)call->line << 32 | call->column);
	}
	return hash;
}

static bool note_most(struct line_map *lines, struct line_copy copy, uint64_t count)
{
	uint64_t *busiest = line_map_insert(lines, copy);

	if (busiest)
		*busiest = MAX(*busiest, count);
	return busiest;
}

static bool add_branches(struct survey *survey, const struct source_row *row)
{
	const struct listing *listing = &survey->listing;

	for (size_t i = FIRST_AT(listing, offset, row->start);
	     i < listing->count && listing->items[i].offset < row->end; i++) {
		const struct listed_insn *listed = &listing->items[i];
		struct covered branch = { row->file, row->line, COVERED_BRANCH, listed->count,
					  listed->taken };

		if (listed->insn.kind == X86_INSN_CONDITIONAL && !add(survey->coverage, branch))
			return false;
	}
	return true;
}

/*
 * A row ran as often as its first instruction: compilers leave code that has no line of its own at
 * the end of the row before it. An empty row is a statement that shares the code of the next.
 */
static uint64_t count_of_row(const struct survey *survey, const struct source_row *row)
{
	const struct listed_insn *first = listing_find(&survey->listing, row->start);

	if (survey->has_only_samples)
		return samples_in(survey, row->start, MAX(row->end, row->start + 1));
	return first ? first->count : 0;
}

static bool add_row(struct survey *survey, const struct source_row *row)
{
	struct line_copy copy = { row->file, row->line };
	uint64_t count = count_of_row(survey, row);

	if (!row->line)
		return true;
	if (row->start == row->end)
		return !row->is_statement || note_most(&survey->least, copy, count);
	if (count)
		copy.calls = inlining_at(survey->code->image, row->start);
	return note_most(&survey->busiest, copy, count) &&
	       (survey->has_only_samples || add_branches(survey, row));
}

static bool add_entry(struct survey *survey, const struct function *function)
{
	const struct listed_insn *entry = listing_find(&survey->listing, function->entry);
	const char *name = function_linkage_name(function);

	if (!entry || function->kind != FUNCTION_SYMBOL || function_part_suffix(function))
		return true;

	struct source_location location = image_source_at(function->image, function->entry);
	const struct source_frame *frame =
		location.count ? &location.frames[location.count - 1] : NULL;

	if (!frame || !frame->file || !frame->line)
		return true;

	struct covered covered = {
		.file = frame->file,
		.line = frame->function_line ? frame->function_line : frame->line,
		.kind = COVERED_FUNCTION,
		.count = entry->count - MIN(entry->count, entry->jumps_in),
		.name = name,
	};

	if (survey->profile->flow == CODE_FLOW_TRACED)
		covered.count = code_profile_calls(survey->profile, function);
	if (survey->has_only_samples)
		covered.count = samples_in(survey, function->start, function->end) > 0;
	return add(survey->coverage, covered) &&
	       note_most(&survey->least, (struct line_copy){ covered.file, covered.line },
			 covered.count);
}

static bool add_line(struct survey *survey, struct line_copy copy, uint64_t count)
{
	return add(survey->coverage,
		   (struct covered){ copy.file, (uint32_t)copy.line, COVERED_LINE, count });
}

static bool add_lines(struct survey *survey)
{
	map_for_each(copy, &survey->busiest) {
		uint64_t *least = line_map_find(
			&survey->least, (struct line_copy){ copy->key.file, copy->key.line });

		if (least)
			*least -= MIN(*least, copy->value);
		if (!add_line(survey, copy->key, copy->value))
			return false;
	}
	map_for_each(rest, &survey->least)
		if (!add_line(survey, rest->key, rest->value))
			return false;
	return true;
}

static bool add_function(struct survey *survey, const struct function *function)
{
	size_t first = FIRST_AT(&survey->rows, start, function->start);
	size_t end = FIRST_AT(&survey->rows, start, function->end);

	if (first >= end)
		return true;
	line_map_deinit(&survey->busiest);
	line_map_deinit(&survey->least);
	if (!listing_of_whole(&survey->listing, survey->code, function))
		return false;
	for (size_t i = first; i < end; i++)
		if (!add_row(survey, &survey->rows.items[i]))
			return false;
	return add_entry(survey, function) && add_lines(survey);
}

bool coverage_add(struct coverage *coverage, const struct code_profile *profile,
		  const struct image_profile *code)
{
	const struct filter *filter = session_filter(profile->quality.session);
	struct survey survey = { coverage, profile, code, profile->flow == CODE_FLOW_NONE };
	size_t count;
	const struct function *functions = image_functions(code->image, &count);
	bool succeeded = true;

	survey.rows.items = image_source_rows(code->image, &survey.rows.count);
	for (size_t i = 0; succeeded && survey.rows.count && i < count; i++)
		if (name_set_is_empty(&filter->symbols) ||
		    filter_passes_function(filter, &functions[i]))
			succeeded = add_function(&survey, &functions[i]);
	listing_deinit(&survey.listing);
	line_map_deinit(&survey.busiest);
	line_map_deinit(&survey.least);
	return succeeded;
}

/* 0 for two items that are to become one. */
static int by_subject(const void *left, const void *right)
{
	const struct covered *a = left, *b = right;
	int order = a->file == b->file ? 0 : strcmp(a->file, b->file);

	if (order || a->kind != b->kind)
		return order ? order : COMPARE(a->kind, b->kind);
	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->kind == COVERED_FUNCTION)
		return strcmp(a->name, b->name);
	return a->kind == COVERED_BRANCH ? COMPARE(a->serial, b->serial) : 0;
}

void coverage_finish(struct coverage *coverage)
{
	size_t kept = 0;

	vector_sort(coverage, by_subject);
	vector_for_each(covered, coverage) {
		if (kept && by_subject(covered, &coverage->items[kept - 1]) == 0)
			coverage->items[kept - 1].count += covered->count;
		else
			coverage->items[kept++] = *covered;
	}
	coverage->count = kept;
}

void coverage_deinit(struct coverage *coverage)
{
	vector_deinit(coverage);
}
