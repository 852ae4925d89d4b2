/* lcov's tracefile: a record for each source file, with its functions, branches and lines. */
#include <ctype.h>

#include "base/cleanup.h"
#include "cmd/export/binaries.h"
#include "cmd/output/display.h"
#include "cmd/output/message.h"
#include "decoder/analysis/coverage.h"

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

static void add_number(struct text *text, uint64_t number, char ending)
{
	text_add_decimal(text, number, 0, ' ');
	text_add_char(text, ending);
}

/* Readers end a name at a comma. */
static void end_with_name(struct text *text, const char *name)
{
	size_t start = text->length;

	display_add(text, name);
	for (size_t i = start; i < text->length; i++)
		if (text->data[i] == ',')
			text->data[i] = ';';
	text_add_char(text, '\n');
}

static void add_functions(struct text *text, struct items functions)
{
	size_t hit = 0;

	for (const struct covered *function = functions.at; function < functions.end; function++) {
		text_add(text, "FN:");
		add_number(text, function->line, ',');
		end_with_name(text, function->name);
	}
	for (const struct covered *function = functions.at; function < functions.end; function++) {
		text_add(text, "FNDA:");
		add_number(text, function->count, ',');
		end_with_name(text, function->name);
		hit += function->count > 0;
	}
	text_printf(text, "FNF:%td\nFNH:%zu\n", functions.end - functions.at, hit);
}

/* Each conditional branch of a line is a block, whose way 0 falls through and way 1 is taken. */
static void add_branches(struct text *text, struct items branches)
{
	size_t hit = 0, block = 0;

	for (const struct covered *branch = branches.at; branch < branches.end; branch++) {
		uint64_t ways[] = { branch->count - branch->taken, branch->taken };

		block = branch > branches.at && branch[-1].line == branch->line ? block + 1 : 0;
		for (size_t way = 0; way < ARRAY_SIZE(ways); way++) {
			text_add(text, "BRDA:");
			add_number(text, branch->line, ',');
			add_number(text, block, ',');
			add_number(text, way, ',');
			if (branch->count)
				add_number(text, ways[way], '\n');
			else
				text_add(text, "-\n");
			hit += ways[way] > 0;
		}
	}
	text_printf(text, "BRF:%td\nBRH:%zu\n", 2 * (branches.end - branches.at), hit);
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
static void add_path(struct output *out, const char *path)
{
	size_t start = out->text.length;

	for (const char *c = path; *c; c++)
		if (iscntrl((unsigned char)*c))
			text_printf(&out->text, "\\x%02x", *c);
		else
			text_add_char(&out->text, *c);
	if (out->text.length - start > strlen(path))
		message_warn(out, "readers will not find %s, whose name has to be escaped", path);
}

static void write_files(struct output *out, const struct coverage *coverage)
{
	const struct covered *end = coverage->items + coverage->count;

	for (struct items file = { coverage->items, coverage->items };
	     file.at < end && output_drain(out);) {
		while (file.end < end && string_equal(file.end->file, file.at->file))
			file.end++;
		text_add(&out->text, "TN:\nSF:");
		add_path(out, file.at->file);
		text_add_char(&out->text, '\n');
		add_functions(&out->text, take_kind(&file, COVERED_FUNCTION));
		add_branches(&out->text, take_kind(&file, COVERED_BRANCH));
		add_lines(&out->text, take_kind(&file, COVERED_LINE));
		text_add(&out->text, "end_of_record\n");
	}
}

static bool lacks_lines(const struct export_job *job, struct image *image, struct error *err)
{
	AUTO(text_deinit) struct text why = { 0 };

	if (!image_origin(image)->has_code && image_explain(image, &why))
		return error_set(err, "%s: %s", session_name(job->session), text_string(&why));
	if (image_explain_source(image, &why))
		return error_set(err, "%s: %s", image_name(image), text_string(&why));
	return error_set(err,
			 "%s has no source lines; build it with -g, supply its debug file "
			 "with --binary, or choose another binary with --dsos",
			 image_name(image));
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
			return error_no_memory(err);
		if (coverage.count == before && !without_lines)
			without_lines = code->image;
	}
	if (!coverage.count)
		return without_lines ? lacks_lines(job, without_lines, err)
				     : export_no_binary(job, &profile, err);
	if (without_lines)
		message_warn(job->out, "binaries without source lines are left out, such as %s",
			     image_name(without_lines));
	if (profile.flow != CODE_FLOW_TRACED)
		message_warn(
			job->out,
			"%s holds samples and no trace, so a line with a count of 0 may have run",
			session_name(job->session));
	coverage_finish(&coverage);
	write_files(job->out, &coverage);
	return true;
}

const struct export_format lcov_format = { .name = "lcov",
					   .file_names = { "*.info", "*.lcov" },
					   .write = write_lcov };
