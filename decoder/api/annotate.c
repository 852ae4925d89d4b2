/* A function's instructions and source lines, with their counts. */
#include <errno.h>

#include "base/cleanup.h"
#include "decoder/analysis/code/source_lines.h"
#include "decoder/api/api.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/source_warnings.h"

SAME_VALUE(PTD_COUNTS_NONE, CODE_FLOW_NONE);
SAME_VALUE(PTD_COUNTS_TRACED, CODE_FLOW_TRACED);
SAME_VALUE(PTD_COUNTS_LBR, CODE_FLOW_LBR);

/* Lines without code: so many before and after those with, and all of a gap up to the longest. */
enum { LINES_BEFORE = 3, LINES_AFTER = 1, LONGEST_GAP = 30 };

struct lister {
	struct question *question;
	struct annotation annotation;
	struct source_lines counted;
	struct source_files sources;
	VECTOR(uint32_t) places;    /* of each of `counted` among the lines that are given */
	const struct code_hit *sum; /* of the event at hand; NULL for the trace */
};

static void lister_deinit(struct lister *lister)
{
	annotation_deinit(&lister->annotation);
	source_lines_deinit(&lister->counted);
	source_files_deinit(&lister->sources);
	vector_deinit(&lister->places);
}

static const char *keep(struct lister *lister, const void *text, size_t length)
{
	const char *copy = arena_strndup(&lister->question->parts, text, length);

	lister->annotation.failed |= !copy;
	return copy;
}

static const char *text_of(struct lister *lister, const char *file, uint32_t line)
{
	struct image *image = lister->annotation.subject.code->image;
	struct bytes text = file ? source_files_indented_line(&lister->sources, image, file, line)
				 : (struct bytes){ 0 };

	return text.size ? keep(lister, text.data, text.size) : "";
}

/* The lines that are given for one that has code. */
static void find_extent(const struct source_lines *lines, const struct counted_line *line,
			uint32_t *first, uint32_t *last)
{
	bool has_next = line < vector_last(lines) && line->file && line[1].file &&
			string_equal(line->file, line[1].file);
	bool has_previous =
		line > lines->items && line->file && string_equal(line->file, line[-1].file);

	*first = *last = line->line;
	if (!line->file)
		return;
	if (has_previous && line->line - line[-1].line <= LONGEST_GAP)
		*first = line[-1].line + 1;
	else
		*first -= MIN(LINES_BEFORE, line->line - 1);
	if (!has_next || line[1].line - line->line > LONGEST_GAP)
		*last += MIN(LINES_AFTER, UINT32_MAX - line->line);
}

static bool add_lines(struct lister *lister, struct ptd_listing *listing)
{
	const struct source_lines *counted = &lister->counted;
	struct ptd_listed_line *lines;
	uint32_t first, last;
	size_t count = 0;

	vector_for_each(line, counted) {
		find_extent(counted, line, &first, &last);
		count += last - first + 1;
	}
	lister->places.count = 0;
	listing->lines = lines = question_array(lister->question, count, sizeof(*lines));
	if (!lines || !vector_reserve(&lister->places, counted->count))
		return false;
	vector_for_each(line, counted) {
		find_extent(counted, line, &first, &last);
		lister->places.items[lister->places.count++] =
			listing->line_count + line->line - first;
		for (uint64_t number = first; number <= last; number++)
			lines[listing->line_count++] = (struct ptd_listed_line){
				line->file, text_of(lister, line->file, (uint32_t)number),
				.line = (uint32_t)number, .has_code = number == line->line
			};
	}
	return true;
}

static struct ptd_target target_at(struct lister *lister, struct image *image, uint64_t offset,
				   uint64_t count)
{
	return (struct ptd_target){ offset, count,
				    ids_of_function(lister->question->ids,
						    image ? image_function_at(image, offset)
							  : NULL) };
}

static void add_targets(struct lister *lister, const struct listed_insn *listed,
			struct ptd_instruction *item)
{
	struct annotation *annotation = &lister->annotation;
	uint64_t offset;
	bool is_direct = listed_insn_target(listed, &offset);

	annotation_find_targets(annotation, listed);
	if (!is_direct && !annotation->targets.count)
		return;

	struct ptd_target *targets =
		question_array(lister->question, annotation->targets.count, sizeof(*targets));

	if (!(item->targets = targets))
		return;
	if (is_direct)
		targets[item->target_count++] = target_at(
			lister, annotation->subject.code->image, offset,
			listed->insn.kind == X86_INSN_CONDITIONAL ? listed->taken : listed->count);
	vector_for_each(branch, &annotation->targets)
		targets[item->target_count++] =
			target_at(lister, branch->other, branch->to, branch->count);
}

static uint32_t flags_of(const struct listed_insn *listed)
{
	return (listed_insn_is_call(listed) ? PTD_INSTRUCTION_CALL : 0) |
	       (listed->insn.kind == X86_INSN_CONDITIONAL ? PTD_INSTRUCTION_CONDITIONAL : 0) |
	       (listed_insn_is_indirect(listed) ? PTD_INSTRUCTION_INDIRECT : 0);
}

static struct ptd_instruction instruction_of(struct lister *lister,
					     const struct listed_insn *listed)
{
	struct annotation *annotation = &lister->annotation;
	struct image *image = annotation->subject.code->image;
	const char *text = annotation_disassemble(annotation, listed);
	const struct counted_line *line = source_lines_find(&lister->counted, annotation, listed);
	const struct inlined_call *inlined = image_inlined_call_at(image, listed->offset);
	struct code_hit hit = lister->sum
				      ? annotation_samples(annotation, listed, lister->sum->event)
				      : (struct code_hit){ .period = listed->count };
	struct ptd_instruction item = {
		.offset = listed->offset,
		.address = shown_address(image, listed->offset),
		.cost = hit.period,
		.samples = hit.samples,
		.count = listed->count,
		.text = text ? keep(lister, text, strlen(text)) : NULL,
		.line = line ? lister->places.items[line - lister->counted.items] : 0,
		.flags = flags_of(listed),
	};

	if (inlined && inlined->function != annotation->subject.function)
		item.inlined = ids_of_function(lister->question->ids, inlined->function);
	add_targets(lister, listed, &item);
	return item;
}

static bool give_listing(struct lister *lister, const struct code_hit *sum, struct error *err)
{
	struct question *question = lister->question;
	struct annotation *annotation = &lister->annotation;
	const struct code_profile *profile = annotation->profile;
	struct ptd_instruction *instructions =
		question_array(question, annotation->listing.count, sizeof(*instructions));
	struct ptd_listing listing = {
		.calls = annotation->entries,
		.instructions = instructions,
		.function = ids_of_function(question->ids, annotation->subject.function),
		.event = ids_of_event(question->ids,
				      sum ? profile->events.items[sum->event].event : NULL),
		.counts = annotation_has_counts(annotation) ? profile->flow : CODE_FLOW_NONE,
	};

	lister->sum = sum;
	if (!instructions || annotation->failed || !add_lines(lister, &listing))
		return error_no_memory(err);
	vector_for_each(listed, &annotation->listing) {
		struct ptd_instruction item = instruction_of(lister, listed);
		struct ptd_listed_line *line = (struct ptd_listed_line *)&listing.lines[item.line];

		instructions[listing.instruction_count++] = item;
		listing.cost = add_saturating(listing.cost, item.cost);
		listing.samples += item.samples;
		line->cost = add_saturating(line->cost, item.cost);
		line->samples += item.samples;
		line->count += item.count;
	}
	if ((errno = lister->sources.shortage))
		return error_errno(err, "cannot read a source file");
	if (annotation->failed)
		return error_no_memory(err);
	return question_give(question, &listing, sizeof(listing), err) &&
	       question_flush(question, err);
}

static bool give_subject(struct lister *lister, const struct subject *subject, struct error *err)
{
	struct annotation *annotation = &lister->annotation;

	annotation_load(annotation, subject);
	source_lines_count(&lister->counted, annotation);
	if (annotation->profile->flow == CODE_FLOW_TRACED && !give_listing(lister, NULL, err))
		return false;
	vector_for_each(sum, &annotation->sums)
		if (!give_listing(lister, sum, err))
			return false;
	return !annotation->failed || error_no_memory(err);
}

static bool give_listings(struct question *question, struct error *err)
{
	struct query *query = &question->query;
	const struct function *meant = query->filter->symbols.meant;
	AUTO(code_profile_deinit) struct code_profile profile;
	AUTO(subjects_deinit) struct subjects subjects = { 0 };
	AUTO(lister_deinit)
	struct lister lister = { question, .sources = { question->settings.source_folder,
							session_name(query->session) } };

	if (!code_profile_init_for_subjects(
		    &profile, query,
		    meant ? function_is_inlined(meant) : question->settings.order.inlines, err) ||
	    !annotation_init(&lister.annotation, &profile, err) ||
	    !annotation_find_subjects(&lister.annotation, &subjects, err) ||
	    !conclude_decoding(&question->writer, &profile.quality, err) ||
	    !conclude_subjects(&question->writer, &subjects, query, err))
		return false;
	subjects_choose(&subjects, query->filter, 0, 0);
	vector_for_each(subject, &subjects)
		if (!give_subject(&lister, subject, err))
			return false;
	warn_of_sources(&question->writer, &lister.sources);
	return true;
}

int ptd_annotate(ptd_query *query, size_t listing_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, (struct request){ give_listings, true, listing_size, take,
						     context, .takes_call = true });
}
