/* What ran of the code of one image, by its line table and its inlined calls. */
#include "decoder/analysis/code/coverage.h"
#include "decoder/analysis/code/listing.h"
#include "decoder/image/dwarf/source.h"

/* A line in one copy of its code. */
struct line_copy {
	const char *file;
	uint32_t line;
	uint32_t number; /* of its source_copy */
};

static uint64_t copy_hash(struct line_copy copy)
{
	return hash_combine((uint64_t)copy.number << 32 | copy.line, hash_string(copy.file));
}

static bool copy_equal(struct line_copy a, struct line_copy b)
{
	return a.line == b.line && a.number == b.number && string_equal(a.file, b.file);
}

DEFINE_MAP(line_map, struct line_copy, uint64_t, copy_hash, copy_equal);

/* In place of the number of an inlined copy. */
enum { NEVER_ENTERED = UINT32_MAX };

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
	const struct function *function; /* at hand */
	size_t first_row, end_row;	 /* its own */
	struct listing listing;		 /* likewise */
	struct source_copies copies;	 /* likewise */
	VECTOR(uint32_t) copy_numbers;	 /* likewise, by row: the innermost */
	struct line_map busiest;	 /* likewise, by copy */
	struct line_map least; /* likewise, by line: what holds even if its copies add up to less */
};

static uint64_t samples_in(const struct survey *survey, uint64_t start, uint64_t end)
{
	const struct image_profile *code = survey->code;
	uint64_t samples = 0;

	for (size_t i = FIRST_AT(&code->hits, offset, start);
	     i < code->hits.count && code->hits.items[i].offset < end; i++)
		samples += code->hits.items[i].samples;
	return samples;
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

		if (listed->insn.kind == X86_INSN_CONDITIONAL &&
		    !coverage_note(survey->coverage, branch))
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

static bool add_row(struct survey *survey, const struct source_row *row, uint32_t copy_number)
{
	struct line_copy copy = { row->file, row->line };
	uint64_t count = count_of_row(survey, row);

	if (!row->line)
		return true;
	if (row->start == row->end)
		return !row->is_statement || note_most(&survey->least, copy, count);
	if (copy_number == NEVER_ENTERED)
		count = 0;
	copy.number = count ? copy_number : 0;
	return note_most(&survey->busiest, copy, count) &&
	       (survey->has_only_samples || add_branches(survey, row));
}

static bool add_line(struct survey *survey, struct line_copy copy, uint64_t count)
{
	return coverage_note(survey->coverage,
			     (struct covered){ copy.file, copy.line, COVERED_LINE, count });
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

/* The index of the first row of the function at hand that starts at `offset` or later. */
static size_t row_at(const struct survey *survey, uint64_t offset)
{
	return MIN(MAX(FIRST_AT(&survey->rows, start, offset), survey->first_row), survey->end_row);
}

/* gcc marks a statement with an empty row. Its other code may have been moved out, or be shared. */
static bool begins_statement(const struct survey *survey, const struct source_row *row)
{
	if (row->start == row->end)
		return false;
	return row->is_statement || (row > survey->rows.items && row[-1].is_statement &&
				     row[-1].start == row->start && row[-1].line == row->line);
}

static bool has_run(const struct survey *survey, const struct source_copy *range)
{
	for (size_t i = row_at(survey, range->start), end = row_at(survey, range->end); i < end;
	     i++) {
		const struct source_row *row = &survey->rows.items[i];

		if ((!range->number || survey->has_only_samples || begins_statement(survey, row)) &&
		    count_of_row(survey, row))
			return true;
	}
	return false;
}

static void claim_rows(struct survey *survey, const struct source_copy *range, uint32_t number)
{
	for (size_t i = row_at(survey, range->start), end = row_at(survey, range->end); i < end;
	     i++)
		survey->copy_numbers.items[i - survey->first_row] = number;
}

/* How often a jump within the range led back to its copy's entry. */
static uint64_t loops_in(const struct survey *survey, const struct source_copy *range,
			 uint64_t entry)
{
	const struct code_branches *branches = &survey->code->branches;
	uint64_t loops = 0;

	for (size_t i = FIRST_AT(branches, from, range->start);
	     i < branches->count && branches->items[i].from < range->end; i++)
		if (branches->items[i].to == entry &&
		    branches->items[i].other == survey->code->image)
			loops += branches->items[i].count;
	return loops;
}

/* clang names no entry, and the first range may begin with padding, which has no line. */
static uint64_t entry_of(const struct survey *survey, const struct source_copy *copy)
{
	if (copy->entry != copy->start)
		return copy->entry;
	for (size_t i = row_at(survey, copy->start), end = row_at(survey, copy->end); i < end; i++)
		if (survey->rows.items[i].line)
			return survey->rows.items[i].start;
	return copy->entry;
}

/* The ranges from `copy` up to `end` are its own. */
static uint64_t calls_of_inlined(const struct survey *survey, const struct source_copy *copy,
				 const struct source_copy *end)
{
	const struct listed_insn *entry = listing_find(&survey->listing, entry_of(survey, copy));
	uint64_t loops = 0;

	if (!entry || survey->has_only_samples)
		return 0;
	for (; entry->jumps_in && copy < end; copy++)
		loops += loops_in(survey, copy, entry->offset);
	return entry->count - MIN(entry->count, MIN(loops, entry->jumps_in));
}

/* gcc's ".part" is the rest of a function whose start was inlined, and is counted there. */
static uint64_t calls_of_function(const struct survey *survey)
{
	const struct function *function = survey->function;
	const struct listed_insn *entry = listing_find(&survey->listing, function->entry);

	if (!entry || survey->has_only_samples || function_part_suffix(function) ||
	    strstr(function_linkage_name(function), ".part."))
		return 0;
	if (survey->profile->flow == CODE_FLOW_TRACED)
		return code_profile_calls(survey->profile, function);
	return entry->count - MIN(entry->count, entry->jumps_in);
}

/* gcc's DWARF has no such name for a function that is local to its file. */
static bool is_mangled(const char *name)
{
	return strncmp(name, "_Z", 2) == 0;
}

/* For code of which only the lines are known, as in assembly or with -gline-tables-only. */
static void declare_by_symbol(const struct survey *survey, struct covered *covered)
{
	const struct source_row *first = &survey->rows.items[survey->first_row];

	if (survey->function->kind != FUNCTION_SYMBOL || function_part_suffix(survey->function))
		return;
	covered->name = function_linkage_name(survey->function);
	covered->file = first->file;
	covered->line = first->line;
}

static bool add_copy(struct survey *survey, const struct source_copy *copy,
		     const struct source_copy *end)
{
	struct covered covered = { copy->file, copy->line, COVERED_FUNCTION,
				   .name = copy->linkage_name };
	const char *symbol = function_linkage_name(survey->function);

	covered.count =
		copy->number ? calls_of_inlined(survey, copy, end) : calls_of_function(survey);
	covered.has_run = covered.count;
	for (const struct source_copy *range = copy; range < end && !covered.has_run; range++)
		covered.has_run = has_run(survey, range);
	for (const struct source_copy *range = copy; copy->number && range < end; range++)
		claim_rows(survey, range, covered.has_run ? copy->number : NEVER_ENTERED);
	if (copy->is_own_part)
		covered.count = 0;
	if (!copy->number && (!covered.name || !covered.file || !covered.line))
		declare_by_symbol(survey, &covered);
	if (!covered.name || !covered.file || !covered.line)
		return true;
	if (!copy->number && is_mangled(symbol) && !is_mangled(covered.name) &&
	    !(covered.symbol =
		      arena_strndup(&survey->coverage->arena, symbol, strcspn(symbol, "."))))
		return false;
	return coverage_note(survey->coverage, covered) &&
	       add_line(survey, (struct line_copy){ covered.file, covered.line }, 0);
}

static bool add_copies(struct survey *survey)
{
	struct source_copies *copies = &survey->copies;

	survey->copy_numbers.count = 0;
	if (!vector_extend_to(&survey->copy_numbers, survey->end_row - survey->first_row) ||
	    !image_source_copies(survey->code->image, survey->function->start, copies) ||
	    (!copies->count && !vector_push(copies, (struct source_copy){ .end = UINT64_MAX })))
		return false;
	for (size_t first = 0, end = 0; first < copies->count; first = end) {
		while (end < copies->count &&
		       copies->items[end].number == copies->items[first].number)
			end++;
		if (!add_copy(survey, &copies->items[first], &copies->items[end]))
			return false;
	}
	return true;
}

static bool add_function(struct survey *survey, const struct function *function)
{
	survey->function = function;
	survey->first_row = FIRST_AT(&survey->rows, start, function->start);
	survey->end_row = FIRST_AT(&survey->rows, start, function->end);
	if (survey->first_row >= survey->end_row)
		return true;
	line_map_deinit(&survey->busiest);
	line_map_deinit(&survey->least);
	if (!listing_of_whole(&survey->listing, survey->code, function) || !add_copies(survey))
		return false;
	for (size_t i = 0; i < survey->copy_numbers.count; i++)
		if (!add_row(survey, &survey->rows.items[survey->first_row + i],
			     survey->copy_numbers.items[i]))
			return false;
	return add_lines(survey);
}

bool coverage_add(struct coverage *coverage, const struct code_profile *profile,
		  const struct image_profile *code)
{
	const struct query *query = profile->quality.query;
	const struct filter *filter = query->filter;
	struct survey survey = { coverage, profile, code, profile->flow == CODE_FLOW_NONE };
	size_t count;
	const struct function *functions = image_functions(code->image, &count);
	bool succeeded = true;

	survey.rows.items = image_source_rows(code->image, &survey.rows.count);
	for (size_t i = 0; succeeded && survey.rows.count && i < count; i++)
		if (name_set_is_empty(&filter->symbols) ||
		    filter_passes_function(filter, &functions[i]))
			succeeded = !progress_hook_is_cancelled(&query->progress) &&
				    add_function(&survey, &functions[i]);
	listing_deinit(&survey.listing);
	vector_deinit(&survey.copies);
	vector_deinit(&survey.copy_numbers);
	line_map_deinit(&survey.busiest);
	line_map_deinit(&survey.least);
	return succeeded;
}
