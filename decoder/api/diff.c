/* What changed between two queries. */
#include "base/cleanup.h"
#include "decoder/api/api.h"
#include "decoder/format/report/diff/selection.h"
#include "decoder/format/report/diff/words.h"

SAME_VALUE(PTD_CHANGE_MORE_CALLS, CHANGE_MORE_CALLS);
SAME_VALUE(PTD_CHANGE_DEARER_CALLS, CHANGE_DEARER_CALLS);
SAME_VALUE(PTD_CHANGE_CODE_GREW, CHANGE_CODE_GREW);
SAME_VALUE(PTD_CHANGE_INLINED, CHANGE_INLINED);
SAME_VALUE(PTD_CHANGE_RENAMED, CHANGE_RENAMED);

struct diff_arguments {
	ptd_query *baseline;
	double noise_percent;
	bool (*give)(struct question *question, const struct diff_event *event, uint32_t id,
		     struct error *err);
};

static struct ptd_costs costs_of(const struct cost_pair *cost, const uint64_t calls[SIDE_COUNT])
{
	return (struct ptd_costs){ cost->count[OLD], cost->count[NEW],	 calls[OLD],
				   calls[NEW],	     cost->samples[OLD], cost->samples[NEW] };
}

static bool give_changes(struct question *question, const struct diff_event *event, uint32_t id,
			 struct error *err)
{
	AUTO(text_deinit) struct text sentence = { 0 };

	vector_for_each(change, &event->changes) {
		text_clear(&sentence);
		change_add_sentence(&sentence, change);

		struct ptd_change item = {
			arena_strdup(&question->parts, text_string(&sentence)),
			*change->function ? change->function : NULL,
			change->inlined,
			change->callee,
			change->line ? change->line->file : NULL,
			(int64_t)MAX(MIN(change->amount, 0x1p62), -0x1p62),
			costs_of(&change->cost, change->calls),
			change->line ? change->line->line : 0,
			change->is_old_line,
			change->kind,
			id,
			change->path,
		};

		if (!item.text || sentence.failed)
			return error_no_memory(err);
		if (!question_give(question, &item, sizeof(item), err))
			return false;
	}
	return true;
}

static bool give_paths(struct question *question, const struct diff_event *event, uint32_t id,
		       struct error *err)
{
	for (size_t i = ROOT_PATH + 1; i < event->paths.nodes.count; i++) {
		const struct call_path *path = &event->paths.nodes.items[i];
		struct ptd_path item = {
			path->name,
			call_path_function(path)->dso,
			costs_of(&path->total, path->calls),
			path->self.count[OLD],
			path->self.count[NEW],
			path->depth - 1,
			id,
			noise_is_exceeded(&event->changes.noise, &path->total),
		};

		if (!question_give(question, &item, sizeof(item), err))
			return false;
	}
	return true;
}

static void sides_deinit(struct diff_side (*sides)[SIDE_COUNT])
{
	diff_side_deinit(&(*sides)[OLD]);
	diff_side_deinit(&(*sides)[NEW]);
}

static bool compare(struct question *question, struct query *old, struct error *err)
{
	const struct diff_arguments *arguments = question->request.arguments;
	struct diff_rules rules = { { { SORT_DSO, SORT_SYMBOL }, 2 },
				    .noise = { true, (uint64_t)(arguments->noise_percent * 1e7) },
				    .allows_gaps = true };
	AUTO(sides_deinit) struct diff_side sides[SIDE_COUNT] = { 0 };
	AUTO(comparison_deinit) struct comparison comparison = { 0 };

	for (unsigned side = 0; side < SIDE_COUNT; side++)
		if (!diff_side_init_decoded(&sides[side], side == OLD ? old : &question->query,
					    &rules.order, DETAIL_CALL_TREE, &question->writer, err))
			return false;
	if (!diff_sides_share_selection(sides, &question->writer, err) ||
	    !comparison_init(&comparison, sides, &rules, err) ||
	    !session_check(old->session, err) || !comparison_check_paths(&comparison, err))
		return false;
	vector_for_each(note, &comparison.notes)
		writer_warn(&question->writer, "%s", *note);
	vector_for_each(event, &comparison.events)
		if (event->paths.nodes.count &&
		    !arguments->give(question, event,
				     ids_of_event(question->ids, event->paths.costs[NEW]->recorded),
				     err))
			return false;
	return question_flush(question, err);
}

static bool answer_diff(struct question *question, struct error *err)
{
	const struct diff_arguments *arguments = question->request.arguments;
	ptd_query *baseline = arguments->baseline;

	if (!baseline || baseline->is_spoiled)
		return error_set(err, ERROR_ARGUMENT,
				 "no baseline is given, or it has a wrong option");
	if (!(arguments->noise_percent >= 0 && arguments->noise_percent <= 1e9))
		return error_set(err, ERROR_ARGUMENT, "the noise is not a percentage");

	ptd_recording *recording = baseline->recording;
	bool is_apart = recording != question->asker->recording,
	     was_answering = baseline->is_answering;
	struct query_settings settings = baseline->settings;
	struct query_options options = { &settings.filter, .progress = question->query.progress };
	struct query old = { 0 };

	if (is_apart && atomic_exchange(&recording->is_busy, true))
		return error_set(err, ERROR_ARGUMENT,
				 "the baseline's recording is busy with another question");
	if (is_apart)
		session_recover(recording->session);
	baseline->is_answering = true;

	bool is_answered = options_finish(query_settings_options, &settings, err) &&
			   query_init(&old, recording->session, &options, err) &&
			   compare(question, &old, err);

	query_deinit(&old);
	is_answered = session_check(recording->session, err) && is_answered;
	baseline->is_answering = was_answering;
	if (is_apart)
		recording->is_busy = false;
	return is_answered;
}

int ptd_diff(ptd_query *query, ptd_query *baseline, double noise_percent, size_t change_size,
	     ptd_batch_fn *take, void *context)
{
	struct diff_arguments arguments = { baseline, noise_percent, give_changes };

	return question_ask(query, (struct request){ answer_diff, true, change_size, take, context,
						     &arguments });
}

int ptd_diff_paths(ptd_query *query, ptd_query *baseline, double noise_percent, size_t path_size,
		   ptd_batch_fn *take, void *context)
{
	struct diff_arguments arguments = { baseline, noise_percent, give_paths };

	return question_ask(
		query, (struct request){ answer_diff, true, path_size, take, context, &arguments });
}
