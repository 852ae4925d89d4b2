/*
 * lcov's tracefile: a record for each source file, with its functions, branches and lines.
 *
 * lcov 2 refuses a record in which those three disagree. lcov 1 misreads the last line of a
 * function, so none is given, and lcov 2 then takes a function to end where the next begins.
 */
#include <ctype.h>
#include <inttypes.h>

#include "base/cleanup.h"
#include "decoder/analysis/code/coverage.h"
#include "decoder/format/display.h"
#include "decoder/format/export/binaries.h"

/* The items of one file that are still to be written. */
struct items {
	const struct covered *at, *end;
};

static struct items take_kind(struct items *items, enum covered_kind kind)
{
	const struct covered *first = items->at;

	while (items->at < items->end && items->at->kind == kind)
		items->at++;
	return (struct items){ first, items->at };
}

static void add_number(struct text *text, uint64_t number, char terminator)
{
	text_add_decimal(text, number, 0, ' ');
	text_add_char(text, terminator);
}

/* Passes over the lines before this one, and takes the items that are on it. */
static struct items take_line(struct items *items, uint32_t line)
{
	while (items->at < items->end && items->at->line < line)
		items->at++;

	const struct covered *first = items->at;

	while (items->at < items->end && items->at->line == line)
		items->at++;
	return (struct items){ first, items->at };
}

static bool any_ran(struct items items)
{
	while (items.at < items.end && !items.at->count)
		items.at++;
	return items.at < items.end;
}

DEFINE_STRING_MAP(name_lines, uint32_t);

/* The functions of one file, as they are written. */
struct function_list {
	struct text *declarations, counts;
	struct name_lines first_lines;
	size_t found, hit;
};

static void function_list_deinit(struct function_list *list)
{
	text_deinit(&list->counts);
	name_lines_deinit(&list->first_lines);
}

/* Readers end a name at a comma. */
static void list_name(struct function_list *list, uint32_t line, uint64_t count, const char *name,
		      bool adds_line)
{
	struct text *text = list->declarations;

	text_add(text, "FN:");
	add_number(text, line, ',');

	size_t start = text->length;

	display_add(text, name);
	for (size_t i = start; i < text->length; i++)
		if (text->data[i] == ',')
			text->data[i] = ';';
	if (adds_line)
		text_printf(text, ":%" PRIu32, line);
	text_add_char(text, '\n');
	text_add(&list->counts, "FNDA:");
	add_number(&list->counts, count, ',');
	text_add_bytes(&list->counts, text->data + start, text->length - start);
	list->found++;
	list->hit += count > 0;
}

/* A name may be declared on only one line of a file. */
static void list_function(struct function_list *list, const struct covered *function)
{
	uint32_t *first = name_lines_insert(&list->first_lines, function->name);

	if (first && !*first)
		*first = function->line;
	list->counts.failed |= !first;
	list_name(list, function->line, function->count, function->name,
		  first && *first != function->line);
}

/*
 * Lines can run after the start of a function that did not: the rest of the one that holds a
 * lambda, or a variable's initialiser. They get an entry of their own, which ends that function.
 */
static void add_functions(struct text *text, struct items functions, struct items lines)
{
	AUTO(function_list_deinit) struct function_list list = { text };

	while (functions.at < functions.end) {
		struct items here = take_line(&functions, functions.at->line);
		uint32_t next = functions.at < functions.end ? functions.at->line : UINT32_MAX;

		for (const struct covered *function = here.at; function < here.end; function++)
			list_function(&list, function);
		if (any_ran(here))
			continue;
		while (lines.at < lines.end && lines.at->line < next &&
		       (lines.at->line < here.at->line || !lines.at->count))
			lines.at++;
		if (lines.at < lines.end && lines.at->line < next)
			list_name(&list, lines.at->line, lines.at->count, "[other code]", true);
	}
	text_add_bytes(text, list.counts.data, list.counts.length);
	text->failed |= list.counts.failed;
	text_printf(text, "FNF:%zu\nFNH:%zu\n", list.found, list.hit);
}

static void add_way(struct text *text, uint32_t line, size_t block, size_t way,
		    const uint64_t *count)
{
	text_add(text, "BRDA:");
	add_number(text, line, ',');
	add_number(text, block, ',');
	add_number(text, way, ',');
	if (count)
		add_number(text, *count, '\n');
	else
		text_add(text, "-\n");
}

/*
 * Each conditional branch of a line is a block, whose way 0 falls through and way 1 is taken. A
 * line that ran without reaching any has one more block, for that way through it. A branch that ran
 * on a line that did not is code that the compiler left without a line.
 */
static void add_branches(struct text *text, struct items branches, struct items lines)
{
	size_t found = 0, hit = 0;

	while (branches.at < branches.end) {
		struct items here = take_line(&branches, branches.at->line);
		const struct covered *line = take_line(&lines, here.at->line).at;

		for (const struct covered *branch = here.at; branch < here.end; branch++) {
			uint64_t ways[] = { branch->count - branch->taken, branch->taken };
			bool has_run = branch->count && line->count;

			for (size_t way = 0; way < ARRAY_SIZE(ways); way++, found++) {
				add_way(text, line->line, (size_t)(branch - here.at), way,
					has_run ? &ways[way] : NULL);
				hit += has_run && ways[way];
			}
		}
		if (line->count && !any_ran(here)) {
			add_way(text, line->line, (size_t)(here.end - here.at), 0, &line->count);
			found++;
			hit++;
		}
	}
	text_printf(text, "BRF:%zu\nBRH:%zu\n", found, hit);
}

static void add_lines(struct text *text, struct items lines)
{
	size_t hit = 0;

	for (const struct covered *line = lines.at; line < lines.end; line++) {
		text_add(text, "DA:");
		add_number(text, line->line, ',');
		add_number(text, line->count, '\n');
		hit += line->count > 0;
	}
	text_printf(text, "LF:%td\nLH:%zu\n", lines.end - lines.at, hit);
}

/* Readers open the file, so its name keeps all the bytes that can be part of a line. */
static void add_path(struct writer *out, const char *path)
{
	size_t start = out->text.length;

	for (const char *c = path; *c; c++)
		if (iscntrl((unsigned char)*c))
			text_printf(&out->text, "\\x%02x", *c);
		else
			text_add_char(&out->text, *c);
	if (out->text.length - start > strlen(path))
		writer_warn(out, "readers will not find %s, whose name has to be escaped", path);
}

static void write_files(struct writer *out, const struct coverage *coverage)
{
	const struct covered *end = coverage->items + coverage->count;

	for (struct items file = { coverage->items, coverage->items };
	     file.at < end && writer_flush_if_full(out);) {
		while (file.end < end && string_equal(file.end->file, file.at->file))
			file.end++;
		text_add(&out->text, "TN:\nSF:");
		add_path(out, file.at->file);
		text_add_char(&out->text, '\n');

		struct items functions = take_kind(&file, COVERED_FUNCTION);
		struct items branches = take_kind(&file, COVERED_BRANCH);
		struct items lines = take_kind(&file, COVERED_LINE);

		add_functions(&out->text, functions, lines);
		add_branches(&out->text, branches, lines);
		add_lines(&out->text, lines);
		text_add(&out->text, "end_of_record\n");
	}
}

static bool lacks_lines(const struct export_job *job, struct image *image, struct error *err)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	if (!image_origin(image)->has_code && image_explain(image, &why)) {
		sentence_to_error(&why, ERROR_NO_DATA, err);
		return error_wrap(err, "%s", session_name(job->query->session));
	}
	if (image_explain_source(image, &why)) {
		sentence_to_error(&why, ERROR_NO_DATA, err);
		return error_wrap(err, "%s", image_name(image));
	}
	return error_set(err, ERROR_NO_DATA,
			 "%s has no source lines; build it with -g, supply its debug file "
			 "with %s, or choose another binary with --dsos",
			 image_name(image),
			 image_kind(image) == IMAGE_KERNEL ? "--vmlinux" : "--binary");
}

static bool write_lcov(const struct export_job *job, struct error *err)
{
	AUTO(code_profile_deinit) struct code_profile profile;
	AUTO(coverage_deinit) struct coverage coverage = { 0 };
	struct image *without_lines = NULL;

	if (!export_code_profile(job, &profile, err))
		return false;
	vector_for_each(code, &profile.images) {
		size_t before = coverage.count;

		if (!export_is_about(job, code))
			continue;
		if (!coverage_add(&coverage, &profile, code))
			return query_fail(job->query, err);
		if (coverage.count == before && !without_lines)
			without_lines = code->image;
	}
	if (!coverage.count)
		return without_lines ? lacks_lines(job, without_lines, err)
				     : export_no_binary(job, &profile, err);
	if (without_lines)
		writer_warn(job->out, "binaries without source lines are left out, such as %s",
			    image_name(without_lines));
	if (profile.flow != CODE_FLOW_TRACED)
		writer_warn(
			job->out,
			"%s holds samples and no trace, so a line with a count of 0 may have run",
			session_name(job->query->session));
	coverage_finish(&coverage);
	write_files(job->out, &coverage);
	return true;
}

const struct export_format lcov_format = { .name = "lcov",
					   .file_names = { "*.info", "*.lcov" },
					   .write = write_lcov };
