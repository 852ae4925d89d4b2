/* What can still be asked about a query's latest answer: its totals and its quality. */
#include "decoder/api/api.h"
#include "decoder/format/quality/summary.h"

void last_answer_deinit(struct last_answer *answer)
{
	vector_deinit(&answer->totals);
	vector_deinit(&answer->problems);
	problems_deinit(&answer->found);
	*answer = (struct last_answer){ 0 };
}

static const uint8_t public_kinds[] = {
	[PROBLEM_DAMAGED_FILE] = PTD_PROBLEM_DAMAGED_FILE,
	[PROBLEM_GAP] = PTD_PROBLEM_GAP,
	[PROBLEM_UNDECODABLE] = PTD_PROBLEM_UNDECODABLE,
	[PROBLEM_LOST_SAMPLES] = PTD_PROBLEM_LOST_SAMPLES,
	[PROBLEM_MISSING_BINARY] = PTD_PROBLEM_MISSING_BINARY,
	[PROBLEM_WRONG_BINARY] = PTD_PROBLEM_WRONG_BINARY,
	[PROBLEM_IGNORED_RECORDS] = PTD_PROBLEM_IGNORED_RECORDS,
	[PROBLEM_LOST_MAPS] = PTD_PROBLEM_LOST_MAPS,
	[PROBLEM_PRESUMED_CODE] = PTD_PROBLEM_PRESUMED_CODE,
	[PROBLEM_GUESSED_TASKS] = PTD_PROBLEM_GUESSED_TASKS,
	[PROBLEM_DOUBTFUL_BINARY] = PTD_PROBLEM_DOUBTFUL_BINARY,
	[PROBLEM_MISSING_SOURCE] = PTD_PROBLEM_MISSING_SOURCE,
	[PROBLEM_DOUBTFUL_SAMPLES] = PTD_PROBLEM_DOUBTFUL_SAMPLES,
	[PROBLEM_CUT_STACKS] = PTD_PROBLEM_CUT_STACKS,
};

_Static_assert(ARRAY_SIZE(public_kinds) == PROBLEM_KIND_COUNT, "a kind lacks its public name");

void last_answer_take_quality(struct writer *writer, const struct quality *quality)
{
	struct question *question = question_of(writer);
	struct last_answer *answer = &question->asker->last_answer;
	const struct trace_counts *counts = &quality->trace.total.counts;
	size_t known = answer->found.list.count;
	struct writer summary = { 0 };

	problems_add_all(&answer->found, quality);
	if (quality_trace_failed(quality) && !question->skips_instructions)
		problems_add_failure(&answer->found, quality);
	writer->text.failed |= answer->found.failed;
	for (size_t i = known; i < answer->found.list.count; i++) {
		const struct problem *found = &answer->found.list.items[i];
		struct ptd_problem problem = { found->message, found->hint,
					       public_kinds[found->kind] };

		writer->text.failed |= !vector_push(&answer->problems, problem);
	}
	quality_print_summary(&summary, quality);
	answer->quality = (struct ptd_quality){
		.is_complete = !answer->found.is_incomplete,
		.trace_bytes = counts->trace_bytes,
		.decoded_bytes = quality_decoded_bytes(counts),
		.gaps = trace_counts_gaps(counts),
		.lost_records = quality->samples.lost_records,
		.lost_samples = quality->samples.lost_samples,
		.summary = arena_strdup(&answer->found.strings, text_string(&summary.text)),
	};
	writer->text.failed |= summary.text.failed || !answer->quality.summary;
	text_deinit(&summary.text);
	answer->has_quality = !writer->text.failed;
}

void last_answer_take_warning(struct writer *writer, struct sentence *warning)
{
	struct last_answer *answer = &question_of(writer)->asker->last_answer;
	struct arena *strings = &answer->found.strings;
	struct ptd_problem problem = {
		arena_strndup(strings, text_string(&warning->text), sentence_cause_length(warning)),
		arena_strdup(strings, sentence_hint(warning)), PTD_PROBLEM_OTHER
	};

	writer->text.failed |=
		!problem.message || !problem.hint || !vector_push(&answer->problems, problem);
}

int ptd_quality(const ptd_query *query, struct ptd_quality *quality, size_t size)
{
	if (!query || !quality || !api_is_size(size))
		return PTD_ERR_ARGUMENT;
	/* Until the question ends, problems can be added, and the list can move. */
	if (query->is_answering || !query->last_answer.has_quality)
		return PTD_ERR_NO_DATA;

	struct ptd_quality found = query->last_answer.quality;

	found.problems = query->last_answer.problems.items;
	found.problem_count = (uint32_t)query->last_answer.problems.count;
	api_copy(quality, size, &found, sizeof(found));
	return PTD_OK;
}

int ptd_total(const ptd_query *query, uint32_t event, struct ptd_row *total, size_t size)
{
	if (!query || !total || !api_is_size(size))
		return PTD_ERR_ARGUMENT;
	vector_for_each(each, &query->last_answer.totals)
		if (each->key.event == event) {
			api_copy(total, size, each, sizeof(*each));
			return PTD_OK;
		}
	return PTD_ERR_NO_DATA;
}
